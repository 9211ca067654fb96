"""Closeness in meaning to a query, which is given as the view. `--query` uses it beside the words."""

import math
from collections.abc import Sequence

from pydantic import Field

from toolkit.core import Extract, Extractor, Paper, Request
from toolkit.plugins.kit import EncoderOptions, SentenceEncoder


class Meaning(Extractor):
    """A score is the cosine of two embeddings."""

    class Options(EncoderOptions):
        sentences: int = Field(10, gt=0, description="how many of a paper's first sentences to compare")

    def load(self) -> None:
        self._encoder = SentenceEncoder(self.runtime, self.options)

    def extract(self, papers: Sequence[Paper], request: Request) -> list[Extract]:
        queries, extracts = self._encoder.encode(request.views), []
        for paper in papers:
            first = [each.text for each in paper.sentences[: self.options.sentences]]
            rest = [-math.inf] * (len(paper.sentences) - len(first))
            cosines = queries @ self._encoder.encode(first, store=self.options.store_embeddings).T
            extracts.append(
                Extract(paper, {view: [*row, *rest] for view, row in zip(request.views, cosines, strict=True)})
            )
        return extracts
