"""A sequence-to-sequence generator that learns one kind of target, and writes it for whatever view is asked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import Field

from toolkit.core import ConfigError, Draft, Example, Extract, Request, TrainingRequest

from ._seq2seq import Seq2Seq, Seq2SeqOptions

if TYPE_CHECKING:
    import torch


class OneTargetOptions(Seq2SeqOptions):
    """The options of `OneTarget`."""

    target: str = Field("summary", description="the view whose references it learns, or abstract")


class OneTarget(Seq2Seq):
    """A `Seq2Seq` that learns the one view `target`, with no prompt, and writes that for whatever view is asked."""

    Options: ClassVar[type[OneTargetOptions]] = OneTargetOptions
    options: OneTargetOptions
    learned: ClassVar[tuple[str, ...]] = (*Seq2Seq.learned, "target")

    @property
    def views(self) -> None:
        return None

    @property
    def needs_scores(self) -> Sequence[str]:
        return (*self.trained_views(), *self.options.apart)

    @property
    def mending(self) -> Mapping[str, Mapping[str, Any]]:
        """What is asked for the target holds for every view."""
        steps = self.options.steps()
        for name in steps.keys() - {"apart"}:
            if self.options.target in steps[name].get("views", ()):
                steps[name]["views"] = ("*",)
        return steps

    def trained_views(self) -> tuple[str, ...]:
        return (self.options.target,)

    def prompt(self, view: str, source: str) -> str:
        return source

    def generate(self, extracts: Sequence[Extract], request: Request) -> list[Draft]:
        drafts = super().generate(extracts, replace(request, views=self.trained_views()))
        return [replace(d, candidates=dict.fromkeys(request.views, d.candidates[self.options.target])) for d in drafts]

    def start_training(self, request: TrainingRequest) -> "torch.nn.Module":
        if self.options.target not in (*request.views, "abstract"):
            choices = ", ".join([*request.views, "abstract"])
            raise ConfigError(
                f"the data has no view '{self.options.target}'. Set generator.target to one of: {choices}."
            )
        return super().start_training(replace(request, views=self.trained_views()))

    def training_items(self, examples: Sequence[Example], request: TrainingRequest) -> list[Any]:
        if self.options.target not in request.views:
            abstracts = ((each, each.hidden_abstract or each.paper.abstract) for each in examples)
            examples = [
                replace(each, references={"abstract": (text,)}, from_abstract=("abstract",))
                for each, text in abstracts
                if text
            ]
        return super().training_items(examples, request)
