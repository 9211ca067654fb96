"""What an extractor or generator adds to be trained by `train`."""

import contextlib
import functools
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from .._base.cache import cache_key
from .._base.errors import ConfigError, ModelError, PluginError
from .._data.example import Example
from .._models.checkpoint import Checkpoint
from .._models.runtime import Runtime
from .interfaces import Extractor, Objective, TargetModel, TokenScores, TrainingPair
from .plugin import Options, Plugin, parse_options

if TYPE_CHECKING:
    import torch


@dataclass(frozen=True, kw_only=True)
class TrainingRequest:
    """`views` are those that the training data has references for. `extractor` is loaded, and None for an extractor."""

    views: tuple[str, ...]
    seed: int
    extractor: Extractor | None = None
    objectives: tuple[Objective, ...] = ()

    def objective_losses(self, model: TargetModel, pairs: Sequence[TrainingPair]) -> "dict[str, torch.Tensor]":
        """The weighted term of each objective. Objectives that score the same pairs share one forward pass."""
        shared = _SharedScores(model)
        losses = {}
        for objective in self.objectives:
            loss = objective.loss(shared, pairs)
            if getattr(loss, "ndim", None) != 0:
                raise PluginError(f"the objective '{objective.name}' must return a tensor that holds one number.")
            losses[objective.name] = getattr(objective.options, "weight", 1.0) * loss
        return losses


class _SharedScores:
    def __init__(self, model: TargetModel) -> None:
        self._model = model
        self._scores: dict[object, TokenScores] = {}

    def score(self, pairs: Sequence[TrainingPair], *, logits: bool = False, hidden: bool = False) -> TokenScores:
        key = (logits, hidden, *((pair.view, pair.source, pair.source_tokens, pair.target) for pair in pairs))
        if key not in self._scores:
            self._scores[key] = self._model.score(pairs, logits=logits, hidden=hidden)
        return self._scores[key]

    def sample(self, pairs: Sequence[TrainingPair], count: int) -> list[list[str]]:
        return self._model.sample(pairs, count)


@contextlib.contextmanager
def applied_objectives(objectives: Sequence[Objective]) -> Iterator[set[str]]:
    """The names of those whose loss is computed within the block, whoever calls it."""
    names: set[str] = set()

    def noting(objective: Objective, loss: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        names.add(objective.name)
        return loss(*arguments, **keywords)

    for each in objectives:
        vars(each)["loss"] = functools.partial(noting, each, each.loss)
    try:
        yield names
    finally:
        for each in objectives:
            del vars(each)["loss"]


class TrainableOptions(Options):
    checkpoint: str | None = None


class Trainable(Plugin, ABC):
    """A plugin with weights. Inherit from it beside `Extractor` or `Generator`.

    `learned` names the options that a checkpoint brings along. A value that the user sets still wins, except that
    `model` may only be swapped for a folder, since weights trained on one backbone are noise on another.
    `formerly` has the value that an option had in effect before it existed, for checkpoints from that time.
    `needs_checkpoint` is false if the backbone is of use without training, and `takes_objectives` if a generator has
    a loss of its own.
    """

    Options: ClassVar[type[Options]] = TrainableOptions
    learned: ClassVar[tuple[str, ...]] = ()
    formerly: ClassVar[Mapping[str, Any]] = {}
    needs_checkpoint: ClassVar[bool] = True
    takes_objectives: ClassVar[bool] = True

    def __init__(
        self, options: Mapping[str, Any] | None = None, *, runtime: Runtime | None = None, name: str | None = None
    ) -> None:
        super().__init__(options, runtime=runtime, name=name)
        self._checkpoint = Checkpoint.open(self.options.checkpoint) if self.options.checkpoint else None
        if self._checkpoint is None:
            return
        record, given = self._checkpoint.record, dict(options or {})
        if name and record.get("plugin") != name:
            raise ConfigError(f"'{self.options.checkpoint}' is a checkpoint of '{record.get('plugin')}', not '{name}'.")
        stored = {
            key: value for key, value in {**self.formerly, **record.get("options", {})}.items() if key in self.learned
        }
        if stored.get("model", "") is None and given.pop("model", None) not in (None, "none"):
            logging.getLogger("toolkit").warning(
                "%s: these weights need no model, so that option is ignored.", self.name
            )
        if "model" in stored and "model" in given and not Path(given["model"]).expanduser().is_dir():
            trained, asked = stored["model"].partition("@")[0], given.pop("model")
            if asked.partition("@")[0] != trained:
                raise ModelError(
                    f"{self.name}: the model '{asked}' is neither a folder nor '{trained}', which the checkpoint was "
                    f"trained on. Set model to a folder that holds '{trained}', or train on the other model."
                )
        self.options = parse_options(self.Options, {**stored, **given}, self.name)

    @property
    def checkpoint(self) -> Checkpoint:
        """The checkpoint that the option `checkpoint` names."""
        if self._checkpoint is None:
            raise ModelError(f"'{self.name}' has no trained weights. Train it, then set its option checkpoint.")
        return self._checkpoint

    def _settings(self) -> dict[str, Any]:
        return super()._settings() | ({"weights": self._checkpoint.digest} if self._checkpoint else {})

    def fingerprint(self) -> str:
        if not (self._checkpoint or self.needs_checkpoint):
            return super().fingerprint()
        return cache_key(super().fingerprint(), self.checkpoint.digest, self.checkpoint.record)

    @abstractmethod
    def start_training(self, request: TrainingRequest) -> "torch.nn.Module":
        """Build and keep an untrained model. The parameters that require gradients are trained and saved."""

    @abstractmethod
    def training_items(self, examples: Sequence[Example], request: TrainingRequest) -> Sequence[Any]:
        """Turn examples into items of any type. The trainer shuffles them into batches.

        It is called for a few examples at a time. With a large data set, the items must be fit to pickle.
        """

    @abstractmethod
    def losses(self, items: Sequence[Any], request: TrainingRequest) -> "Mapping[str, torch.Tensor]":
        """Named terms, each a mean over the items. Their sum is minimized."""

    def export(self, folder: Path, *, adapter: bool = False) -> None:
        """Write the trained model into an empty folder, as transformers loads it, or with `adapter` as PEFT does."""
        raise ConfigError(f"'{self.name}' is no model of transformers, and has no form to be exported in.")

    def item_length(self, item: Any) -> int:
        """Items of similar length share a forward pass, which saves padding."""
        return 0
