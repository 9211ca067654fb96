"""The entailment model of the guard and of `toolkit verify`, as a plugin that can be trained."""

import math
import random
from collections.abc import Sequence
from typing import TYPE_CHECKING

from toolkit.core import Example, Extract, Extractor, Paper, Request, Trainable, TrainingRequest
from toolkit.plugins.kit import ENTAILMENT_LABELS, Entailment, EntailmentOptions, TuningOptions, make_trainable

from ..._shared.wording.support import SupportIndex
from .lessons import Lesson, lessons

if TYPE_CHECKING:
    import torch


class Entailing(Extractor, Trainable):
    """The view's name is a claim. Its sources are scored by the chance that each alone entails it.

    It trains on any papers with abstracts, from which it makes true and false claims.
    """

    class Options(EntailmentOptions, TuningOptions):
        pass

    options: Options
    learned = ("model", "lora_rank")
    needs_checkpoint = False

    def fingerprint(self) -> str:
        return super().fingerprint() + self.runtime.model_stamp(self.options.model, option="extractor.model")

    def load(self) -> None:
        self._model = Entailment(self.runtime, self.options, self.checkpoint if self.options.checkpoint else None)

    def extract(self, papers: Sequence[Paper], request: Request) -> list[Extract]:
        indices = map(SupportIndex, papers)
        return [Extract(each.paper, {view: self._scores(each, view) for view in request.views}) for each in indices]

    def _scores(self, index: SupportIndex, claim: str) -> list[float]:
        sources = index.evidence(claim).sources
        scores = [-math.inf if sources else 0.0] * len(index.paper.sentences)
        for source, chances in zip(sources, self._model.chances([(each.text, claim) for each in sources]), strict=True):
            scores[source.index] = chances[0]
        return scores

    def start_training(self, request: TrainingRequest) -> "torch.nn.Module":
        self._model = Entailment(self.runtime, self.options, None, in_torch=True)
        make_trainable(self._model.network, self.options, self.runtime)
        return self._model.network

    def training_items(self, examples: Sequence[Example], request: TrainingRequest) -> list[Lesson]:
        return [
            lesson
            for example in examples
            for lesson in lessons(example, random.Random(f"{request.seed}:{example.paper.paper_id}"))
        ]

    def item_length(self, item: Lesson) -> int:
        return len(item.premise) + len(item.claim)

    def losses(self, items: Sequence[Lesson], request: TrainingRequest) -> "dict[str, torch.Tensor]":
        logs = self._model.logits([(item.premise, item.claim) for item in items]).log_softmax(dim=1)
        allowed = logs.new_tensor([[label in item.labels for label in ENTAILMENT_LABELS] for item in items])
        return {"cross-entropy": -(logs + allowed.log()).logsumexp(dim=1).mean()}
