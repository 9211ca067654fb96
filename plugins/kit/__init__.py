"""What the built-in plugins are made of, for any plugin to use. docs/kit.md describes each name."""

from ._decoding import FastDecoder, Hypotheses, Search, TorchDecoder
from ._embedding import EncoderOptions, SentenceEncoder
from ._entailment import ENTAILMENT_LABELS, Entailment, EntailmentOptions
from ._lora import TuningOptions, apply_weights, load_whole, make_trainable, save_adapter
from ._mending import MendingOptions
from ._one_target import OneTarget, OneTargetOptions
from ._pairs import PairOptions, fitted_pairs, targets_of, training_extracts, training_pairs
from ._roles import ROLE_PLACE_COLUMNS, SENTENCE_ROLES, SentenceRoles, role_chances, role_neighbours, role_places
from ._seq2seq import Seq2Seq, Seq2SeqOptions
from ._sources import SourceBuilder
from ._supervision import AbstractOptions, training_papers, training_references
from ._targets import typical_first
from ._teaching import Learner
from ._words import WordBags, pooled_words, word_bags

__all__ = [
    "ENTAILMENT_LABELS",
    "ROLE_PLACE_COLUMNS",
    "SENTENCE_ROLES",
    "AbstractOptions",
    "EncoderOptions",
    "Entailment",
    "EntailmentOptions",
    "FastDecoder",
    "Hypotheses",
    "Learner",
    "MendingOptions",
    "OneTarget",
    "OneTargetOptions",
    "PairOptions",
    "Search",
    "SentenceEncoder",
    "SentenceRoles",
    "Seq2Seq",
    "Seq2SeqOptions",
    "SourceBuilder",
    "TorchDecoder",
    "TuningOptions",
    "WordBags",
    "apply_weights",
    "fitted_pairs",
    "load_whole",
    "make_trainable",
    "pooled_words",
    "role_chances",
    "role_neighbours",
    "role_places",
    "save_adapter",
    "targets_of",
    "training_extracts",
    "training_pairs",
    "training_papers",
    "training_references",
    "typical_first",
    "word_bags",
]
