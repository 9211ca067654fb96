"""LexRank (Erkan and Radev, 2004): PageRank over sentences that are alike by TF-IDF cosine."""

from collections.abc import Sequence

import networkx as nx
import numpy as np
from pydantic import Field
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from toolkit import core
from toolkit.core import Extract, Extractor, Paper, Request, content_terms

_MOST_LINKS = 200  # of one sentence, which keeps memory in step with the paper's length
_ROWS = 256


class LexRank(Extractor):
    uses_device = False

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
            blocks.append(sparse.csr_array(linked))
        graph = nx.from_scipy_sparse_array(sparse.vstack(blocks), create_using=nx.DiGraph)
        ranks = nx.pagerank(graph, alpha=self.options.damping, max_iter=10_000, tol=1e-9)
        return np.array([ranks[index] for index in range(count)])
