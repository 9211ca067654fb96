"""A sentence as a bag of hashed words and word pairs. Stored checkpoints depend on these hashes."""

import functools
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import torch

_TOKEN = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)?|[%<>=±?:(]")
_LONGEST = 120  # tokens


@dataclass(frozen=True)
class WordBags:
    """Sentences as bags of hashed words: all their hashes in a row, and how many belong to each, at least one."""

    hashes: np.ndarray
    counts: np.ndarray

    def pooled(self, table: np.ndarray) -> np.ndarray:
        """For each sentence, the sum of its rows of the table over the root of their number."""
        sums = np.add.reduceat(table[self.hashes.astype(int) % len(table)], np.cumsum(self.counts) - self.counts)
        return sums / np.sqrt(self.counts, dtype=np.float32)[:, None]


@functools.lru_cache(maxsize=2**16)
def _hash(token: str) -> int:
    shape = token if not token[0].isdigit() else "0.0" if "." in token else "0" * min(len(token), 4)
    return zlib.crc32(shape.encode())


def word_bags(texts: Sequence[str]) -> WordBags:
    """Each text has its words, its word pairs, its length and, since they tell most, its first words over again."""
    rows = [[1, *map(_hash, _TOKEN.findall(text.lower())[:_LONGEST]), 2, 2] for text in texts]
    lengths = np.array([len(row) for row in rows])
    words = np.fromiter((each for row in rows for each in row), np.int64)
    pairs = (np.roll(words, 1) * 1_000_003 + words) % 2_147_483_629
    starts = np.cumsum(lengths) - lengths
    pairs[starts] = 3 + lengths // 6  # nothing stands before the start mark, so its place holds the length
    opening = np.column_stack([pairs[starts + 1], pairs[starts + 2] + 1]).repeat(3, axis=1)
    hashes = np.insert(np.column_stack([words, pairs]).ravel(), np.repeat(2 * starts, 6), opening.ravel())
    return WordBags((hashes % 2**16).astype(np.uint16), 2 * lengths + 6)


def pooled_words(table: "torch.Tensor", bags: Sequence[WordBags], *, dropout: float = 0) -> "torch.Tensor":
    """`WordBags.pooled` in torch, for the sentences of all the bags. `dropout` leaves out that share of the words."""
    import torch

    hashes = torch.from_numpy(np.concatenate([each.hashes for each in bags]).astype(np.int64)).to(table.device)
    counts = torch.from_numpy(np.concatenate([each.counts for each in bags])).to(table.device)
    weights = torch.nn.functional.dropout(counts.to(table).rsqrt().repeat_interleave(counts), dropout)
    return torch.nn.functional.embedding_bag(
        hashes % len(table), table, counts.cumsum(0) - counts, mode="sum", per_sample_weights=weights
    )
