"""A paper's own words, for when they are the summary or have to stand in for one."""

import math

from toolkit.core import Extract

from .voice import is_personal

LONGEST_QUOTE = 200  # words of one sentence


def shortened(sentence: str) -> str:
    words = sentence.split()
    return sentence if len(words) <= LONGEST_QUOTE else " ".join(words[:LONGEST_QUOTE]).rstrip(",;:") + "..."


def own_words(extract: Extract, view: str, *, impersonal: bool = False) -> list[str]:
    """The two or three best sentences; with `impersonal`, of those that are not about the authors' work, if any."""
    if impersonal:
        pairs = zip(extract.paper.sentences, extract.scores[view], strict=True)
        scores = [-math.inf if is_personal(sentence.text) else score for sentence, score in pairs]
        extract = Extract(extract.paper, {view: scores}) if max(scores) > -math.inf else extract
    return [shortened(sentence.text) for sentence in extract.select(view, budget=60, whole=True)]
