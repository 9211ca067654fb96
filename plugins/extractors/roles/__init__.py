"""Sentence roles as an extractor: a view is a role, and a sentence's score is its chance of having that role."""

import random
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pydantic import Field

from toolkit.core import Example, Extract, Extractor, Paper, Request, Trainable, TrainableOptions, TrainingRequest
from toolkit.plugins.kit import SENTENCE_ROLES, SentenceRoles

from .labels import role_item

if TYPE_CHECKING:
    import torch

_ROLES_OF_VIEW = {"context": ("background", "earlier-work"), **{role: (role,) for role in SENTENCE_ROLES}}
_OWN_WORK = ("aim", "result", "conclusion")


class Roles(Extractor, Trainable):
    """Scores sentences by their roles. `context` takes the background, and any other view the paper's own work."""

    uses_device = False

    class Options(TrainableOptions):
        dimensions: int = Field(24, gt=0, description="of a word's vector")
        hidden: int = Field(96, gt=0)

    options: Options
    learned = ("dimensions", "hidden")

    def load(self) -> None:
        self._model = SentenceRoles(str(self.checkpoint.folder))

    def extract(self, papers: Sequence[Paper], request: Request) -> list[Extract]:
        columns = {v: [SENTENCE_ROLES.index(role) for role in _ROLES_OF_VIEW.get(v, _OWN_WORK)] for v in request.views}
        extracts = []
        for paper in papers:
            chances = self._model.chances(paper)
            extracts.append(
                Extract(paper, {view: chances[:, own].sum(axis=1).tolist() for view, own in columns.items()})
            )
        return extracts

    def start_training(self, request: TrainingRequest) -> "torch.nn.Module":
        from .network import Network

        self._network = self._model = Network(self.options.dimensions, self.options.hidden)  # type: ignore[assignment]
        return self._network

    def training_items(self, examples: Sequence[Example], request: TrainingRequest) -> list[Any]:
        items = (role_item(each, random.Random(f"{request.seed}:{each.paper.paper_id}")) for each in examples)
        return [item for item in items if item]

    def losses(self, items: Sequence[Any], request: TrainingRequest) -> "dict[str, torch.Tensor]":
        return {"roles": self._network.loss(items)}
