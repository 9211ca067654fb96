"""The model of roles in torch, for training. The kit computes the same in NumPy."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from toolkit.core import Paper
from toolkit.plugins.kit import ROLE_PLACE_COLUMNS, SENTENCE_ROLES, pooled_words, role_chances

from .labels import RoleItem


class Network(nn.Module):
    def __init__(self, dimensions: int, hidden: int) -> None:
        super().__init__()
        self.words = nn.Embedding(2**16, dimensions)
        nn.init.normal_(self.words.weight, std=0.02)
        self.mix = nn.Linear(5 * dimensions + ROLE_PLACE_COLUMNS, hidden)
        self.decide = nn.Linear(hidden, len(SENTENCE_ROLES))

    def forward(self, items: Sequence[RoleItem]) -> torch.Tensor:
        """The logits of all the items' sentences, (sentences, roles)."""
        own = pooled_words(self.words.weight, [item.bags for item in items], dropout=0.3 * self.training).tanh()
        starts = np.cumsum([0, *(len(item.places) for item in items)])
        neighbours = [
            np.where(e.neighbours < 0, -1, e.neighbours + start) for e, start in zip(items, starts, strict=False)
        ]
        around = torch.cat([own, torch.zeros_like(own[:1])])[self._joined(neighbours)].flatten(1)
        features = torch.cat([own, nn.functional.dropout(around, 0.3, self.training)], dim=1)
        return self.decide(self.mix(torch.cat([features, self._joined([e.places for e in items])], dim=1)).relu())

    def loss(self, items: Sequence[RoleItem]) -> torch.Tensor:
        """How unlikely it is that a sentence has any of the roles that its label allows."""
        chances = self(items).float().log_softmax(dim=1)
        allowed, weights = self._joined([e.allowed for e in items]), self._joined([e.weights for e in items])
        return -(chances.masked_fill(~allowed, -1e9).logsumexp(dim=1) * weights).sum() / (10 * len(items))

    def chances(self, paper: Paper) -> np.ndarray:
        return role_chances({name: each.float().cpu().numpy() for name, each in self.state_dict().items()}, paper)

    def _joined(self, arrays: Sequence[np.ndarray]) -> torch.Tensor:
        return torch.from_numpy(np.concatenate(arrays)).to(self.mix.weight.device)
