"""The public API. Whatever is not listed in `__all__` is private and may change in any release."""

import logging

from ._base.batching import batched, map_batches, progress
from ._base.cache import Cache, cache_key
from ._base.errors import ConfigError, Failure, InputError, ModelError, PluginError, ToolkitError
from ._base.files import atomic_path, atomic_text
from ._commands.contract import check_plugin
from ._data.entry import LibraryEntry, UnreadEntry
from ._data.example import Example, Label
from ._data.extract import Extract
from ._data.paper import MAX_TEXT, Paper
from ._data.reference import Reference
from ._data.section import PlacedSentence, RawSection, Section, Sentence
from ._data.source import Source
from ._data.summary import Candidate, CitedWork, Draft, Evidence, Passage, Summary
from ._data.view import View
from ._evaluation.comparing import compare
from ._evaluation.scoring import Scores, score
from ._evaluation.verifying import verify
from ._models.checkpoint import Checkpoint
from ._models.runtime import Runtime
from ._pipeline.building import build
from ._pipeline.pipeline import Pipeline
from ._pipeline.ray import Ray
from ._pipeline.reading import EXAMPLE_PAPER, read
from ._pipeline.search import Match, rank
from ._plugin.catalog import PluginSpec, hookimpl
from ._plugin.interfaces import (
    Builder,
    BuildReport,
    BuildRequest,
    Dataset,
    Extractor,
    Generator,
    Measures,
    Metric,
    Objective,
    ObjectiveOptions,
    Prediction,
    Reader,
    Refiner,
    Request,
    TargetModel,
    TokenScores,
    TrainingPair,
)
from ._plugin.plugin import Options, Plugin
from ._plugin.registry import Registry
from ._plugin.trainable import Trainable, TrainableOptions, TrainingRequest
from ._text.abstracts import is_abstract_label, label_roles
from ._text.cleaning import clean, normalize
from ._text.markers import cite
from ._text.math import UNREADABLE, tex_symbol
from ._text.overlap import Overlap
from ._text.prose import is_caption
from ._text.roles import ROLES, heading_role
from ._text.scripts import superscript
from ._text.sentences import ends_sentence, split_sentences, split_view
from ._text.terms import content_terms
from ._training.exporting import export
from ._training.training import train

logging.getLogger("toolkit").addHandler(logging.NullHandler())

__all__ = [
    "EXAMPLE_PAPER",
    "MAX_TEXT",
    "ROLES",
    "UNREADABLE",
    "BuildReport",
    "BuildRequest",
    "Builder",
    "Cache",
    "Candidate",
    "Checkpoint",
    "CitedWork",
    "ConfigError",
    "Dataset",
    "Draft",
    "Evidence",
    "Example",
    "Extract",
    "Extractor",
    "Failure",
    "Generator",
    "InputError",
    "Label",
    "LibraryEntry",
    "Match",
    "Measures",
    "Metric",
    "ModelError",
    "Objective",
    "ObjectiveOptions",
    "Options",
    "Overlap",
    "Paper",
    "Passage",
    "Pipeline",
    "PlacedSentence",
    "Plugin",
    "PluginError",
    "PluginSpec",
    "Prediction",
    "RawSection",
    "Ray",
    "Reader",
    "Reference",
    "Refiner",
    "Registry",
    "Request",
    "Runtime",
    "Scores",
    "Section",
    "Sentence",
    "Source",
    "Summary",
    "TargetModel",
    "TokenScores",
    "ToolkitError",
    "Trainable",
    "TrainableOptions",
    "TrainingPair",
    "TrainingRequest",
    "UnreadEntry",
    "View",
    "atomic_path",
    "atomic_text",
    "batched",
    "build",
    "cache_key",
    "check_plugin",
    "cite",
    "clean",
    "compare",
    "content_terms",
    "ends_sentence",
    "export",
    "heading_role",
    "hookimpl",
    "is_abstract_label",
    "is_caption",
    "label_roles",
    "map_batches",
    "normalize",
    "progress",
    "rank",
    "read",
    "score",
    "split_sentences",
    "split_view",
    "superscript",
    "tex_symbol",
    "train",
    "verify",
]
