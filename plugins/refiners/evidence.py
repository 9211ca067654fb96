"""Link each sentence of a summary to the sentences of the paper that support it."""

from collections.abc import Sequence
from dataclasses import replace

from toolkit.core import Candidate, Draft, Refiner, Request, split_sentences

from .._shared.wording.support import SupportIndex


class EvidenceFinder(Refiner):
    def refine(self, drafts: Sequence[Draft], request: Request) -> list[Draft]:
        return [self._refine(draft) for draft in drafts]

    def _refine(self, draft: Draft) -> Draft:
        if all(each.evidence or not each.text for candidates in draft.candidates.values() for each in candidates):
            return draft
        index = SupportIndex(draft.extract.paper)

        def linked(candidate: Candidate) -> Candidate:
            if candidate.evidence and "\n".join(each.sentence for each in candidate.evidence) == candidate.text:
                return candidate
            return replace(candidate, evidence=tuple(map(index.evidence, split_sentences(candidate.text))))

        return replace(draft, candidates={view: list(map(linked, each)) for view, each in draft.candidates.items()})
