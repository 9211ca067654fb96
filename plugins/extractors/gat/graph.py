"""A paper as a sparse graph of sentences and sections: a few edges a sentence, whatever its length."""

from itertools import pairwise

import networkx as nx
import numpy as np

from toolkit.core import Paper

EDGE_KINDS = ("next", "previous", "similar", "in section", "has sentence", "in paper", "has section")

_NEIGHBOURS = 4
_ROWS = 512  # of the similarity matrix that are held at once


def paper_graph(paper: Paper, embeddings: np.ndarray) -> nx.MultiDiGraph:
    """Nodes are the sentences, then the sections, then the paper. An edge's key is its index in EDGE_KINDS."""
    count = len(paper.sentences)
    whole = count + len(paper.parts)
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(range(whole + 1))

    def link(source: int, target: int, kind: str, weight: float = 0.0) -> None:
        graph.add_edge(source, target, key=EDGE_KINDS.index(kind), weight=weight)

    for before, after in pairwise(paper.sentences):
        if before.part == after.part:
            weight = float(embeddings[before.index] @ embeddings[after.index])
            link(before.index, after.index, "next", weight)
            link(after.index, before.index, "previous", weight)
    for sentence in paper.sentences:
        link(sentence.index, count + sentence.part, "in section")
        link(count + sentence.part, sentence.index, "has sentence")
    for section in range(count, whole):
        link(section, whole, "in paper")
        link(whole, section, "has section")
    neighbours = min(_NEIGHBOURS, count - 1)
    for start in range(0, count if neighbours else 0, _ROWS):
        similarity = embeddings[start : start + _ROWS] @ embeddings.T
        np.fill_diagonal(similarity[:, start:], -np.inf)
        for row, closest in enumerate(np.argpartition(-similarity, neighbours - 1)[:, :neighbours].tolist()):
            for other in closest:
                link(other, start + row, "similar", float(similarity[row, other]))
    return graph
