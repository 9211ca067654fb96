"""The reworded sentences that a summary can be made of, and the order in which they are read."""

import re
from dataclasses import dataclass, replace
from itertools import groupby

from toolkit.core import Extract, PlacedSentence

from ..._shared.wording.support import claim_terms
from ..._shared.wording.voice import OWN_WORK, is_personal
from .phrases import words_of
from .wording import Wording, is_fit, wordings

_OF_A_SECTION = 24
_OF_A_PAPER = 120
_PROPOSES = re.compile(r"\b(?:we|paper|work) (?:\w+ )?(?:propos|introduc|present|develop)", re.I)


@dataclass(frozen=True)
class Piece:
    """One wording of a sentence. Pieces are read in the order of `place`, after the one that opens.

    `background` ones belong before the abstract's turn to the authors' own work.
    """

    sentence: PlacedSentence
    wording: Wording
    place: tuple[int, int]
    background: bool
    can_start: bool


def pieces_of(extract: Extract, view: str) -> list[Piece]:
    """A sentence of the body takes its place behind the sentence of the abstract that is most like it.

    Nothing that follows the abstract's first proposal may start a summary: it would pass a detail off as the point.
    """
    paper = extract.paper
    abstract = [set(claim_terms(each.text)) for each in paper.abstract_sentences]
    turn = next((index for index, each in enumerate(paper.abstract_sentences) if OWN_WORK.search(each.text)), 0)
    main = next((index for index, each in enumerate(paper.abstract_sentences) if _PROPOSES.search(each.text)), None)
    sentences = _sentences(extract, view)
    pieces = []
    for sentence in sentences:
        terms = set(claim_terms(sentence.text))
        likeness = [len(each & terms) / (len(each) + 5) ** 0.5 for each in abstract]
        anchor = likeness.index(max(likeness)) if 0 < len(abstract) <= sentence.index else sentence.index
        background = anchor < turn and not is_personal(sentence.text)
        for wording in wordings(sentence.text):
            can_start = (wording.opens or wording.announces) and not wording.leans and (main is None or anchor <= main)
            if (can_start or not wording.opens) and words_of(wording.text):
                pieces.append(Piece(sentence, wording, (anchor, sentence.index), background, can_start))
    if abstract or not any(piece.can_start for piece in pieces):
        return [replace(each, can_start=True) if each.sentence is pieces[0].sentence else each for each in pieces]
    return pieces


def _sentences(extract: Extract, view: str) -> list[PlacedSentence]:
    """Of a long introduction the end is kept, where authors state their work, and of other sections the start."""
    ranking = [each for each in extract.ranked(view) if is_fit(each.text)]
    offered = sorted(ranking, key=lambda each: each.index)
    kept: set[int] = set()
    for (_, role), group in groupby(offered, key=lambda each: (each.part, each.role)):
        indices = [each.index for each in group]
        kept.update(indices[-_OF_A_SECTION:] if role == "introduction" else indices[:_OF_A_SECTION])
    best = [each for each in ranking if each.index in kept][:_OF_A_PAPER]
    return sorted(best, key=lambda each: each.index)
