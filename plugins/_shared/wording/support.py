"""Find the sentences of a paper that a claim's words come from, and how much of the claim they cover."""

import functools
import math
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from itertools import pairwise

from toolkit.core import Evidence, Paper, Passage, content_terms

# A summary uses these to report on a paper, which need not use them itself.
REPORTING = frozenset(
    content_terms("paper work study article authors propose present introduce show demonstrate called named aim")
)
_SOURCE_DISCOUNTS = (1.0, 0.9, 0.7)
_PHRASE_WEIGHT = 0.6
_PREMISE_WORDS = 100  # of one sentence


def claim_terms(text: str) -> list[str]:
    return [term for term in content_terms(text) if term not in REPORTING]


def repeats(sentence: str, other: str) -> bool:
    """Whether the sentence says little that the other does not."""
    terms = set(claim_terms(sentence))
    return len(terms & set(claim_terms(other))) >= 0.75 * len(terms)


def is_said(sentence: str, said: Sequence[str]) -> bool:
    """Whether one of these sentences says the same, numbers included."""
    terms = set(claim_terms(sentence))
    return any(len(terms & other) >= 0.8 * len(terms) for other in map(_term_set, said))


@functools.lru_cache(maxsize=256)
def _term_set(sentence: str) -> frozenset[str]:
    return frozenset(claim_terms(sentence))


def _features(text: str) -> set[str]:
    terms = claim_terms(text)
    return {*terms, *map(" ".join, pairwise(terms))}


class SupportIndex:
    def __init__(self, paper: Paper) -> None:
        self.paper = paper
        self._holders: dict[str, list[int]] = defaultdict(list)
        self.text = " ".join([paper.title, *(sentence.text for sentence in paper.sentences)])
        self._title = _features(paper.title)
        self._exact = {sentence.text: sentence.index for sentence in reversed(paper.sentences)}
        for sentence in paper.sentences:
            for feature in _features(sentence.text):
                self._holders[feature].append(sentence.index)

    def evidence(self, claim: str, without: Container[int] = ()) -> Evidence:
        """Support is the weighted share of the claim's words and word pairs that its sources hold.

        Rare words weigh more. A second and a third source count for less, since a claim pieced together from
        several places is more often wrong. `without` are sentences to pass over.
        """
        if claim in self._exact and self._exact[claim] not in without:
            return Evidence(sentence=claim, support=1.0, sources=(self._passage(self._exact[claim]),))
        left = {feature: self._weight(feature) for feature in sorted(_features(claim))}
        total, covered, sources = sum(left.values()), 0.0, list[Passage]()
        for discount in _SOURCE_DISCOUNTS:
            gains: Counter[int] = Counter()
            for feature, weight in left.items():
                gains.update({index: weight for index in self._holders.get(feature, ()) if index not in without})
            if not gains:
                break
            best = max(gains, key=lambda index: (round(gains[index], 9), -index))
            if sources and gains[best] < 0.12 * total:
                break
            covered += discount * gains[best]
            sources.append(self._passage(best))
            left = {feature: weight for feature, weight in left.items() if best not in self._holders.get(feature, ())}
        if sources:  # an opening sentence often takes some of its words from the title
            covered += _SOURCE_DISCOUNTS[-1] * sum(weight for feature, weight in left.items() if feature in self._title)
        return Evidence(sentence=claim, support=round(covered / total, 3) if total else 0.0, sources=tuple(sources))

    def premise(self, evidence: Evidence, *, title: bool = True) -> str:
        """What an entailment model reads to judge the claim: its sources in the paper's order.

        The sentence before the main source, and the title, join them if they hold words that the claim still lacks.
        """
        sentences, chosen = self.paper.sentences, [source.index for source in evidence.sources]
        lacking = set(claim_terms(evidence.sentence)).difference(*(_term_set(sentences[n].text) for n in chosen))
        if (
            0 < len(chosen) < len(_SOURCE_DISCOUNTS)
            and chosen[0]
            and lacking & _term_set(sentences[chosen[0] - 1].text)
        ):
            chosen.append(chosen[0] - 1)
        texts = [" ".join(sentences[index].text.split()[:_PREMISE_WORDS]) for index in sorted(chosen)]
        opening = [f"{self.paper.title.rstrip('.')}."] if title and lacking & _term_set(self.paper.title) else []
        return " ".join([*opening, *texts])

    def _weight(self, feature: str) -> float:
        words = feature.split(" ")
        count = len(self.paper.sentences) + 1
        rarity = sum(math.log(1 + count / (1 + len(self._holders.get(word, ())))) for word in words) / len(words)
        return rarity * (_PHRASE_WEIGHT if len(words) > 1 else 1)

    def _passage(self, index: int) -> Passage:
        return Passage.of(self.paper.sentences[index])
