"""LexRank (Erkan and Radev, 2004): PageRank over sentences that are alike by TF-IDF cosine."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from toolkit import core
from toolkit.core import Extract, Extractor, Paper, Request, content_terms

_MOST_LINKS = 200  # of one sentence, which keeps memory in step with the paper's length
_ROWS = 256


class LexRank(Extractor):
    class Options(core.Options):
        threshold: float = Field(0.1, ge=0, lt=1, description="the cosine above which two sentences are linked")
        damping: float = Field(0.85, gt=0, lt=1)

    options: Options

    def extract(self, papers: Sequence[Paper], request: Request) -> list[Extract]:
        return [Extract(paper, dict.fromkeys(request.views, self._centrality(paper).tolist())) for paper in papers]

    def _centrality(self, paper: Paper) -> np.ndarray:
        vectors = TfidfVectorizer(analyzer=lambda text: content_terms(text) or [text]).fit_transform(
            sentence.text for sentence in paper.sentences
        )
        count, blocks = vectors.shape[0], []
        for start in range(0, count, _ROWS):
            cosine = (vectors[start : start + _ROWS] @ vectors.T).toarray()
            closest = np.argsort(-cosine, axis=1, kind="stable")[:, :_MOST_LINKS]
            linked = np.zeros_like(cosine)
            np.put_along_axis(linked, closest, np.take_along_axis(cosine, closest, 1) > self.options.threshold, 1)
            blocks.append(sparse.csr_array(linked / linked.sum(axis=1, keepdims=True).clip(1)))
        walk = sparse.vstack(blocks).T.tocsr()
        rank = np.full(count, 1 / count)
        for _ in range(50):
            rank = (1 - self.options.damping) / count + self.options.damping * (walk @ rank)
        return rank
