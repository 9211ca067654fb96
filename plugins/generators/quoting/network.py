"""The quoting generators' network in torch, for training. `Quoting.chances` computes the same in NumPy."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from toolkit.plugins.kit import pooled_words

from .base import Lesson

_WORDS, _WIDTH, _HIDDEN = 2**15, 12, 64


class Picker(nn.Module):
    def __init__(self, columns: int, outputs: int) -> None:
        super().__init__()
        self.words = nn.Embedding(_WORDS, _WIDTH)
        nn.init.normal_(self.words.weight, std=0.02)
        self.mix, self.decide = nn.Linear(_WIDTH + columns, _HIDDEN), nn.Linear(_HIDDEN, outputs)

    def loss(self, lessons: Sequence[Lesson]) -> torch.Tensor:
        features, labels, weights = (
            torch.from_numpy(np.concatenate([getattr(each, name) for each in lessons])).to(self.mix.weight)
            for name in ("features", "labels", "weights")
        )
        words = pooled_words(self.words.weight, [each.bags for each in lessons], dropout=0.5 if self.training else 0)
        logits = self.decide(self.mix(torch.cat([words.tanh(), features], dim=1)).relu()).float()
        return nn.functional.binary_cross_entropy_with_logits(logits, labels, weights, reduction="sum") / len(lessons)
