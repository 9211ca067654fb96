"""Hayashi et al.'s informativeness: a summary should be hard to guess from what the other view is about.

With a the cross-entropy of the target given the paper, and b that given citing sentences, the term is

    -weight * exp(-a) * b

which makes their loss when it is added to `cross-entropy`. Both are means over a target's tokens: the probability of
a whole target, which their formula has, is zero in floating point.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from toolkit.core import Objective, ObjectiveOptions, TargetModel, TrainingPair

if TYPE_CHECKING:
    import torch


class Informativeness(Objective):
    """A pair whose view has no citing sentences adds nothing."""

    class Options(ObjectiveOptions):
        weight: float = Field(0.05, ge=0, description="the paper's lambda")
        cap: float | None = Field(None, gt=0, description="the most that b counts for; without it, there is no bound")
        source_tokens: int = Field(512, ge=8, description="of the citing sentences")
        citations: dict[str, Literal["inbound", "outbound"]] = Field(
            {"contribution": "outbound", "context": "inbound"}, description="by view"
        )

    options: Options
    fields = ("inbound", "outbound")
    _b: float | None = None

    def loss(self, model: TargetModel, pairs: Sequence[TrainingPair]) -> "torch.Tensor":
        a = model.score(pairs).cross_entropy()  # (pairs,)
        cited = {
            index: replace(pair, source=" ".join(sentences), source_tokens=self.options.source_tokens)
            for index, pair in enumerate(pairs)
            if (sentences := getattr(pair.example, self.options.citations.get(pair.view, ""), ()))
        }
        if not cited:
            self._b = None
            return a.sum() * 0
        b = model.score(list(cited.values())).cross_entropy()
        self._b = b.mean().item()
        capped = b if self.options.cap is None else b.clamp(max=self.options.cap)
        return -((-a[list(cited)]).exp() * capped).sum() / len(pairs)

    def statistics(self) -> dict[str, float]:
        return {} if self._b is None else {"b": self._b}
