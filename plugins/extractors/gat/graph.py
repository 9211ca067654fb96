"""A paper as a sparse graph of sentences and sections: a few edges a sentence, whatever its length."""

from collections.abc import Iterator

import numpy as np

from toolkit.core import Paper

EDGE_KINDS = ("next", "previous", "similar", "in section", "has sentence", "in paper", "has section")
ECHO_KINDS = ("echo", "echoed")

_NEIGHBOURS = 4
_ECHOES = 2
_SAME = 0.8  # the cosine from which two sentences are copies
_ROWS = 512  # of the similarity matrix that are held at once


def _similarities(vectors: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for start in range(0, len(vectors), _ROWS):
        yield np.arange(start, min(start + _ROWS, len(vectors))), vectors[start : start + _ROWS] @ vectors.T


def copy_counts(vectors: np.ndarray) -> np.ndarray:
    return np.concatenate([(block > _SAME).sum(axis=1) for _, block in _similarities(vectors)]).clip(1)


def paper_graph(paper: Paper, vectors: np.ndarray, *, echoes: bool) -> tuple[np.ndarray, np.ndarray]:
    """(source and target, edges), and for each edge its kind, one-hot, and its weight.

    Nodes are the sentences, then the sections, then the paper. An echo links a sentence to the closest ones in sections
    of other roles. It is how a result learns that the discussion takes it up.
    """
    kinds = EDGE_KINDS + ECHO_KINDS if echoes else EDGE_KINDS
    edges = []

    def link(source: np.ndarray, target: np.ndarray, kind: str, back: str = "", weight: np.ndarray | int = 0) -> None:
        edges.append(np.column_stack(np.broadcast_arrays(source, target, kinds.index(kind), weight)))
        if back:
            link(target, source, back, weight=weight)

    count = len(paper.sentences)
    parts = np.array([sentence.part for sentence in paper.sentences])
    zones = np.unique([sentence.role for sentence in paper.sentences], return_inverse=True)[1]
    before = np.flatnonzero(parts[:-1] == parts[1:])
    link(before, before + 1, "next", "previous", (vectors[before] * vectors[before + 1]).sum(axis=1))
    link(np.arange(count), count + parts, "in section", "has sentence")
    link(count + np.arange(len(paper.parts)), np.array(count + len(paper.parts)), "in paper", "has section")
    for rows, block in _similarities(vectors):
        block[np.arange(len(rows)), rows] = -np.inf
        others, own, weight = _closest(rows, block, _NEIGHBOURS)
        link(others, own, "similar", weight=weight)
        if echoes:
            others, own, weight = _closest(rows, np.where(zones[rows, None] == zones, -np.inf, block), _ECHOES)
            link(others, own, "echo", "echoed", weight)
    table = np.vstack(edges)
    attributes = np.column_stack([np.eye(len(kinds))[table[:, 2].astype(int)], table[:, 3]])
    return table[:, :2].T.astype(np.int64), attributes.astype(np.float32)


def _closest(rows: np.ndarray, block: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The closest columns of each row, the rows that they belong to, and their similarities."""
    most = min(most, block.shape[1])
    columns = np.argpartition(-block, most - 1)[:, :most]
    weights = np.take_along_axis(block, columns, axis=1)
    found = np.isfinite(weights)
    return columns[found], np.broadcast_to(rows[:, None], columns.shape)[found], weights[found]
