"""Steps that mend a model's text. A summary's `mended` names those that changed it, and a comparison counts them."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from pydantic import Field

from toolkit import core
from toolkit.core import Candidate, Draft, Extract, Refiner, Request, split_sentences

from .._shared.wording.finishing import finished, without_repeats
from .._shared.wording.quoting import kept_apart, own_words, without_own_work
from .._shared.wording.support import is_said
from .._shared.wording.voice import is_personal, is_reported, third_person

_FEWEST_WORDS = 80  # with less to read, a model makes things up


class _ForViews(core.Options):
    views: tuple[str, ...] = Field((), description="* stands for all")

    def covers(self, view: str) -> bool:
        return view in self.views or "*" in self.views


class _SentenceStep(Refiner):
    """Rewrites each candidate sentence by sentence. One of which nothing is left goes, unless it is the last."""

    @abstractmethod
    def mended(self, sentences: list[str], view: str) -> list[str]: ...

    def refine(self, drafts: Sequence[Draft], request: Request) -> list[Draft]:
        return [
            replace(d, candidates={view: self._all(each, view) for view, each in d.candidates.items()}) for d in drafts
        ]

    def _all(self, candidates: Sequence[Candidate], view: str) -> list[Candidate]:
        found = [replace(each, text=" ".join(self.mended(split_sentences(each.text), view))) for each in candidates]
        return [each for each in found if each.text] or found[:1]


class WholeSentences(_SentenceStep):
    def mended(self, sentences: list[str], view: str) -> list[str]:
        return finished(sentences)


class NoRepeats(_SentenceStep):
    def mended(self, sentences: list[str], view: str) -> list[str]:
        return without_repeats(sentences)


class ThirdPerson(_SentenceStep):
    """Rewrites "we" in its `views`, and in any text that speaks of "the authors" elsewhere."""

    Options = _ForViews

    def mended(self, sentences: list[str], view: str) -> list[str]:
        reported = self.options.covers(view) or any(map(is_reported, sentences))
        return list(map(third_person, sentences)) if reported else sentences


class Impersonal(_SentenceStep):
    """Keeps sentences about the authors' work out of what the generator reads for a view, and of what it wrote."""

    class Options(_ForViews):
        views: tuple[str, ...] = Field(("context",), description="* stands for all")

    def prepare(self, extracts: Sequence[Extract], request: Request) -> list[Extract]:
        return [reduce(without_own_work, filter(self.options.covers, each.scores), each) for each in extracts]

    def mended(self, sentences: list[str], view: str) -> list[str]:
        return [each for each in sentences if not (self.options.covers(view) and is_personal(each))]


class Apart(Refiner):
    """Leaves each sentence of the paper to the view that scores it highest."""

    class Options(core.Options):
        views: tuple[str, ...] = ("contribution", "context")

    def prepare(self, extracts: Sequence[Extract], request: Request) -> list[Extract]:
        return [kept_apart(each, [view for view in self.options.views if view in each.scores]) for each in extracts]

    def refine(self, drafts: Sequence[Draft], request: Request) -> Sequence[Draft]:
        return drafts


class Once(Refiner):
    """Drops the sentences that another view of the summary has said, unless that leaves none."""

    def refine(self, drafts: Sequence[Draft], request: Request) -> list[Draft]:
        def fresh(candidate: Candidate, said: Sequence[str]) -> Candidate:
            sentences = split_sentences(candidate.text)
            kept = [each for each in sentences if not is_said(each, said)]
            return (
                replace(candidate, text=" ".join(kept))
                if 0 < len(kept) < len(sentences) and not candidate.evidence
                else candidate
            )

        def refined(draft: Draft) -> Draft:
            candidates, said = {}, list(draft.extract.said)
            for view, offered in draft.candidates.items():
                candidates[view] = [fresh(each, said) for each in offered]
                said += split_sentences(candidates[view][0].text)
            return replace(draft, candidates=candidates)

        return list(map(refined, drafts))


class Quote(Refiner):
    """Gives the paper's own words where no text is left, or where the model had too little to read."""

    def refine(self, drafts: Sequence[Draft], request: Request) -> list[Draft]:
        return list(map(_quoted, drafts))


def _quoted(draft: Draft) -> Draft:
    extract, candidates, warnings = draft.extract, dict(draft.candidates), list(draft.warnings)
    for view in candidates:
        offered = " ".join([extract.paper.title, *(sentence.text for sentence in extract.ranked(view)[:_FEWEST_WORDS])])
        too_little = len(offered.split()) < _FEWEST_WORDS and extract.paper.word_count < 2 * _FEWEST_WORDS
        if too_little or not candidates[view][0].text.strip():
            why = "There is too little to rewrite" if too_little else "The model finished no fitting sentence"
            warnings.append(f"{why} for the {view}, so the paper's own words are given.")
            candidates[view] = [Candidate(" ".join(own_words(extract, view)))]
    return replace(draft, candidates=candidates, warnings=tuple(warnings))
