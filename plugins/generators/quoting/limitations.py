"""The view `limitations`: what the authors admit about their own study."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from pydantic import Field

from toolkit.core import Draft, Example, Extract, Paper, PlacedSentence
from toolkit.plugins.kit import SENTENCE_ROLES

from ..._shared.wording.support import repeats
from .base import Lesson, Offer, Quoting, QuotingOptions, is_quotable, listing

_LIMITATION = SENTENCE_ROLES.index("limitation")
_NAMED = re.compile(r"limitation|weakness|shortcoming|caveat|drawback|threats? to validity", re.I)
_NUMBERED = re.compile(
    r"(?:First|Second|Third|Fourth|Fifth|Sixth|Final|Last)(?:ly)?\b|(?:Another|One|A further|An additional"
    r"|The (?:first|second|third|main))\b"
)
_ADDED = re.compile(r"(?:In addition|Additionally|Also|Further(?:more)?|Moreover|Besides)\b")
_ANNOUNCES = re.compile(
    r"(?:\b(?:several|some|few|number of|certain|two|three|four|five|following|has|have|had|without|its|are|also|and)"
    r"(?: \w+){0,2} (?:limitations|weaknesses|shortcomings|caveats)|limitations?(?: \w+){0,4} (?:should|must"
    r"|need|deserve|warrant))"
    r"(?![^.]*(?:[:;,]|\b(?:includ|such as|because|due to))[^.]{20})[^.]{0,80}[.:]$",
    re.I,
)
_OWN = re.compile(r"\b(?:we|our|(?:this|present|current) (?:\w+ )?(?:study|work|trial|paper|analysis))\b", re.I)
_LACK = re.compile(r"\b(?:not|no|cannot|unable|lack\w*|only|small|short|limited|bias\w*|underpowered|single)\b", re.I)
_CUES = (
    _NAMED,
    _NUMBERED,
    _ADDED,
    _ANNOUNCES,
    _OWN,
    _LACK,
    re.compile(r"strength", re.I),
    re.compile(r"future|further (?:stud|res)", re.I),
)
_IMPLIED = 0.15  # the weight of a label that no person gave


class Limitations(Quoting):
    class Options(QuotingOptions):
        most: int = Field(5, gt=0)
        threshold: float = Field(0.5, gt=0, lt=1, description="the chance from which a sentence is quoted")
        first_threshold: float = Field(0.12, gt=0, lt=1, description="the same for the likeliest sentence")

    goes_first = True  # or it could say that there are none, because another view has quoted them
    columns = 3 * len(SENTENCE_ROLES) + 2 * len(_CUES) + 13

    def offer(self, paper: Paper) -> Offer:
        roles, sentences = self.roles.chances(paper), paper.sentences
        offered, rows, since, named_at = [], [], 999, (-1, -9)
        for each in sentences:
            index, headed = each.index, bool(_NAMED.search(each.heading))
            named = _NAMED.search(each.text) and each.role not in ("abstract", "introduction", "background")
            since, named_at = (0, (each.part, each.paragraph)) if named else (since + 1, named_at)
            late = each.role in ("discussion", "conclusion") or index > 0.7 * len(sentences)
            if not (headed or since < 12 or roles[index, _LIMITATION] > (0.02 if late else 0.3)):
                continue
            previous = sentences[max(index - 1, 0)]
            offered.append(each)
            rows.append(
                [
                    *roles[[previous.index, index, min(index + 1, len(roles) - 1)]].ravel(),
                    *(
                        bool(cue.match(s.text) if cue in (_NUMBERED, _ADDED) else cue.search(s.text))
                        for s in (each, previous)
                        for cue in _CUES
                    ),
                    *(headed, named_at == (each.part, each.paragraph), named_at == (each.part, each.paragraph - 1)),
                    *(1 / (1 + since / 4), roles[max(index - 4, 0) : index + 5, _LIMITATION].mean()),
                    *(
                        each.role in ("discussion", "conclusion"),
                        each.role in ("abstract", "introduction", "background"),
                    ),
                    *(each.role in ("method", "results"), each.cites, min(len(each.text) / 300, 2)),
                    *(previous.part != each.part or previous.paragraph != each.paragraph, late, len(sentences) < 30),
                ]
            )
        return Offer(offered, np.array(rows, np.float32).reshape(len(offered), self.columns))

    def lessons(self, example: Example, chance: random.Random) -> Iterator[Lesson]:
        """Half of the papers lose their heading "Limitations", so that the wording is learnt."""
        paper, marked = example.paper, example.references.get("limitations")
        shown = paper if chance.random() < 0.5 else without_heading(paper)
        if not (offer := self.offer(shown)).sentences:
            return
        if (example.roles and any("limitation" in each for each in example.roles.values())) or marked is not None:
            labels = [
                (float(example.roles.get(each.text) == ("limitation",)), 4.0 if marked else 0.5)
                for each in offer.sentences
            ]
        else:
            implied = _implied(paper)
            labels = [implied.get(each.index, (0, 0)) for each in offer.sentences]
        yield Lesson.of(offer, *zip(*labels, strict=True))

    def draft(self, extract: Extract, offer: Offer, chances: np.ndarray, views: Sequence[str]) -> Draft:
        chosen: list[PlacedSentence] = []
        for row in np.argsort(-chances[:, 0], kind="stable"):
            sentence = offer.sentences[row]
            if len(chosen) == self.options.most or chances[row, 0] < (
                self.options.threshold if chosen else self.options.first_threshold
            ):
                break
            if is_quotable(sentence, extract) and not any(repeats(sentence.text, each.text) for each in chosen):
                chosen.append(sentence)
        return listing(extract, views, sorted(chosen, key=lambda each: each.index))


def without_heading(paper: Paper) -> Paper:
    sections = (replace(each, heading="") if _NAMED.search(each.heading) else each for each in paper.sections)
    return replace(paper, sections=tuple(sections))


def _implied(paper: Paper) -> dict[int, tuple[float, float]]:
    """A label and its weight for the sentences whose place settles it.

    A list of limitations follows a heading or an announcement. Its items are numbered, or open a paragraph.
    """
    labels: dict[int, tuple[float, float]] = {}
    listing_at, previous = None, paper.sentences[0]
    has_list = any(_NAMED.search(each.heading) or _ANNOUNCES.search(each.text) for each in paper.sentences)
    for each in paper.sentences:
        headed = _NAMED.search(each.heading) and not re.search(
            "strength|conclu|discus|future|impact|exist|prior|of the", each.heading, re.I
        )
        announces, late = (
            _ANNOUNCES.search(each.text),
            each.role not in ("abstract", "introduction", "background", "method"),
        )
        if announces and late:
            listing_at = each.part, each.paragraph
        inside = headed or listing_at == (each.part, each.paragraph)
        if announces or not (late or headed):
            labels[each.index] = (0, 4 * _IMPLIED if announces else _IMPLIED)
        elif inside and (_NUMBERED.match(each.text) or _ANNOUNCES.search(previous.text)):
            labels[each.index] = (0.9, 2 * _IMPLIED)
        elif inside and _OWN.search(each.text) and _LACK.search(each.text):
            labels[each.index] = (0.8, 2 * _IMPLIED)
        elif inside:
            labels[each.index] = (0.6 if _ADDED.match(each.text) or _NAMED.search(each.text) else 0.25, _IMPLIED)
        elif not _NAMED.search(f"{each.heading} {each.text} {previous.text}") and (
            has_list or not _LACK.search(each.text)
        ):
            near = listing_at and listing_at[0] == each.part and each.paragraph - listing_at[1] < 3
            labels[each.index] = (0, 0 if near else _IMPLIED / 3)
        previous = each
    return labels
