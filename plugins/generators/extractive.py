"""The paper's own best sentences as its summary."""

from collections.abc import Sequence

from pydantic import Field

from toolkit import core
from toolkit.core import Candidate, Draft, Extract, Generator, Request

from .._shared.wording.quoting import LONGEST_QUOTE, shortened
from .._shared.wording.voice import third_person


class Extractive(Generator):
    uses_device = False

    class Options(core.Options):
        words: int | None = Field(100, gt=0, description="the length to aim for; none takes every sentence offered")
        sentences: int | None = Field(None, gt=0, description="in place of words")
        third_person: bool = Field(False, description="rewrite 'we' as 'the authors'")

    options: Options

    def generate(self, extracts: Sequence[Extract], request: Request) -> list[Draft]:
        drafts = []
        for extract in extracts:
            chosen = {view: self._choose(extract, view) for view in request.views}
            cut = any(len(text.split()) > LONGEST_QUOTE for texts in chosen.values() for text in texts)
            candidates = {view: [Candidate(" ".join(map(self._wording, texts)))] for view, texts in chosen.items()}
            drafts.append(Draft(extract, candidates, (f"A sentence was cut to {LONGEST_QUOTE} words.",) if cut else ()))
        return drafts

    def _choose(self, extract: Extract, view: str) -> list[str]:
        words = None if self.options.sentences else self.options.words
        # The allowance of half a sentence makes `words` the mean length and not the greatest.
        budget = words and words + min(12, words // 8)
        chosen = extract.select(view, budget=budget, sentences=self.options.sentences, distinct=bool(words), whole=True)
        return [sentence.text for sentence in chosen]

    def _wording(self, text: str) -> str:
        return third_person(shortened(text)) if self.options.third_person else shortened(text)
