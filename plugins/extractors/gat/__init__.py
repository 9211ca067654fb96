"""A graph-attention network that scores every sentence of a paper for each view."""

import random
from collections.abc import Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import Field

from toolkit.core import (
    Checkpoint,
    Example,
    Extract,
    Extractor,
    InputError,
    ModelError,
    Paper,
    Request,
    Trainable,
    TrainingRequest,
)
from toolkit.plugins.kit import (
    AbstractOptions,
    EncoderOptions,
    SentenceEncoder,
    SentenceRoles,
    training_papers,
    training_references,
)

from .inference import HEADS, Weights, layer_count, log_chances
from .inputs import Inputs, inputs_of
from .shortlist import shortlisted
from .targets import by_roles, target, target_of_cut, with_filler

if TYPE_CHECKING:
    import torch

    from .network import Ranker


_WITH_FILLER = 0.05  # the share of training papers


class Gat(Extractor, Trainable):
    """The graph ranker. A view that it was not trained for gets the mean of the scores of those that it was."""

    class Options(EncoderOptions, AbstractOptions):
        model: str | None = Field(None, description="a sentence-transformers model; none compares by TF-IDF")  # type: ignore[assignment]
        features: int = Field(2, ge=1, le=2, description="2 adds sentence roles, word vectors and edges for echoes")
        roles: str = Field("shipped:roles", description="the model of sentence roles")
        hidden: int = Field(64, gt=0, multiple_of=HEADS)
        layers: int = Field(2, gt=0)
        graph: bool = True
        shortlist: int | None = Field(None, gt=0, description="with a model, embed and rank only so many sentences")

    options: Options
    learned = ("model", "max_tokens", "features", "roles", "hidden", "layers", "graph")
    formerly = MappingProxyType({"features": 1, "model": EncoderOptions.model_fields["model"].default})
    _in_training: "Ranker | None" = None

    @property
    def uses_device(self) -> bool:  # type: ignore[override]
        return bool(self.options.model)

    def fingerprint(self) -> str:
        options = self.options
        roles = Checkpoint.open(options.roles).digest if options.features > 1 else ""
        encoder = self.runtime.model_stamp(options.model, option="extractor.model") if options.model else ""
        return super().fingerprint() + roles + encoder

    def load(self) -> None:
        dimensions = self._prepare(self.checkpoint.record["views"])
        self._trained = weights = self.checkpoint.arrays()
        options = self.options
        width = np.shape(weights.get("meaning.0.weight", [[]]))[1]
        layers = (layer_count(weights, "mixers"), bool(layer_count(weights, "attention")))
        found = (len(weights.get("place.bias", ())), width, *layers, "words.weight" in weights)
        if found != (options.hidden, dimensions, options.layers, options.graph, options.features > 1):
            raise ModelError(f"'{options.checkpoint}' does not fit this encoder and these options.")

    def _prepare(self, views: Sequence[str]) -> int:
        """Load the other models, and return the encoder's dimensions."""
        self._views = list(views)
        self._roles = SentenceRoles(self.options.roles) if self.options.features > 1 else None
        self._encoder = SentenceEncoder(self.runtime, self.options) if self.options.model else None
        return self._encoder.encode(["a"]).shape[1] if self._encoder else 0

    def _weights(self) -> Weights:
        if self._in_training is None:
            return self._trained
        return {name: tensor.float().cpu().numpy() for name, tensor in self._in_training.state_dict().items()}

    def _inputs(self, paper: Paper, *, store: bool) -> Inputs:
        texts = [paper.title, *(sentence.text for sentence in paper.sentences)]
        return inputs_of(paper, self._encoder.encode(texts, store=store) if self._encoder else None, self._roles)

    def extract(self, papers: Sequence[Paper], request: Request) -> list[Extract]:
        extracts, weights = [], self._weights()
        for paper in papers:  # one at a time, so that a paper's scores do not depend on its batch
            kept, shorter = shortlisted(paper, self.options.shortlist if self._encoder else None, weights, self._roles)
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
        self._in_training = Ranker(
            dimensions,
            options.hidden,
            options.layers,
            len(request.views),
            graph=options.graph,
            features=options.features,
        )
        return self._in_training

    def training_items(self, examples: Sequence[Example], request: TrainingRequest) -> list[Any]:
        items = []
        for example in examples:
            for paper, views in training_papers(example, self._views, self.options, request.seed):
                chance = random.Random(f"{request.seed}:{paper.paper_id}:{len(paper.sentences)}")
                if self._roles and chance.random() < _WITH_FILLER:
                    paper = with_filler(paper, chance)
                targets = np.zeros((len(paper.sentences), len(self._views)), np.float32)
                for view in views:
                    if references := training_references(example, view):
                        taught = target_of_cut if view in example.targets else target
                        targets[:, self._views.index(view)] = taught(paper, references)
                if not targets.any():
                    continue
                inputs = self._inputs(paper, store=True)
                if self._roles and example.targets.keys() & set(views):
                    for column, view in enumerate(self._views):
                        targets[:, column] = by_roles(view, targets[:, column], inputs.roles)
                items.append((inputs, targets))
        return items

    def losses(self, items: Sequence[Any], request: TrainingRequest) -> "dict[str, torch.Tensor]":
        assert self._in_training
        return {"ranking": self._in_training.loss(items)}
