"""Reviewers of one paper stress different things. So does each perspective, by ranking the sentences its own way."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from toolkit.core import Draft, Extract, Refiner, Request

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


class Perspectives(Refiner):
    """Steers each perspective but the first, which is the plain summary."""

    def focus(self, number: int) -> str:
        return _FOCUSES[(number - 1) % len(_FOCUSES)][0]

    def prepare(self, extracts: Sequence[Extract], request: Request) -> list[Extract]:
        return [_stressed(each, request.views[0]) if each.earlier else each for each in extracts]

    def refine(self, drafts: Sequence[Draft], request: Request) -> Sequence[Draft]:
        return drafts


def _stressed(extract: Extract, view: str) -> Extract:
    """The extract with the sentences on a perspective's focus moved up. Ranks work with any extractor's scale."""
    turn, which = divmod(len(extract.earlier) - 1, len(_FOCUSES))
    _, roles, cues = _FOCUSES[which]
    ranking = extract.ranked(view)
    on_focus = [each for each in ranking[_OPENING:] if each.role in roles or re.search(cues, each.text, re.I)]
    order = dict.fromkeys(each.index for each in (*ranking[:_OPENING], *on_focus[turn * _STRIDE :], *ranking))
    scores = [-math.inf] * len(extract.paper.sentences)
    for rank, index in enumerate(order):
        scores[index] = -rank
    indices = frozenset(each.index for each in on_focus)
    return replace(extract, scores={**extract.scores, view: scores}, stressed=indices)
