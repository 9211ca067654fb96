"""Rank papers by their relevance to a query: BM25 over words and word pairs, and closeness in meaning."""

import functools
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from .._base.errors import ConfigError
from .._data.extract import Extract
from .._data.paper import Paper
from .._data.summary import Passage
from .._plugin.interfaces import Extractor, Request
from .._text.terms import content_terms

_SATURATION = 4.0
_PAIR_WEIGHT = 0.4
_MEANING_WEIGHT = 0.4
_UNRELATED, _SAME = 0.3, 0.8  # cosines
_BRITISH = [
    (r"(?<=\w{3}[iy])s(?=e[sdr]?\b|ing\b|ation)", "z"),
    (r"(?<=\w{3}o)u(?=r)|(?<=\w)[ao](?=e\w{2})|\bo(?=e[sd])", ""),
    (r"(?<=\w{2}[tb])re\b", "er"),
]


@dataclass(frozen=True, kw_only=True)
class Match:
    """`relevance` runs from 0 to 1, within one ranking. `passage` is the sentence that fits the query best.

    A paper that does not match at all has neither.
    """

    paper: Paper
    relevance: float
    passage: Passage | None


@functools.lru_cache(maxsize=2**16)
def _terms(word: str) -> list[str]:
    for pattern, american in _BRITISH:
        word = re.sub(pattern, american, word)
    return content_terms(word)


def _features(text: str) -> list[str]:
    """Alike for British and American spelling, and with or without accents."""
    text = (
        text.lower()
        if text.isascii()
        else "".join(c for c in unicodedata.normalize("NFKD", text.lower()) if not unicodedata.combining(c))
    )
    terms = [term for word in re.findall(r"[\w.,]+", text) for term in _terms(word)]
    return [*terms, *map(" ".join, pairwise(terms))]


def rank(papers: Iterable[Paper], query: str, *, meaning: Extractor | None = None) -> list[Match]:
    """Every paper, the most relevant first.

    `meaning` is a loaded extractor that gives cosines, with a query as view.
    """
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
        relevance = score / (math.fsum(weights.values()) or 1)
        if meaning and paper.sentences:
            closeness, closest = _closeness(meaning, paper, query)
            relevance = (1 - _MEANING_WEIGHT) * relevance + _MEANING_WEIGHT * closeness
            passage = passage or (closest if closeness else None)
        matches.append(Match(paper=paper, relevance=round(relevance, 4), passage=passage))
    return sorted(matches, key=lambda match: -match.relevance)


def _closeness(meaning: Extractor, paper: Paper, query: str) -> tuple[float, Passage | None]:
    (extract,) = meaning.extract([paper], Request(views=(query,)))
    if not isinstance(extract, Extract):
        return 0, None
    cosine = max(extract.scores[query])
    return min(max((cosine - _UNRELATED) / (_SAME - _UNRELATED), 0), 1), Passage.of(extract.ranked(query)[0])
