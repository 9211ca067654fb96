"""The view `tldr`: one sentence on what was found, written from the best sentences for the contribution."""

from collections.abc import Sequence
from dataclasses import replace

from toolkit.core import Candidate, Draft, Extract, Request, split_sentences
from toolkit.plugins.kit import OneTarget, OneTargetOptions

from .._shared.wording.support import repeats

_RANKED_BY = "contribution"


class Tldr(OneTarget):
    """Of its beams it prefers one that adds to the title."""

    class Options(OneTargetOptions):
        target: str = "tldr"

    @property
    def needs_scores(self) -> Sequence[str]:
        return (*super().needs_scores, _RANKED_BY)

    def source(self, extract: Extract, view: str) -> str:
        return self.sources.text(extract, view, [_RANKED_BY])

    def generate(self, extracts: Sequence[Extract], request: Request) -> list[Draft]:
        drafts = super().generate(extracts, replace(request, candidates=max(request.candidates, self.options.beams)))
        return [
            replace(each, candidates=dict.fromkeys(request.views, _one_line(each, request.views[0]))) for each in drafts
        ]


def _one_line(draft: Draft, view: str) -> list[Candidate]:
    firsts = [replace(each, text="".join(split_sentences(each.text)[:1])) for each in draft.candidates[view]]
    return sorted(firsts, key=lambda each: repeats(each.text, draft.extract.paper.title))
