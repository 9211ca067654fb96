"""The view `findings`: the body's sentences with the main results and their numbers.

It learns which sentences hold what the authors put in the results of their abstracts.
"""

import math
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import Field

from toolkit.core import ROLES, Draft, Example, Extract, Paper, PlacedSentence, content_terms
from toolkit.plugins.kit import SENTENCE_ROLES

from ..._shared.wording.figures import key_numbers
from .base import Lesson, Offer, Quoting, QuotingOptions, is_quotable, listing

_FOUND = [SENTENCE_ROLES.index("result"), SENTENCE_ROLES.index("conclusion")]
_CUES = [
    re.compile(each)
    for each in (r"\b[pP] ?[<=>≤]", r"\bCI\b|interval", r"\b(?:vs|versus|than|compared)\b", "ignifican")
]
_HEADINGS = [
    re.compile(each, re.I)
    for each in ("primary|main|efficacy|outcome", "secondary|safety|adverse", "baseline|character|particip|demograph")
]
_WORDING = 1.3  # what it is worth to say a result of the abstract, beside one for each of its numbers


class Findings(Quoting):
    """For each sentence the network gives three chances: that a number of it is a key one, that it says one of the
    main results, and that this is the first of them.
    """

    class Options(QuotingOptions):
        words: int = Field(162, gt=0, description="the most in all")

    columns = len(ROLES) + 3 * len(SENTENCE_ROLES) + len(_CUES) + len(_HEADINGS) + 23
    outputs = 3

    def offer(self, paper: Paper) -> Offer:
        roles = self.roles.chances(paper)
        found = roles[:, _FOUND].sum(axis=1)
        numbers = [key_numbers(each.text) for each in paper.sentences]
        body = [each for each in paper.sentences if each.role not in ("abstract", "appendix")] or list(paper.sentences)
        offered = [each for each in body if found[each.index] > (0.05 if numbers[each.index] else 0.4)]
        terms = _Terms(paper)
        stated = [each for each in paper.sentences if each.role == "abstract" and found[each.index] > 0.5]
        closing = [each for each in body if each.role in ("discussion", "conclusion") and not each.cites]
        ending = [each for each in closing if each.role == "conclusion"] or closing[-5:]
        aims = [
            each for each in body if re.search(r"(?:primary|main) (?:\w+ )?(?:outcome|end ?point)", each.text, re.I)
        ]
        aims += [each for each in body if roles[each.index, SENTENCE_ROLES.index("aim")] > 0.6][:3]
        groups = [terms.of(each) for each in (stated, closing[:5], ending, aims)] + [set(content_terms(paper.title))]
        closers = {each.index for each in closing}
        in_abstract = {number for each in stated for number in numbers[each.index]}
        in_closing = Counter(number for each in closing for number in numbers[each.index])
        in_body = Counter(number for each in body for number in numbers[each.index])
        sizes, seen = Counter(each.role for each in offered), Counter[tuple[str, bool]]()
        rows = []
        for each in offered:
            index, own, count = each.index, numbers[each.index], max(len(numbers[each.index]), 1)
            before, measured = (sum(seen[each.role, kind] for kind in kinds) for kinds in ((True, False), (True,)))
            seen[each.role, bool(own)] += 1
            previous = paper.sentences[max(index - 1, 0)]
            again = sum(in_closing[number] > (index in closers) for number in own)
            rows.append(
                [
                    *(each.role == role for role in ROLES),
                    *roles[[max(index - 1, 0), index, min(index + 1, len(roles) - 1)]].ravel(),
                    *(bool(cue.search(each.text)) for cue in _CUES),
                    *(bool(cue.search(each.heading)) for cue in _HEADINGS),
                    *(terms.share(index, group) for group in groups),
                    terms.closest(index, [other for other in closing if other is not each][:40]),
                    terms.closest(index, stated),
                    *(bool(stated), len(own & in_abstract) / count, again / count, min(again, 3) / 3),
                    sum(1 / in_body[number] for number in own) / count,
                    *(math.log1p(len(own)) / 2, math.log1p(len(in_body)) / 5, math.log1p(len(offered)) / 5),
                    *(before / sizes[each.role], 1 / (1 + before / 3), 1 / (1 + measured / 3)),
                    *(previous.part != each.part, previous.paragraph != each.paragraph, each.cites),
                    *(min(len(each.text) / 300, 2), bool(closing)),
                ]
            )
        return Offer(offered, np.array(rows, np.float32).reshape(len(offered), self.columns))

    def lessons(self, example: Example, chance: random.Random) -> Iterator[Lesson]:
        results = example.references.get("findings")
        paper = example.paper if chance.random() < 0.25 else example.with_abstract_hidden().paper
        if results and (offer := self.offer(paper)).sentences:
            keys, said = key_numbers(" ".join(results)), [set(content_terms(each)) for each in results]
            labels, weights = [], []
            for each in offer.sentences:
                own, terms = key_numbers(each.text), set(content_terms(each.text))
                alike = [np.clip(2.5 * (len(terms & other) / (len(terms | other) or 1) - 0.12), 0, 1) for other in said]
                labels.append([len(own & keys) / max(len(own), 1), max(alike), alike[0]])
                weights.append([math.sqrt(len(own)) if len(keys) > 1 else 0, 0.5, 0.5])
            yield Lesson.of(offer, labels, weights)

    def draft(self, extract: Extract, offer: Offer, chances: np.ndarray, views: Sequence[str]) -> Draft:
        """Takes the sentence that adds the most for its length, while there is room."""
        sentences = offer.sentences
        left = {row: key_numbers(each.text) for row, each in enumerate(sentences) if is_quotable(each, extract)}
        terms = {row: set(content_terms(sentences[row].text)) for row in left}
        lengths = {row: len(sentences[row].text.split()) for row in left}
        covered, chosen, room = key_numbers(" ".join(extract.said)), list[int](), self.options.words

        def worth(row: int) -> float:
            fresh = 1 - max(
                (len(terms[row] & terms[other]) / len(terms[row] | terms[other]) for other in chosen), default=0
            )
            return (chances[row, 0] * len(left[row] - covered) + _WORDING * chances[row, 1] * fresh**3) / (
                lengths[row] + 6
            )

        best = max(map(worth, left), default=0)
        while fitting := [row for row in left if lengths[row] <= room and worth(row) > 0.12 * best]:
            chosen.append(row := max(fitting, key=worth))
            covered, room = covered | left.pop(row), room - lengths[row]
        first = max(chosen, key=lambda row: chances[row, 2] + 0.3 * chances[row, 0], default=None)
        return listing(extract, views, [sentences[row] for row in sorted(chosen, key=lambda row: (row != first, row))])


class _Terms:
    """The words of a paper's sentences, weighed by their rarity in it."""

    def __init__(self, paper: Paper) -> None:
        self._terms = [{term for term in content_terms(each.text) if term.isalpha()} for each in paper.sentences]
        counts = Counter(term for terms in self._terms for term in terms)
        self._weights = {term: math.log(1 + len(self._terms) / count) for term, count in counts.items()}

    def of(self, sentences: Sequence[PlacedSentence]) -> set[str]:
        return {term for each in sentences for term in self._terms[each.index]}

    def share(self, index: int, others: set[str]) -> float:
        own = self._terms[index]
        return sum(self._weights[term] for term in own & others) / (sum(map(self._weights.__getitem__, own)) or 1)

    def closest(self, index: int, sentences: Sequence[PlacedSentence]) -> float:
        own = self._terms[index]
        return max(
            (len(own & (other := self._terms[each.index])) / (len(own | other) or 1) for each in sentences), default=0
        )
