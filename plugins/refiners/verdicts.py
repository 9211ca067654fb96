"""Judge each sentence of a summary, and change none. `toolkit verify` shows the result."""

from collections.abc import Sequence
from dataclasses import replace

from toolkit.core import Candidate, Draft, Request, split_view

from ._checking import Checking, Grounds


class Verdicts(Checking):
    def fingerprint(self) -> str:
        return super().fingerprint() + self._stamp()

    def load(self) -> None:
        self._load_model()

    def refine(self, drafts: Sequence[Draft], request: Request) -> list[Draft]:
        return list(map(self._refine, drafts))

    def _refine(self, draft: Draft) -> Draft:
        grounds = Grounds(draft.extract.paper)

        def judged(candidate: Candidate) -> Candidate:
            sentences = split_view(candidate.text)
            return replace(candidate, evidence=tuple(self.checked(sentences, grounds)))

        return replace(draft, candidates={view: [judged(each[0])] for view, each in draft.candidates.items()})
