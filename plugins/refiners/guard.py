"""Replace each sentence that the paper does not back, so that a reader never gets an invented number or name."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field

from toolkit import core
from toolkit.core import Candidate, Draft, Evidence, Refiner, Request, ends_sentence, split_sentences

from .._shared.wording.quoting import own_words
from .._shared.wording.support import SupportIndex, repeats
from .._shared.wording.voice import is_reported, third_person
from ._claims import objection

_LONGEST_REPLACEMENT = 80  # words


class Guard(Refiner):
    """A sentence gives way to another candidate's version of it, else to its source's own words, else to nothing."""

    class Options(core.Options):
        enabled: bool = True
        candidates: int = Field(2, gt=0, description="to ask for; another's version of a sentence goes before a quote")
        min_support: float = Field(0.8, ge=0, le=1, description="higher is safer, and closer to quoting")

    options: Options

    @property
    def candidates(self) -> int:
        return self.options.candidates if self.options.enabled else 1

    def refine(self, drafts: Sequence[Draft], request: Request) -> list[Draft]:
        return [self._refine(draft) if self.options.enabled else draft for draft in drafts]

    def _refine(self, draft: Draft) -> Draft:
        index = SupportIndex(draft.extract.paper)
        candidates, warnings = {}, list(draft.warnings)
        for view in draft.candidates:
            checked, reasons = self._checked(draft, view, index)
            candidates[view] = [checked]
            if reasons:
                count = f"{len(reasons)} sentence{'s' if len(reasons) > 1 else ''}"
                warnings.append(
                    f"The guard replaced or removed {count} of the {view}: {'; '.join(dict.fromkeys(reasons))}."
                )
        return replace(draft, candidates=candidates, warnings=tuple(warnings))

    def _checked(self, draft: Draft, view: str, index: SupportIndex) -> tuple[Candidate, list[str]]:
        def objects(evidence: Evidence) -> str | None:
            return objection(evidence, index, self.options.min_support)

        best, *others = draft.candidates[view]
        if best.evidence and all(
            each.sources and each.sentence.endswith(each.sources[0].text) for each in best.evidence
        ):
            return best, []  # quotations that came with their places
        claims = [index.evidence(sentence) for sentence in split_sentences(best.text)]
        reasons = [reason for claim in claims if (reason := objects(claim))]
        if not reasons:
            return replace(best, evidence=tuple(claims)), []
        spare = [index.evidence(text) for text in dict.fromkeys(s for c in others for s in split_sentences(c.text))]
        sound = [claim for claim in claims if not objects(claim)]
        # Quotes take on a reviewer's voice if the rest has it.
        reported = (view == "summary" or is_reported(best.text)) and third_person(best.text) == best.text
        # The source of a weakly supported claim may be beside the point, unless the extractor chose it too.
        relevant = {sentence.index for sentence in draft.extract.ranked(view)[:12]}
        kept: list[Evidence] = []
        for claim in claims:
            if not objects(claim):
                kept.append(claim)
                continue
            versions = [each for each in spare if each.sources[:1] == claim.sources[:1] and not objects(each)]
            quotes = [
                Evidence(
                    sentence=third_person(source.text) if reported else source.text, support=1.0, sources=(source,)
                )
                for source in claim.sources
                if ends_sentence(source.text) and len(source.text.split()) <= _LONGEST_REPLACEMENT
                if claim.support >= self.options.min_support or source.index in relevant
            ]
            kept += [each for each in versions + quotes if not _repeats(each, sound + kept)][:1]
        if not kept:
            kept = [index.evidence(text) for text in own_words(draft.extract, view)]
        return Candidate(" ".join(each.sentence for each in kept), best.score, tuple(kept)), reasons


def _repeats(claim: Evidence, others: Sequence[Evidence]) -> bool:
    return any(other.sources[:1] == claim.sources[:1] or repeats(claim.sentence, other.sentence) for other in others)
