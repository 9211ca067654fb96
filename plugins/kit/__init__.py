"""What plugins are built from."""

from ._embedding import EncoderOptions, SentenceEncoder
from ._roles import SENTENCE_ROLES, SentenceRoles
from ._words import WordBags, pooled_words, word_bags

__all__ = [
    "SENTENCE_ROLES",
    "EncoderOptions",
    "SentenceEncoder",
    "SentenceRoles",
    "WordBags",
    "pooled_words",
    "word_bags",
]
