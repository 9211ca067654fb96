"""The ranker in torch, for training. `inference.py` computes the same in NumPy."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn
from torch_geometric.data import Batch, Data
from torch_geometric.nn import GATv2Conv
from torch_geometric.utils import softmax

from .features import FEATURE_COUNT
from .graph import EDGE_KINDS
from .inference import HEADS
from .inputs import Inputs


class Ranker(nn.Module):
    """Without `graph`, the attention layers are left out and each sentence is scored by itself."""

    def __init__(self, dimensions: int, hidden: int, layers: int, views: int, *, graph: bool) -> None:
        super().__init__()
        self.meaning = nn.Sequential(nn.Linear(dimensions, hidden, bias=False), nn.Dropout(0.2))
        self.place = nn.Linear(FEATURE_COUNT + 2, hidden)  # two more columns mark section and paper nodes
        self.norms = nn.ModuleList(nn.LayerNorm(hidden) for _ in range(layers * graph))
        self.attention = nn.ModuleList(
            GATv2Conv(hidden, hidden // HEADS, HEADS, edge_dim=len(EDGE_KINDS) + 1, add_self_loops=False)
            for _ in range(layers * graph)
        )
        self.mixers = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(hidden), nn.Linear(hidden, 2 * hidden), nn.GELU(), nn.Linear(2 * hidden, hidden))
            for _ in range(layers)
        )
        self.score = nn.Linear(hidden, views)

    def forward(self, data: Data) -> torch.Tensor:
        states = self.meaning(data.embedding.float()) + self.place(data.x)  # (nodes, hidden)
        for layer, mixer in enumerate(self.mixers):
            if self.attention:
                states = states + self.attention[layer](self.norms[layer](states), data.edge_index, data.edge_attr)
            states = states + mixer(states)
        return self.score(states)[data.is_sentence].float()  # (sentences, views)

    def loss(self, items: Sequence[tuple[Inputs, np.ndarray]]) -> torch.Tensor:
        """Cross-entropy between the target and the scores, each a distribution over a paper's sentences."""
        batch = Batch.from_data_list([as_data(inputs) for inputs, _ in items]).to(self.score.weight.device)
        targets = torch.from_numpy(np.concatenate([target for _, target in items])).to(batch.x)
        chances = softmax(self(batch), batch.batch[batch.is_sentence])
        return -(targets * chances.clamp(min=1e-12).log()).sum() / len(items)


def as_data(inputs: Inputs) -> Data:
    return Data(**{name: torch.from_numpy(array) for name, array in vars(inputs).items()})
