"""The ranker in torch, for training. `inference.py` computes the same in NumPy."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn
from torch_geometric.data import Batch, Data
from torch_geometric.nn import GATv2Conv
from torch_geometric.utils import softmax

from toolkit.plugins.kit import WordBags, pooled_words

from .discourse import DISCOURSE_COUNT
from .features import FEATURE_COUNT
from .graph import ECHO_KINDS, EDGE_KINDS
from .inference import HEADS
from .inputs import Inputs

_WORD_WIDTH = 12


class Ranker(nn.Module):
    """The network that scores sentences. Without `graph`, the attention layers are left out."""

    def __init__(self, dimensions: int, hidden: int, layers: int, views: int, *, graph: bool, features: int) -> None:
        super().__init__()
        self.meaning = nn.Sequential(nn.Linear(dimensions, hidden, bias=False), nn.Dropout(0.2)) if dimensions else None
        columns, kinds = FEATURE_COUNT + 2, len(EDGE_KINDS)  # two more columns mark section and paper nodes
        if features > 1:
            columns, kinds = columns + DISCOURSE_COUNT, kinds + len(ECHO_KINDS)
            self.words, self.wording = nn.Embedding(2**15, _WORD_WIDTH), nn.Linear(_WORD_WIDTH, hidden, bias=False)
            nn.init.normal_(self.words.weight, std=0.02)
        self.place = nn.Linear(columns, hidden)
        self.norms = nn.ModuleList(nn.LayerNorm(hidden) for _ in range(layers * graph))
        self.attention = nn.ModuleList(
            GATv2Conv(hidden, hidden // HEADS, HEADS, edge_dim=kinds + 1, add_self_loops=False)
            for _ in range(layers * graph)
        )
        self.mixers = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(hidden), nn.Linear(hidden, 2 * hidden), nn.GELU(), nn.Linear(2 * hidden, hidden))
            for _ in range(layers)
        )
        self.score = nn.Linear(hidden, views)

    def forward(self, data: Data, bags: Sequence[WordBags] = ()) -> torch.Tensor:
        states = self.place(data.x)  # (nodes, hidden)
        if self.meaning:
            states = states + self.meaning(data.embedding.float())
        if bags:
            words = pooled_words(self.words.weight, bags, dropout=0.5 * self.training).tanh()
            states = states.index_add(0, data.is_sentence.nonzero()[:, 0], self.wording(words))
        for layer, mixer in enumerate(self.mixers):
            if self.attention:
                states = states + self.attention[layer](self.norms[layer](states), data.edge_index, data.edge_attr)
            states = states + mixer(states)
        return self.score(states)[data.is_sentence].float()  # (sentences, views)

    def loss(self, items: Sequence[tuple[Inputs, np.ndarray]]) -> torch.Tensor:
        """Cross-entropy between the target and the scores, each a distribution over a paper's sentences."""
        batch = Batch.from_data_list([as_data(inputs) for inputs, _ in items]).to(self.score.weight.device)
        targets = torch.from_numpy(np.concatenate([target for _, target in items])).to(batch.x)
        chances = softmax(
            self(batch, [inputs.bags for inputs, _ in items if inputs.bags]), batch.batch[batch.is_sentence]
        )
        return -(targets * chances.clamp(min=1e-12).log()).sum() / len(items)


def as_data(inputs: Inputs) -> Data:
    return Data(**{name: torch.from_numpy(array) for name, array in vars(inputs).items() if name != "bags"})
