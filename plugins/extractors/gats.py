"""GATS (Akkasi): a graph-attention network ranks the few sentences of each discourse facet that are closest to a guide.

The guide is the references in training, and else the abstract. The graph, features and loss are our own choices.
"""

import math
from collections.abc import Sequence

import numpy as np
import torch
from pydantic import Field
from torch import nn
from torch_geometric.data import Batch, Data
from torch_geometric.nn import GATConv

from toolkit.core import (
    ROLES,
    Example,
    Extract,
    Extractor,
    Paper,
    Request,
    Trainable,
    TrainingRequest,
)
from toolkit.plugins.kit import EncoderOptions, SentenceEncoder, load_whole, training_references

_HEADS = 4
_ALIKE = 0.5  # the cosine from which sentences of different facets are linked


class Network(nn.Module):
    def __init__(self, dimensions: int, hidden: int) -> None:
        super().__init__()
        self.embed = nn.Linear(dimensions + len(ROLES) + 2, hidden)
        self.layers = nn.ModuleList(GATConv(hidden, hidden // _HEADS, _HEADS) for _ in range(2))
        self.score = nn.Linear(hidden, 1)

    def forward(self, data: Data) -> torch.Tensor:
        states = self.embed(data.x)
        for layer in self.layers:
            states = states + nn.functional.elu(layer(states, data.edge_index))
        return self.score(states)[:, 0].float()


class Gats(Extractor, Trainable):
    class Options(EncoderOptions):
        hidden: int = Field(64, gt=0, multiple_of=_HEADS)
        per_facet: int = Field(3, gt=0, description="sentences that enter the graph for each role of section")

    options: Options
    learned = ("model", "max_tokens", "hidden", "per_facet")

    def fingerprint(self) -> str:
        return super().fingerprint() + self.runtime.model_stamp(self.options.model, option="extractor.model")

    def load(self) -> None:
        self._build()
        load_whole(self._network, self.checkpoint)

    def _build(self) -> None:
        self._encoder = SentenceEncoder(self.runtime, self.options)
        self._network = Network(self._encoder.encode(["a"]).shape[1], self.options.hidden)

    def _graph(self, paper: Paper, references: Sequence[str], *, store: bool) -> Data:
        """`y` is each node's mean cosine to the guide, scaled to run from 0 to 1 within the paper."""
        vectors = self._encoder.encode([each.text for each in paper.sentences], store=store)
        start = len(paper.abstract_sentences) % len(paper.sentences)  # with no body, the abstract has to serve
        guide = self._encoder.encode(references, store=store) if references else vectors[: start or None]
        closeness = vectors @ guide.mean(axis=0)
        roles = np.array([ROLES.index(each.role if each.role in ROLES else "other") for each in paper.sentences])
        ranking = start + np.argsort(-closeness[start:], kind="stable")
        nodes = np.sort(np.concatenate([ranking[roles[ranking] == r][: self.options.per_facet] for r in set(roles)]))
        linked = (roles[nodes] == roles[nodes, None]) | (vectors[nodes] @ vectors[nodes].T > _ALIKE)
        columns = [
            vectors[nodes],
            np.eye(len(ROLES))[roles[nodes]],
            nodes / len(roles),
            vectors[nodes] @ vectors.mean(0),
        ]
        target = closeness[nodes] - closeness[nodes].min()
        return Data(
            x=torch.tensor(np.column_stack(columns), dtype=torch.float32),
            edge_index=torch.tensor(np.argwhere(linked).T),
            y=torch.tensor(target / max(target.max(), 1e-6)),
            sentences=torch.tensor(nodes),
        )

    def extract(self, papers: Sequence[Paper], request: Request) -> list[Extract]:
        extracts = []
        for paper in papers:
            data = self._graph(paper, (), store=request.training or self.options.store_embeddings)
            with torch.inference_mode():
                ranks = self._network(data.to(self._network.score.weight.device))
            known = dict(zip(data.sentences.tolist(), ranks.tolist(), strict=True))
            scores = [known.get(each.index, -math.inf) for each in paper.sentences]
            extracts.append(Extract(paper, dict.fromkeys(request.views, scores)))
        return extracts

    def start_training(self, request: TrainingRequest) -> nn.Module:
        self._build()
        return self._network

    def training_items(self, examples: Sequence[Example], request: TrainingRequest) -> list[Data]:
        items = []
        for example in examples:
            views = ["summary"] if "summary" in request.views else request.views
            references = [text for view in views for text in training_references(example, view)]
            if references and example.paper.sentences:
                items.append(self._graph(example.paper, references, store=True))
        return items

    def losses(self, items: Sequence[Data], request: TrainingRequest) -> dict[str, torch.Tensor]:
        batch = Batch.from_data_list(items).to(self._network.score.weight.device)
        return {"rank": nn.functional.mse_loss(self._network(batch), batch.y)}
