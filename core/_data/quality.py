"""Warnings about what was read."""

import re

from .._text.math import UNREADABLE
from .paper import Paper

# These make up about a third of English prose, and under a tenth of any other language's.
_COMMON = frozenset(
    "the of and to is that for with we this are by on as from be it which was were our can not or at these their "
    "has have than".split()
)
SHORT_PAPER = 50  # words


def reading_warnings(paper: Paper) -> tuple[str, ...]:
    sample = " ".join(sentence.text for sentence in paper.sentences[:: len(paper.sentences) // 100 + 1]).lower()
    words = re.findall(r"[^\W\d_]+", sample)
    warnings = []
    if len(sample) > 200 and sum(word in _COMMON for word in words) < 0.06 * max(len(words), 1):
        warnings.append("The text does not look like English, which is all that the models know.")
    if sample.count(UNREADABLE) > max(len(sample) / 200, 2):
        warnings.append("Many characters could not be decoded.")
    elif damaged := sum(UNREADABLE in sentence.text for sentence in paper.sentences):
        warnings.append(
            f"A symbol or formula could not be read, and is marked {UNREADABLE}, in {damaged} of its sentences."
        )
    return tuple(warnings)
