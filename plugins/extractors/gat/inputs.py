"""A paper as the arrays that the ranker reads."""

import zlib
from dataclasses import dataclass

import numpy as np

from toolkit.core import Paper
from toolkit.plugins.kit import SENTENCE_ROLES, SentenceRoles, WordBags, word_bags

from .discourse import ROLE_COLUMN, discourse_features
from .features import FEATURE_COUNT, distinct_pairs, numbered, sentence_features, stems_of
from .graph import copy_counts, paper_graph

_WIDTH = 768  # of the vectors into which a sentence's words are hashed


@dataclass(frozen=True)
class Inputs:
    """What the network reads of one paper. The names of the arrays are torch-geometric's."""

    x: np.ndarray  # (nodes, features)
    embedding: np.ndarray  # (nodes, dimensions), with no dimensions if there is no encoder
    edge_index: np.ndarray  # (source and target, edges)
    edge_attr: np.ndarray  # (edges, kinds and weight)
    is_sentence: np.ndarray
    bags: WordBags | None

    @property
    def roles(self) -> np.ndarray:
        """With `features=2`, the chances of SENTENCE_ROLES for each sentence."""
        return self.x[self.is_sentence, FEATURE_COUNT + ROLE_COLUMN :][:, : len(SENTENCE_ROLES)]


def inputs_of(paper: Paper, embeddings: np.ndarray | None, roles: SentenceRoles | None) -> Inputs:
    """`embeddings` start with the title's. Without `roles`, the inputs are those of `features=1`."""
    stems = stems_of(paper)
    vectors = _word_vectors(stems) if embeddings is None else embeddings
    copies = copy_counts(vectors[1:]) if roles else np.ones(len(paper.sentences))
    features = sentence_features(paper, stems, vectors, np.minimum(2 / copies, 1))
    bags = None
    if roles:
        bags = word_bags([sentence.text for sentence in paper.sentences])
        features = np.hstack([features, discourse_features(paper, roles.chances(paper, bags), copies)])
    sizes = np.array([len(part.sentences) for part in paper.parts])

    def with_groups(rows: np.ndarray) -> np.ndarray:
        """A section starts as the mean of its sentences, and the paper as the mean of all."""
        return np.vstack([rows, np.add.reduceat(rows, sizes.cumsum() - sizes) / sizes[:, None], rows.mean(axis=0)])

    level = np.repeat([0, 1, 2], [len(paper.sentences), len(paper.parts), 1])
    edge_index, edge_attr = paper_graph(paper, vectors[1:], echoes=bool(roles))
    return Inputs(
        x=np.hstack([with_groups(features), np.eye(3)[level, 1:]]).astype(np.float32),
        embedding=with_groups(vectors[1:, :0] if embeddings is None else embeddings[1:]).astype(np.float16),
        edge_index=edge_index,
        edge_attr=edge_attr,
        is_sentence=level == 0,
        bags=bags,
    )


def _word_vectors(stems: list[list[str]]) -> np.ndarray:
    """Unit TF-IDF vectors by the paper's own frequencies. Numbers all count as one word."""
    stems = [["0" if stem.isdigit() else stem for stem in each] for each in stems]
    rows, words = distinct_pairs(*numbered(stems))
    hashes = np.array([zlib.crc32(stem.encode()) for stem in dict.fromkeys(s for each in stems for s in each)], int)
    rarity = np.log((len(stems) + 1) / np.bincount(words, minlength=len(hashes)).clip(1))
    vectors = np.zeros((len(stems), _WIDTH), np.float32)
    np.add.at(vectors, (rows, hashes[words] % _WIDTH), (np.where(hashes >> 31, 1, -1) * rarity)[words])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)
