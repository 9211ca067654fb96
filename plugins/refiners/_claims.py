"""Checks of one claim against its sources, by their words: numbers, names, negation and direction."""

import re
from collections import Counter
from itertools import pairwise

from toolkit.core import Evidence, content_terms

from .._shared.wording.support import SupportIndex, claim_terms

_NUMBER = re.compile(
    r"\d+(?:[.,]\d+)*|[⁺⁻]?[⁰¹²³⁴-⁹]+|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty|hundred|thousand|million"
    r"|billion|twice|half)\b",
    re.I,
)
_NAME = re.compile(r"(?<!^)(?<![.:!?] )(?<![\w\"“‘'])[A-Z][^\W_]+|\b[^\W_]+[A-Z][^\W_]*")
_NEGATIONS = frozenset(content_terms("not no never cannot without neither nor none t fail unable"))
_OPPOSITES = [
    (frozenset(content_terms(up)), frozenset(content_terms(down)))
    for up, down in [
        (
            "increase higher high more larger large greater raise gain improve better best outperform enhance faster "
            "stronger strong superior positive maximize promote upper longer above exceed",
            "decrease lower low less fewer smaller small reduce reduction drop degrade worse worst worsen underperform "
            "impair slower weaker weak inferior negative minimize inhibit shorter below",
        ),
        ("before", "after"),
        ("supervised", "unsupervised"),
        ("possible", "impossible"),
        ("efficient", "inefficient"),
        ("dependent", "independent"),
    ]
]


def _numbers(text: str) -> set[str]:
    return {number.lower() for number in _NUMBER.findall(text)}


def _negated(terms: list[str]) -> set[str]:
    return {after for before, after in pairwise(terms) if before in _NEGATIONS}


def _said_twice(terms: list[str]) -> set[tuple[str, str]]:
    """A small model that loses its place in a sentence copies a stretch again."""
    return {pair for pair, count in Counter(pairwise(terms)).items() if count > 1}


def objection(evidence: Evidence, index: SupportIndex, min_support: float) -> str | None:
    """Why the claim should not stand, or None. Numbers and names must be in its sources, not just anywhere."""
    claim, sources = evidence.sentence, " ".join(source.text for source in evidence.sources)
    title = index.paper.title
    if any(claim == source.text for source in evidence.sources):
        return None
    if _numbers(claim) - _numbers(f"{title} {sources}"):
        return "a number that its sources lack"
    said, known = claim_terms(claim), claim_terms(sources)
    names = _NAME.findall(claim)
    misspelt = any(name not in index.text for name in names if claim_terms(name))
    if misspelt or set(claim_terms(" ".join(names))) - {*known, *claim_terms(title)}:
        return "a name that its sources lack"
    # A negation that the claim leaves out matters only if the claim keeps the words on both sides of it.
    main = claim_terms(evidence.sources[0].text) if evidence.sources else []
    bridged = {(a, c) for a, b, c in zip(["", *main], main, main[1:], strict=False) if b in _NEGATIONS}
    if _negated(said) - _negated(known) or bridged & set(pairwise(["", *said])):
        return "a negation that differs from its sources"
    added, dropped = set(said) - set(main), set(main) - set(said)
    if any((added & up and dropped & down) or (added & down and dropped & up) for up, down in _OPPOSITES):
        return "a direction that differs from its sources"
    if _said_twice(said) - _said_twice(main):
        return "a phrase said twice"
    return "weak support" if evidence.support < min_support else None
