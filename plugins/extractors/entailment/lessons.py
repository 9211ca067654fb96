"""True, false and unfounded claims about a paper, each with the evidence that a check would find for it."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from random import Random

from toolkit.core import Example, PlacedSentence, content_terms, ends_sentence, split_sentences

from ..._shared.wording.reversals import swapped
from ..._shared.wording.support import SupportIndex, claim_terms
from . import changes

TRUE, FALSE, UNFOUNDED = ("entailment",), ("contradiction",), ("neutral",)
UNTRUE = FALSE + UNFOUNDED
_LONGEST_PREMISE = 110  # words; longer ones cost much and teach no more
_STATES = re.compile(
    r" (?:is|are|[a-z]+(?:ates|izes|otes|bits|uces|ases|ances|ols|ires|ives|ects|ents|esses|ers))"
    r" (?!of|in|and|for|with|to)\w"
)


@dataclass(frozen=True)
class Lesson:
    """The claim has one of these `labels`."""

    premise: str
    claim: str
    labels: tuple[str, ...]


def lessons(example: Example, random: Random) -> list[Lesson]:
    paper = example.paper.with_abstract(example.hidden_abstract) if example.hidden_abstract else example.paper
    maker = _Maker(SupportIndex(paper), random)
    in_other_words = [*example.references.get("tldr", ()), *example.references.get("summary", ())[:1]]
    found = [*maker.quoted(), *maker.restated(in_other_words), *maker.unfounded()]
    return [
        each for each in found if each.claim not in each.premise and 0 < len(each.premise.split()) <= _LONGEST_PREMISE
    ]


def _is_plain(text: str) -> bool:
    return ends_sentence(text) and 7 < len(text.split()) < 42


class _Maker:
    def __init__(self, index: SupportIndex, random: Random) -> None:
        self._index, self._random, self._paper = index, random, index.paper
        self._sentences = [each for each in self._paper.sentences if _is_plain(each.text)]
        self._abstract = range(len(self._paper.abstract_sentences))
        self._body = range(len(self._abstract), len(self._paper.sentences))

    def _lesson(self, claim: str, labels: tuple[str, ...], without: Container[int] = ()) -> Lesson:
        evidence = self._index.evidence(claim, without)
        return Lesson(self._index.premise(evidence, title=claim.rstrip(".") != self._paper.title), claim, labels)

    def _of(self, *roles: str) -> list[PlacedSentence]:
        """In random order."""
        found = [each for each in self._sentences if each.role in roles]
        return self._random.sample(found, len(found))

    def _others(self) -> list[str]:
        return [subject for each in self._sentences[:60] for subject in changes.subjects(each.text)]

    def quoted(self) -> Iterator[Lesson]:
        """A sentence of the paper, lightly reworded, and then also made false."""
        random = self._random
        for sentence in self._of("abstract", "results", "conclusion", "discussion")[:1]:
            true = self._lesson(changes.reworded(sentence.text, random), TRUE)
            near = [each.text for each in self._sentences if 0 < abs(each.index - sentence.index) < 5] or [""]
            other = random.choice(near)
            kind = random.choice(["reversed", "subject", "subject", "number", "spliced", "spliced"])
            if kind == "spliced" and other:
                yield self._lesson(changes.spliced(sentence.text, other, random), UNTRUE)
                yield self._lesson(changes.joined(true.claim, other, random), TRUE) if random.random() < 0.5 else true
            elif kind == "number" and (false := changes.other_number(true.claim, random)):
                yield from (true, self._lesson(false, FALSE))
            elif kind == "subject":
                false = changes.other_subject(true.claim, self._others(), true.premise, random)
                yield from (true, self._lesson(false, UNTRUE))
            else:
                yield from self._reversed(true)

    def restated(self, texts: list[str]) -> Iterator[Lesson]:
        """What the paper says twice in different words: in its title, its abstract, its body, or by a reviewer."""
        random, title = self._random, self._paper.title
        offers: list[tuple[str, Container[int]]] = [(each, ()) for text in texts for each in split_sentences(text)[:3]]
        for sentence in self._of("abstract"):
            offers.append(
                (changes.that_clause(sentence.text) or changes.reworded(sentence.text, random), self._abstract)
            )
        random.shuffle(offers)
        if _STATES.search(title) and not re.search("[:?]", title):
            offers.insert(0, (f"{title}.", self._body))
        count = 0
        for claim, without in offers:
            if count < 2 and _is_plain(claim):
                true = self._lesson(claim, TRUE, without)
                if _covered(true) >= 0.6 and claim not in true.premise:
                    count += 1
                    if random.random() < 0.2:
                        false = changes.other_subject(claim, self._others(), true.premise, random)
                        yield from (true, Lesson(true.premise, false, UNTRUE))
                    else:
                        yield from self._reversed(true)

    def _reversed(self, true: Lesson) -> Iterator[Lesson]:
        """The reversal falls on the premise too, so that a claim's own words do not give its label away."""
        random = self._random
        swap = changes.opposite(true.claim, random)
        if not swap:
            yield true
            return
        claim, premise = swapped(true.claim, swap), swapped(true.premise, swap)
        shared = true.premise.count(swap[0]) == 1 and premise != true.premise and _covered(true) > 0.75
        yield Lesson(premise, claim, TRUE) if shared and random.random() < 0.35 else true
        yield (
            Lesson(premise, true.claim, FALSE)
            if shared and random.random() < 0.35
            else Lesson(true.premise, claim, FALSE)
        )

    def unfounded(self) -> Iterator[Lesson]:
        """A claim on the paper's subject, against a part of the paper that does not make it."""
        random = self._random
        if random.random() < 0.5:
            claims = [
                changes.that_clause(each.text) or each.text for each in self._of("introduction", "discussion")[:8]
            ]
            claims.sort(key=len)
            without: Container[int] = self._body
        else:
            claims = list(filter(None, (changes.that_clause(each.text) for each in self._of("abstract", "results"))))[
                :3
            ]
            claims += [f"{self._paper.title}."] if _STATES.search(self._paper.title) else []
            claims += [each.text for each in self._paper.abstract_sentences[-2:] if _is_plain(each.text)]
            shown = [each.index for each in self._paper.sentences if each.role == "introduction"][:8]
            shown += [each.index for each in self._paper.sentences if each.role == "method"]
            without = set(range(len(self._paper.sentences))) - set(shown)
        for claim in claims:
            swap = changes.opposite(claim, random) if random.random() < 0.3 else None
            evidence = self._index.evidence(claim := swapped(claim, swap) if swap else claim, without)
            lesson = Lesson(self._index.premise(evidence, title=without is self._body), claim, UNFOUNDED)
            if 0.2 < _covered(lesson) < 0.62:
                yield lesson
                return


def _covered(lesson: Lesson) -> float:
    terms = set(claim_terms(lesson.claim))
    return len(terms & set(content_terms(lesson.premise))) / max(len(terms), 1)
