"""A graph-attention network that scores every sentence of a paper for each view."""

from collections.abc import Sequence

import numpy as np
import torch
from pydantic import Field
from torch import nn
from torch_geometric.data import Batch, Data
from torch_geometric.nn import GATv2Conv
from torch_geometric.utils import softmax

from toolkit.core import (
    Example,
    Extract,
    Extractor,
    InputError,
    ModelError,
    Overlap,
    Paper,
    Request,
    Trainable,
    TrainableOptions,
    TrainingRequest,
)

from .._shared.encoder import Backend, SentenceEncoder
from .._shared.paper_graph import EDGE_KINDS, paper_graph
from .._shared.sentence_features import FEATURE_COUNT, sentence_features
from .._shared.supervision import AbstractOptions, training_papers, training_references

_HEADS = 4


class Ranker(nn.Module):
    """Without `graph`, the attention layers are left out and each sentence is scored by itself."""

    def __init__(self, dimensions: int, hidden: int, layers: int, views: int, *, graph: bool) -> None:
        super().__init__()
        self.meaning = nn.Sequential(nn.Linear(dimensions, hidden, bias=False), nn.Dropout(0.2))
        self.place = nn.Linear(FEATURE_COUNT + 2, hidden)  # two more columns mark section and paper nodes
        self.norms = nn.ModuleList(nn.LayerNorm(hidden) for _ in range(layers * graph))
        self.attention = nn.ModuleList(
            GATv2Conv(hidden, hidden // _HEADS, _HEADS, edge_dim=len(EDGE_KINDS) + 1, add_self_loops=False)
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


class Gat(Extractor, Trainable):
    """A view that it was not trained for gets the mean of the scores of those that it was."""

    class Options(TrainableOptions, AbstractOptions):
        model: str = Field(
            "sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
            description="any sentence-transformers model",
        )
        max_tokens: int = Field(64, gt=8, description="of a sentence, for its embedding")
        hidden: int = Field(64, gt=0, multiple_of=_HEADS)
        layers: int = Field(2, gt=0)
        graph: bool = True
        backend: Backend = "auto"
        store_embeddings: bool = Field(False, description="keep them on disk; training always does")

    options: Options
    learned = ("model", "max_tokens", "hidden", "layers", "graph")

    def fingerprint(self) -> str:
        return super().fingerprint() + self.runtime.model_stamp(self.options.model, option="extractor.model")

    def load(self) -> None:
        self._build(self.checkpoint.record["views"])
        try:
            self._ranker.load_state_dict(self.checkpoint.tensors())
        except RuntimeError as error:
            raise ModelError(f"'{self.options.checkpoint}' does not fit this encoder and these options.") from error
        self._ranker.eval()  # it stays on the CPU: one paper's graph is too small to gain from a GPU

    def _build(self, views: Sequence[str]) -> None:
        options = self.options
        self._views = list(views)
        self._encoder = SentenceEncoder(
            self.runtime,
            options.model,
            option="extractor.model",
            max_tokens=options.max_tokens,
            backend=options.backend,
        )
        dimensions = self._encoder.encode(["a"]).shape[1]
        self._ranker = Ranker(dimensions, options.hidden, options.layers, len(views), graph=options.graph)

    def _data(self, paper: Paper, *, store: bool) -> Data:
        vectors = self._encoder.encode([paper.title, *(sentence.text for sentence in paper.sentences)], store=store)
        embeddings = vectors[1:]
        features = sentence_features(paper, embeddings, vectors[0] * bool(paper.title))
        bounds = np.cumsum([len(part.sentences) for part in paper.parts])[:-1]

        def with_groups(rows: np.ndarray) -> np.ndarray:
            """A section starts as the mean of its sentences, and the paper as the mean of all."""
            groups = [*np.split(rows, bounds), rows]
            return np.vstack([rows, *(group.sum(axis=0) / max(len(group), 1) for group in groups)])

        level = np.repeat([0, 1, 2], [len(paper.sentences), len(paper.parts), 1])
        edges = np.array(list(paper_graph(paper, embeddings).edges(keys=True, data="weight")))
        kinds = np.eye(len(EDGE_KINDS))[edges[:, 2].astype(int)]
        return Data(
            x=torch.tensor(np.hstack([with_groups(features), np.eye(3)[level, 1:]]), dtype=torch.float32),
            embedding=torch.tensor(with_groups(embeddings), dtype=torch.float16),
            edge_index=torch.tensor(edges[:, :2].T, dtype=torch.long),
            edge_attr=torch.tensor(np.hstack([kinds, edges[:, 3:]]), dtype=torch.float32),
            is_sentence=torch.tensor(level == 0),
        )

    def extract(self, papers: Sequence[Paper], request: Request) -> list[Extract]:
        extracts = []
        for paper in papers:  # one at a time, so that a paper's scores do not depend on its batch
            with torch.inference_mode():
                data = self._data(paper, store=request.training or self.options.store_embeddings)
                scores = self._ranker(data.to(self._ranker.score.weight.device)).log_softmax(dim=0)
            known = dict(zip(self._views, scores.T.tolist(), strict=True))
            other = scores.mean(dim=1).tolist()
            extracts.append(Extract(paper, {view: known.get(view, other) for view in request.views}))
        return extracts

    def start_training(self, request: TrainingRequest) -> nn.Module:
        if not request.views:
            raise InputError("the data has no references to rank sentences by. Check --dataset and --data.")
        self._build(request.views)
        return self._ranker

    def training_items(self, examples: Sequence[Example], request: TrainingRequest) -> list[Data]:
        items = []
        for example in examples:
            for paper, views in training_papers(example, self._views, self.options, request.seed):
                data = self._data(paper, store=True)
                data.y = torch.zeros(len(paper.sentences), len(self._views))
                for view in views:
                    if references := training_references(example, view):
                        data.y[:, self._views.index(view)] = torch.from_numpy(_target(paper, references))
                items += [data] if data.y.any() else []
        return items

    def losses(self, items: Sequence[Data], request: TrainingRequest) -> dict[str, torch.Tensor]:
        """Cross-entropy between the target and the scores, each a distribution over a paper's sentences."""
        batch = Batch.from_data_list(items).to(next(self._ranker.parameters()).device)
        chances = softmax(self._ranker(batch), batch.batch[batch.is_sentence])
        return {"ranking": -(batch.y * chances.clamp(min=1e-12).log()).sum() / len(items)}


def _target(paper: Paper, references: Sequence[str]) -> np.ndarray:
    """A distribution over the sentences: mostly by ROUGE gained per word, and a quarter by the greedy oracle's picks.

    A sentence of the body earns less for what the abstract says too. Without that, and with the oracle alone, the
    ranker favours long restatements of the abstract and loses a point of ROUGE.
    """
    texts = [sentence.text for sentence in paper.sentences]
    overlap, abstract = Overlap(texts, references), range(len(paper.abstract_sentences))
    gain = overlap.gains()
    gain[len(abstract) :] = (0.4 * gain + 0.6 * overlap.gains(abstract))[len(abstract) :]
    per_word = 100 * gain / np.array([len(text.split()) + 8 for text in texts])
    worth = np.exp((per_word - per_word.max()) / 0.15)
    picks = np.zeros(len(texts))
    for reference in range(len(references)):
        picks[overlap.greedy(reference)] += 1
    return 0.75 * worth / worth.sum() + 0.25 * picks / max(picks.sum(), 1)
