"""Rank papers by their relevance to a query: BM25 over words and word pairs, with the title and abstract ahead."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from .._base.errors import ConfigError
from .._data.paper import Paper
from .._data.summary import Passage
from .._text.terms import content_terms

_SATURATION = 4.0
_PAIR_WEIGHT = 0.4


@dataclass(frozen=True, kw_only=True)
class Match:
    """`relevance` runs from 0 to 1, within one ranking. `passage` is the sentence that fits the query best."""

    paper: Paper
    relevance: float
    passage: Passage | None


def _features(text: str) -> list[str]:
    terms = content_terms(text)
    return [*terms, *map(" ".join, pairwise(terms))]


def rank(papers: Iterable[Paper], query: str) -> list[Match]:
    """Every paper, the most relevant first."""
    wanted = set(_features(query))
    if not wanted:
        raise ConfigError(f"the query '{query}' has no word to search for.")
    entries = []
    for paper in papers:
        hits = [wanted.intersection(_features(sentence.text)) for sentence in paper.sentences]
        counts: dict[str, float] = dict.fromkeys(wanted.intersection(_features(paper.title)), 6.0)
        in_body = 0.6 / (0.25 + 0.75 * len(hits) / 200)  # a long paper holds more words by chance
        for sentence, found in zip(paper.sentences, hits, strict=True):
            for feature in found:
                counts[feature] = counts.get(feature, 0) + (3.0 if sentence.role == "abstract" else in_body)
        entries.append((paper, counts, hits))
    holders = Counter(feature for _, counts, _ in entries for feature in counts)
    weights = {
        feature: math.log(1 + (len(entries) - holders[feature] + 0.5) / (holders[feature] + 0.5))
        * (_PAIR_WEIGHT if " " in feature else 1)
        for feature in holders
    }
    matches = []
    for paper, counts, hits in entries:
        score = math.fsum(weights[feature] * count / (count + _SATURATION) for feature, count in counts.items())
        fits = [math.fsum(map(weights.__getitem__, found)) for found in hits]
        passage = Passage.of(paper.sentences[fits.index(max(fits))]) if any(fits) else None
        matches.append(
            Match(paper=paper, relevance=round(score / (math.fsum(weights.values()) or 1), 4), passage=passage)
        )
    return sorted(matches, key=lambda match: -match.relevance)
