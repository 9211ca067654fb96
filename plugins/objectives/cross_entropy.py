"""The usual loss: how unlikely the reference's tokens are."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from toolkit.core import Objective, TargetModel, TrainingPair

if TYPE_CHECKING:
    import torch


class CrossEntropy(Objective):
    def loss(self, model: TargetModel, pairs: Sequence[TrainingPair]) -> "torch.Tensor":
        return model.score(pairs).cross_entropy().mean()
