"""Reviewers of one paper stress different things. So does each perspective, by ranking the sentences its own way."""

import math
import re
from dataclasses import replace

from .._data.extract import Extract

MOST_PERSPECTIVES = 10

# (what is stressed, roles of the sections that deal with it, words that mark it elsewhere)
_FOCUSES = [
    (
        "the method",
        ("method",),
        r"\b(?:propos|introduc|design|develop|deriv|consist|leverag|employ|utiliz|based on|key idea|specifically"
        r"|first|then|by \w+ing)",
    ),
    (
        "the results",
        ("results", "discussion"),
        r"\b(?:experiment|result|show|prove|find|found|outperform|achiev|demonstrat|evaluat|benchmark|empirical"
        r"|\d+ ?%)",
    ),
    (
        "the problem",
        ("background",),
        r"\b(?:however|problem|challeng|existing|prior|previous|lack|remain|limit|question|goal|aim|motivat)",
    ),
]
_OPENING = 1  # of the best sentences, which every perspective keeps in order to say what the paper is about
_STRIDE = 3  # sentences that a focus passes over each time it comes round again


def focus_of(number: int) -> str:
    """Perspective 0 is the plain summary, and has no focus."""
    return _FOCUSES[(number - 1) % len(_FOCUSES)][0]


def stressed(extract: Extract, view: str, earlier: tuple[str, ...]) -> Extract:
    """The extract with the sentences on a perspective's focus moved up. Ranks work with any extractor's scale."""
    turn, which = divmod(len(earlier) - 1, len(_FOCUSES))
    _, roles, cues = _FOCUSES[which]
    ranking = extract.ranked(view)
    on_focus = [each for each in ranking[_OPENING:] if each.role in roles or re.search(cues, each.text, re.I)]
    order = dict.fromkeys(each.index for each in (*ranking[:_OPENING], *on_focus[turn * _STRIDE :], *ranking))
    scores = [-math.inf] * len(extract.paper.sentences)
    for rank, index in enumerate(order):
        scores[index] = -rank
    indices = frozenset(each.index for each in on_focus)
    return replace(extract, scores={**extract.scores, view: scores}, stressed=indices, earlier=earlier)
