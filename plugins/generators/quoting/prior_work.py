"""The view `prior-work`: the works that a paper builds on or compares with, each with a sentence that says how.

The network learns from SciCite whether a sentence cites for a method or a result, and not for background alone.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from pydantic import Field

from toolkit.core import CitedWork, Draft, Example, Extract, Paper, PlacedSentence

from .base import Lesson, Offer, Quoting, QuotingOptions, is_quotable, listing

_OWN = re.compile(r"\b(?:we|our|ours|this (?:study|work|paper|trial)|(?:present|current) (?:study|work))\b", re.I)
_RELATES = re.compile(
    r"\b(?:builds? (?:up)?on|based on|follow|extend|inspired|unlike|in contrast|compar|consistent with|agree"
    r"|in line with"
    r"|similar|differ|previously|baseline|adapt|outperform)",
    re.I,
)
_ROUTINE = re.compile(
    r"software|package|version|statistic|guidelines?\b|CONSORT|PRISMA|Helsinki|Adam\b|PyTorch|\bR\b", re.I
)
_FEWEST = 3


class PriorWork(Quoting):
    """A work counts for each sentence that cites it: the more if it stands alone there, beside the authors' own."""

    class Options(QuotingOptions):
        most: int = Field(6, gt=0)

    columns = 2

    def offer(self, paper: Paper) -> Offer:
        return _offer([each for each in paper.sentences if each.citations])

    def lessons(self, example: Example, chance: random.Random) -> Iterator[Lesson]:
        if labelled := [each for each in example.paper.sentences if each.text in example.roles]:
            labels = [example.roles[each.text] != ("background",) for each in labelled]
            yield Lesson.of(_offer(labelled), labels, np.ones(len(labels)))

    def draft(self, extract: Extract, offer: Offer, chances: np.ndarray, views: Sequence[str]) -> Draft:
        mentions: dict[str, list[tuple[float, PlacedSentence]]] = defaultdict(list)
        for sentence, (chance,), (own, relates) in zip(offer.sentences, chances, offer.features, strict=True):
            worth = (0.3 + chance) * (1 + own) * (1 + 0.5 * relates) / len(sentence.citations) ** 0.7
            worth *= 0.3 if _ROUTINE.search(sentence.text) or sentence.role == "appendix" else 1
            for cited in sentence.citations:
                mentions[cited].append((worth * (0.6 if sentence.role == "method" and not own else 1), sentence))
        # A work that comes up in several sections is one that the argument rests on.
        weights = {
            cited: sum(worth for worth, _ in found) * len({each.role for _, each in found}) ** 0.5
            for cited, found in mentions.items()
        }
        references = {each.id: each for each in extract.paper.references}
        chosen: dict[PlacedSentence, str] = {}
        for cited in sorted(weights.keys() & references.keys(), key=lambda each: (-weights[each], each)):
            if len(chosen) == self.options.most or (
                len(chosen) >= _FEWEST and weights[cited] < 0.3 * max(weights.values())
            ):
                break
            free = (each for _, each in sorted(mentions[cited], key=lambda pair: -pair[0]) if each not in chosen)
            if best := next((each for each in free if is_quotable(each, extract)), None):
                chosen[best] = cited
        draft = listing(extract, views, list(chosen), [f"{references[cited].short()}:" for cited in chosen.values()])
        works = tuple(CitedWork(reference=references[cited].text, sentence=each.text) for each, cited in chosen.items())
        return replace(draft, prior_work=works, warnings=() if references else ("No reference list was found.",))


def _offer(sentences: Sequence[PlacedSentence]) -> Offer:
    rows = [[bool(_OWN.search(each.text)), bool(_RELATES.search(each.text))] for each in sentences]
    return Offer(sentences, np.array(rows, np.float32).reshape(len(rows), 2))
