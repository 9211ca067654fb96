"""The public API. Whatever is not listed in `__all__` is private and may change in any release."""

import logging

from ._batching import batched, map_batches, progress
from ._building import build
from ._cache import Cache, cache_key
from ._catalog import PluginSpec, hookimpl
from ._checkpoint import Checkpoint
from ._cleaning import clean, normalize
from ._comparing import compare
from ._contract import check_plugin
from ._errors import ConfigError, Failure, InputError, ModelError, PluginError, ToolkitError
from ._example import Example, Label
from ._extract import Extract
from ._files import atomic_path, atomic_text
from ._interfaces import (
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
from ._oracle import Overlap
from ._paper import MAX_TEXT, Paper, PlacedSentence, RawSection, Section, Sentence
from ._pipeline import Pipeline
from ._plugin import Options, Plugin
from ._prose import is_caption
from ._ray import Ray
from ._reading import EXAMPLE_PAPER, read
from ._registry import Registry
from ._roles import ROLES, heading_role
from ._runtime import Runtime
from ._scoring import Scores, score
from ._search import Match, rank
from ._sentences import ends_sentence, split_sentences
from ._source import Source
from ._summary import Candidate, Draft, Evidence, Passage, Summary
from ._terms import content_terms
from ._trainable import Trainable, TrainableOptions, TrainingRequest
from ._training import train

logging.getLogger("toolkit").addHandler(logging.NullHandler())

__all__ = [
    "EXAMPLE_PAPER",
    "MAX_TEXT",
    "ROLES",
    "BuildReport",
    "BuildRequest",
    "Builder",
    "Cache",
    "Candidate",
    "Checkpoint",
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
    "atomic_path",
    "atomic_text",
    "batched",
    "build",
    "cache_key",
    "check_plugin",
    "clean",
    "compare",
    "content_terms",
    "ends_sentence",
    "heading_role",
    "hookimpl",
    "is_caption",
    "map_batches",
    "normalize",
    "progress",
    "rank",
    "read",
    "score",
    "split_sentences",
    "train",
]
