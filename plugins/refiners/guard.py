"""Replace each sentence that the paper does not back, so that a reader never gets an invented claim."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from pydantic import Field

from toolkit.core import Candidate, Draft, Evidence, ModelError, Request, ends_sentence, split_sentences

from .._shared.wording.quoting import own_words
from .._shared.wording.support import repeats
from .._shared.wording.voice import is_reported, third_person
from ._checking import Checking, CheckingOptions, Grounds
from ._claims import CLOSE, is_quotation

log = logging.getLogger("toolkit")

_LONGEST_REPLACEMENT = 80  # words
_SUPPORT_OF_A_COPY = 0.8


class Guard(Checking):
    """A sentence gives way to another candidate's version of it, else to its source's own words, else to nothing."""

    class Options(CheckingOptions):
        enabled: bool = True
        meaning: bool = Field(True, description="false compares words alone, and needs no model")
        candidates: int = Field(2, gt=0, description="to ask for; another's version of a sentence goes before a quote")
        min_support: float | None = Field(
            None, ge=0, le=1, description="higher is closer to quoting; by default 0.8 for cc and mh, and else 0"
        )

    options: Options

    @property
    def candidates(self) -> int:
        return self.options.candidates if self.options.enabled else 1

    @cached_property
    def _model_stamp(self) -> str:
        """Empty if there is no model to use, as offline with a folder that was fetched without it."""
        if not (self.options.enabled and self.options.meaning):
            return ""
        try:
            return self._stamp()
        except ModelError as error:
            if {"model", "checkpoint"} & self.options.model_fields_set:
                raise
            log.warning("The guard compares words alone, and not meaning: %s", error)
            return ""

    def fingerprint(self) -> str:
        return super().fingerprint() + self._model_stamp

    def load(self) -> None:
        if self._model_stamp:
            self._load_model()

    def refine(self, drafts: Sequence[Draft], request: Request) -> list[Draft]:
        return [self._refine(draft) if self.options.enabled else draft for draft in drafts]

    def _refine(self, draft: Draft) -> Draft:
        grounds = Grounds(draft.extract.paper)
        candidates, warnings = {}, list(draft.warnings)
        for view in draft.candidates:
            checked, refused = self._guarded(draft, view, grounds)
            candidates[view] = [checked]
            warnings += [
                f'The guard replaced or removed a sentence of the {view} ({each.reason}): "{each.sentence}"'
                for each in refused
            ]
        return replace(draft, candidates=candidates, warnings=tuple(warnings))

    def _claims(self, sentences: Sequence[str], grounds: Grounds, *, copying: bool) -> list[Evidence]:
        least = self.options.min_support
        least = (_SUPPORT_OF_A_COPY if copying or not self._model else 0) if least is None else least
        return [
            replace(each, verdict="not-found", reason="weak support")
            if _stands(each) and each.support < least and not is_quotation(each)
            else each
            for each in self.checked(sentences, grounds)
        ]

    def _guarded(self, draft: Draft, view: str, grounds: Grounds) -> tuple[Candidate, list[Evidence]]:
        """The text that stays, and the sentences that were refused."""
        best, *others = draft.candidates[view]
        if best.evidence and all(
            each.sources and each.sentence.endswith(each.sources[0].text) for each in best.evidence
        ):
            return best, []  # quotations that came with their places
        claims = self._claims(split_sentences(best.text), grounds, copying=draft.copying)
        sound = list(filter(_stands, claims))
        if len(sound) == len(claims):
            return replace(best, evidence=tuple(map(_unjudged, claims))), []
        spare = [grounds.index.evidence(s) for s in dict.fromkeys(s for c in others for s in split_sentences(c.text))]
        # Quotes take on a reviewer's voice if the rest has it.
        reported = (view == "summary" or is_reported(best.text)) and third_person(best.text) == best.text
        # The source of a weakly supported claim may be beside the point, unless the extractor chose it too.
        relevant = {sentence.index for sentence in draft.extract.ranked(view)[:12]}
        kept: list[Evidence] = []
        for claim in claims:
            if _stands(claim):
                kept.append(claim)
                continue
            versions = [
                e.sentence for e in spare if e.sources[:1] == claim.sources[:1] and e.sentence != claim.sentence
            ]
            quotes = [
                Evidence(
                    sentence=third_person(source.text) if reported else source.text, support=1.0, sources=(source,)
                )
                for source in claim.sources
                if ends_sentence(source.text) and len(source.text.split()) <= _LONGEST_REPLACEMENT
                if claim.support >= CLOSE or source.index in relevant
            ]
            offered = [*filter(_stands, self._claims(versions, grounds, copying=draft.copying)), *quotes]
            kept += [each for each in offered if not _repeats(each, sound + kept)][:1]
        kept = kept or [grounds.index.evidence(text) for text in own_words(draft.extract, view)]
        text, refused = " ".join(each.sentence for each in kept), [each for each in claims if not _stands(each)]
        return Candidate(text, best.score, tuple(map(_unjudged, kept))), refused


def _stands(claim: Evidence) -> bool:
    return claim.verdict == "supported"


def _unjudged(claim: Evidence) -> Evidence:
    return replace(claim, verdict=None, reason=None)


def _repeats(claim: Evidence, others: Sequence[Evidence]) -> bool:
    return any(other.sources[:1] == claim.sources[:1] or repeats(claim.sentence, other.sentence) for other in others)
