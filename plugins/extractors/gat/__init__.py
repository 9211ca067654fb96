"""A graph-attention network that scores every sentence of a paper for each view."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import Field

from toolkit.core import Example, Extract, Extractor, InputError, ModelError, Paper, Request, Trainable, TrainingRequest

from ...kit._embedding import EncoderOptions, SentenceEncoder
from ...kit._supervision import AbstractOptions, training_papers, training_references
from .inference import HEADS, Weights, layer_count, log_chances
from .inputs import Inputs, inputs_of
from .shortlist import shortlisted
from .targets import target

if TYPE_CHECKING:
    import torch

    from .network import Ranker


class Gat(Extractor, Trainable):
    """A view that it was not trained for gets the mean of the scores of those that it was."""

    class Options(EncoderOptions, AbstractOptions):
        hidden: int = Field(64, gt=0, multiple_of=HEADS)
        layers: int = Field(2, gt=0)
        graph: bool = True
        shortlist: int | None = Field(None, gt=0, description="embed and rank only so many sentences, to save time")

    options: Options
    learned = ("model", "max_tokens", "hidden", "layers", "graph")
    _in_training: "Ranker | None" = None

    def fingerprint(self) -> str:
        return super().fingerprint() + self.runtime.model_stamp(self.options.model, option="extractor.model")

    def load(self) -> None:
        dimensions = self._prepare(self.checkpoint.record["views"])
        self._trained = weights = self.checkpoint.arrays()
        options = self.options
        shape = np.shape(weights.get("meaning.0.weight", ()))
        found = (shape, layer_count(weights, "mixers"), bool(layer_count(weights, "attention")))
        if found != ((options.hidden, dimensions), options.layers, options.graph):
            raise ModelError(f"'{options.checkpoint}' does not fit this encoder and these options.")

    def _prepare(self, views: Sequence[str]) -> int:
        """Load the encoder, and return its dimensions."""
        self._views = list(views)
        self._encoder = SentenceEncoder(self.runtime, self.options)
        return self._encoder.encode(["a"]).shape[1]

    def _weights(self) -> Weights:
        if self._in_training is None:
            return self._trained
        return {name: tensor.float().cpu().numpy() for name, tensor in self._in_training.state_dict().items()}

    def _inputs(self, paper: Paper, *, store: bool) -> Inputs:
        vectors = self._encoder.encode([paper.title, *(sentence.text for sentence in paper.sentences)], store=store)
        return inputs_of(paper, vectors[1:], vectors[0])

    def extract(self, papers: Sequence[Paper], request: Request) -> list[Extract]:
        extracts, weights = [], self._weights()
        for paper in papers:  # one at a time, so that a paper's scores do not depend on its batch
            kept, shorter = shortlisted(paper, self.options.shortlist, weights)
            scores = np.full((len(paper.sentences), len(self._views)), -np.inf)
            inputs = self._inputs(shorter, store=request.training or self.options.store_embeddings)
            scores[kept] = log_chances(weights, inputs)
            known = dict(zip(self._views, scores.T.tolist(), strict=True))
            other = scores.mean(axis=1).tolist()
            extracts.append(Extract(paper, {view: known.get(view, other) for view in request.views}))
        return extracts

    def start_training(self, request: TrainingRequest) -> "torch.nn.Module":
        from .network import Ranker

        if not request.views:
            raise InputError("the data has no references to rank sentences by. Check --dataset and --data.")
        options, dimensions = self.options, self._prepare(request.views)
        self._in_training = Ranker(dimensions, options.hidden, options.layers, len(request.views), graph=options.graph)
        return self._in_training

    def training_items(self, examples: Sequence[Example], request: TrainingRequest) -> list[Any]:
        items = []
        for example in examples:
            for paper, views in training_papers(example, self._views, self.options, request.seed):
                targets = np.zeros((len(paper.sentences), len(self._views)), np.float32)
                for view in views:
                    if references := training_references(example, view):
                        targets[:, self._views.index(view)] = target(paper, references)
                items += [(self._inputs(paper, store=True), targets)] if targets.any() else []
        return items

    def losses(self, items: Sequence[Any], request: TrainingRequest) -> "dict[str, torch.Tensor]":
        assert self._in_training
        return {"ranking": self._in_training.loss(items)}
