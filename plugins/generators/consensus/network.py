"""Predict how often a reviewer will use each word and word pair."""

import torch
from torch import nn

from .phrases import FEATURE_COUNT

LEVELS = 8  # the chance of at least 1, 2, ... uses
_BUCKETS = 2**16
_WIDTH = 8
_FORGET = 0.15


class Forecaster(nn.Module):
    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.identity = nn.Embedding(_BUCKETS, _WIDTH)
        nn.init.zeros_(self.identity.weight)
        self.alone = nn.Sequential(nn.Linear(FEATURE_COUNT + _WIDTH, hidden), nn.GELU())
        self.paired = nn.Sequential(nn.Linear(3 * hidden, hidden), nn.GELU())
        self.sentence = nn.Sequential(nn.Linear(2 * hidden, hidden), nn.GELU(), nn.Linear(hidden, hidden))
        self.out = nn.Sequential(nn.Linear(2 * hidden, hidden), nn.GELU(), nn.Linear(hidden, LEVELS))
        nn.init.constant_(self.out.get_parameter("2.bias"), -4)  # most phrases go unused

    def forward(
        self, features: torch.Tensor, hashes: torch.Tensor, members: torch.Tensor, uses: torch.Tensor
    ) -> torch.Tensor:
        """Logits, (phrases, LEVELS). A phrase is judged by itself, by its words, and by the sentences that hold it."""
        identity = self.identity(hashes % _BUCKETS)
        if self.training:  # else it learns the rare phrases of the training papers by heart
            identity = identity * (torch.rand_like(identity[:, :1]) > _FORGET)
        states = self.alone(torch.cat([features.float(), identity], dim=1))
        states = states + self.paired(torch.cat([states, states[members.long()].flatten(1)], dim=1))
        holds = states.new_zeros(int(uses[:, 0].max()) + 1, len(states))  # (sentences, phrases)
        holds[uses[:, 0], uses[:, 1]] = 1
        sentences = holds @ states / holds.sum(dim=1, keepdim=True).clamp(min=1)
        sentences = self.sentence(torch.cat([sentences, sentences - sentences.mean(dim=0)], dim=1))
        around = holds.T @ sentences / holds.sum(dim=0)[:, None]
        return self.out(torch.cat([states, around], dim=1)).float()
