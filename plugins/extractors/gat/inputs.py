"""A paper as the arrays that the ranker reads."""

from dataclasses import dataclass

import numpy as np

from toolkit.core import Paper

from .features import sentence_features
from .graph import EDGE_KINDS, paper_graph


@dataclass(frozen=True)
class Inputs:
    """The names are torch-geometric's."""

    x: np.ndarray  # (nodes, features)
    embedding: np.ndarray  # (nodes, dimensions)
    edge_index: np.ndarray  # (source and target, edges)
    edge_attr: np.ndarray  # (edges, kinds and weight)
    is_sentence: np.ndarray


def inputs_of(paper: Paper, embeddings: np.ndarray, title: np.ndarray) -> Inputs:
    features = sentence_features(paper, embeddings, title * bool(paper.title))
    bounds = np.cumsum([len(part.sentences) for part in paper.parts])[:-1]

    def with_groups(rows: np.ndarray) -> np.ndarray:
        """A section starts as the mean of its sentences, and the paper as the mean of all."""
        groups = [*np.split(rows, bounds), rows]
        return np.vstack([rows, *(group.sum(axis=0) / max(len(group), 1) for group in groups)])

    level = np.repeat([0, 1, 2], [len(paper.sentences), len(paper.parts), 1])
    edges = np.array(list(paper_graph(paper, embeddings).edges(keys=True, data="weight")))
    kinds = np.eye(len(EDGE_KINDS))[edges[:, 2].astype(int)]
    return Inputs(
        x=np.hstack([with_groups(features), np.eye(3)[level, 1:]]).astype(np.float32),
        embedding=with_groups(embeddings).astype(np.float16),
        edge_index=edges[:, :2].T.astype(np.int64),
        edge_attr=np.hstack([kinds, edges[:, 3:]]).astype(np.float32),
        is_sentence=level == 0,
    )
