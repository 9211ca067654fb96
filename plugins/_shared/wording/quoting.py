"""A paper's own words, for when they are the summary or have to stand in for one."""

import math
from collections.abc import Sequence
from dataclasses import replace

from toolkit.core import Extract

from .voice import is_personal

LONGEST_QUOTE = 200  # words of one sentence


def shortened(sentence: str) -> str:
    words = sentence.split()
    return sentence if len(words) <= LONGEST_QUOTE else " ".join(words[:LONGEST_QUOTE]).rstrip(",;:") + "..."


def without_own_work(extract: Extract, view: str) -> Extract:
    """Rule the sentences about the authors' work out of a view, unless that leaves none."""
    pairs = zip(extract.paper.sentences, extract.scores[view], strict=True)
    return _rescored(extract, view, [-math.inf if is_personal(sentence.text) else score for sentence, score in pairs])


def kept_apart(extract: Extract, views: Sequence[str]) -> Extract:
    """Leave each sentence to those of the views that score it highest. A view that would have none keeps all."""
    highest = [max(scores) for scores in zip(*(extract.scores[view] for view in views), strict=True)]
    for view in views:
        pairs = zip(extract.scores[view], highest, strict=True)
        extract = _rescored(extract, view, [score if score == top else -math.inf for score, top in pairs])
    return extract


def _rescored(extract: Extract, view: str, scores: list[float]) -> Extract:
    return replace(extract, scores={**extract.scores, view: scores}) if max(scores) > -math.inf else extract


def own_words(extract: Extract, view: str) -> list[str]:
    """The two or three best sentences."""
    return [shortened(sentence.text) for sentence in extract.select(view, budget=60, whole=True)]
