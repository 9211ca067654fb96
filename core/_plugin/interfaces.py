"""The kinds of plugin. Calls take a batch and return one result for each item, in order.

An extractor, generator or refiner may return a `Failure` for one paper. The rest of the batch goes on.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from .._base.errors import Failure
from .._data.example import Example
from .._data.extract import Extract
from .._data.paper import Paper
from .._data.source import Source
from .._data.summary import CitedWork, Draft
from .plugin import Options, Plugin

if TYPE_CHECKING:
    import torch


@dataclass(frozen=True, kw_only=True)
class Request:
    """What is asked of a stage. Later releases may add fields, with defaults.

    `candidates` is how many texts for each view the refiners can use. `training` is true when the extracts are
    for training a generator. `focus` names what a perspective stresses, such as "the results"; the extracts' scores
    favour it already.
    """

    views: tuple[str, ...]
    candidates: int = 1
    training: bool = False
    focus: str | None = None


class Extractor(Plugin, ABC):
    """Scores the sentences of a paper."""

    @abstractmethod
    def extract(self, papers: Sequence[Paper], request: Request) -> Sequence[Extract | Failure]:
        """Score every sentence for each of `request.views`. A paper may lack an abstract, a title or a body."""


class Generator(Plugin, ABC):
    """Writes the text of each view from an extract. With `may_be_silent`, an empty text is a result, not a failure.

    Among a pipeline's generators, one that `goes_first` has the first pick of the paper's sentences.
    """

    may_be_silent: ClassVar[bool] = False
    goes_first: ClassVar[bool] = False

    @property
    def views(self) -> Sequence[str] | None:
        """The views that it can write, or None for any."""
        return None

    @property
    def needs_scores(self) -> Sequence[str]:
        """Views that its extracts must have scores for, beside the requested ones."""
        return ()

    @property
    def mending(self) -> Mapping[str, Mapping[str, Any]]:
        """Refiners, by name and with their options, that a pipeline runs on its text before the pipeline's own."""
        return {}

    @property
    def papers_at_once(self) -> int:
        """The most papers that a pipeline hands it in one call."""
        return 8

    @abstractmethod
    def generate(self, extracts: Sequence[Extract], request: Request) -> Sequence[Draft | Failure]:
        """Write at least one candidate for each of `request.views`."""


class Refiner(Plugin, ABC):
    """A step around the generator that checks, mends or annotates its text."""

    @property
    def candidates(self) -> int:
        """How many candidates it would like from the generator."""
        return 1

    def prepare(self, extracts: Sequence[Extract], request: Request) -> Sequence[Extract | Failure]:
        """Change what the generator is given."""
        return extracts

    def focus(self, number: int) -> str | None:
        """For the refiner that steers perspectives: what the one after `number` others stresses."""
        return None

    @abstractmethod
    def refine(self, drafts: Sequence[Draft], request: Request) -> Sequence[Draft | Failure]:
        """Reorder, change or annotate candidates. The first one left becomes the summary."""


@dataclass(frozen=True, kw_only=True)
class TrainingPair:
    """The text that a generator reads for a view, and the text that it should write.

    To save memory, `example.paper` keeps its text only if an objective names "paper" in its `fields`.
    `source_tokens` cuts the source shorter than the generator would.
    """

    example: Example
    view: str
    source: str
    target: str
    source_tokens: int | None = None


@dataclass(frozen=True, kw_only=True)
class TokenScores:
    """`log_probs` and `mask` are (pairs, tokens). `logits` and `hidden` add a third axis, when asked for."""

    log_probs: "torch.Tensor"
    mask: "torch.Tensor"
    logits: "torch.Tensor | None" = None
    hidden: "torch.Tensor | None" = None

    def cross_entropy(self) -> "torch.Tensor":
        """The mean loss of each target's tokens, (pairs,)."""
        return -(self.log_probs * self.mask).sum(dim=1) / self.mask.sum(dim=1).clamp(min=1)


class TargetModel(Protocol):
    """All that an objective sees of a generator."""

    def score(self, pairs: Sequence[TrainingPair], *, logits: bool = False, hidden: bool = False) -> TokenScores:
        """How likely each target is, given its source and view. Gradients flow."""

    def sample(self, pairs: Sequence[TrainingPair], count: int) -> list[list[str]]:
        """`count` sampled texts for each pair's source and view."""


class ObjectiveOptions(Options):
    weight: float = 1.0


class Objective(Plugin, ABC):
    """One term of a generator's loss. `fields` names the fields of `Example` that it needs."""

    Options: ClassVar[type[Options]] = ObjectiveOptions
    fields: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def loss(self, model: TargetModel, pairs: Sequence[TrainingPair]) -> "torch.Tensor":
        """The mean over the pairs, before `weight` is applied."""

    def statistics(self) -> Mapping[str, float]:
        """Numbers about the last call of `loss`, for the training history. They are not part of the loss."""
        return {}


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """What a system wrote for an example, by view."""

    example: Example
    summaries: Mapping[str, str]
    perspectives: tuple[str, ...] = ()
    prior_work: tuple[CitedWork, ...] | None = None


@dataclass(frozen=True)
class Measures:
    """One example's named values. Leave out a value that does not apply. A name without a weight has weight 1.

    Equal `notes` are counted over the examples and reported once.
    """

    values: Mapping[str, float]
    weights: Mapping[str, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


class Metric(Plugin, ABC):
    """Measures summaries. `headline` names the values that tables show; by default they show all.

    `reversed` names those of its values for which `higher_is_better` is the other way round.
    """

    higher_is_better: ClassVar[bool] = True
    needs_references: ClassVar[bool] = True
    headline: ClassVar[tuple[str, ...]] = ()
    reversed: ClassVar[tuple[str, ...]] = ()

    def rises_with_quality(self, name: str) -> bool:
        return self.higher_is_better != (name in self.reversed)

    @abstractmethod
    def score(self, predictions: Sequence[Prediction], request: Request) -> Sequence[Measures]:
        """Measure each prediction by itself: the result must not depend on the others in the batch."""


class Reader(Plugin, ABC):
    """Reads papers in one format. `suffixes` are the endings, such as ".txt", of a folder's files in it."""

    suffixes: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def match(self, source: Source) -> float:
        """From 0 (not this format) to 1 (certainly). The reader with the highest value gets the file."""

    @abstractmethod
    def read(self, source: Source) -> Iterator[Paper | Failure]:
        """Yield a `Failure` for one bad record, and raise `InputError` when the file cannot be read further.

        Leave `paper_id` to `Paper.build` if the format has none: the paper is then named after its file.
        """

    def splits(self, source: Source) -> bool:
        """Whether it reads each of `source.records()` by itself, so that an engine's workers may share them out."""
        return False

    def companions(self, files: Sequence[Path]) -> Iterable[Path]:
        """Which of a folder's files are parts of another file's paper, and not to be read by themselves."""
        return ()


class Dataset(Plugin, ABC):
    """Reads examples. `metrics` are the ones that score it when none is named."""

    metrics: ClassVar[tuple[str, ...]] = ("rouge",)

    @abstractmethod
    def examples(self, path: Path) -> Iterator[Example]:
        """Raise `InputError` for a bad record: a data set with a hole in it gives scores that mislead."""


@dataclass(frozen=True, kw_only=True)
class BuildRequest:
    """What is asked of a builder. `splits` is a JSON file that lists the paper ids of each split."""

    source: Path
    output: Path
    splits: Path | None = None


@dataclass(frozen=True, kw_only=True)
class BuildReport:
    """Examples written by split, papers dropped by reason, and records that could not be read."""

    written: Mapping[str, int]
    dropped: Mapping[str, int] = field(default_factory=dict)
    failures: tuple[Failure, ...] = ()


class Builder(Plugin, ABC):
    @abstractmethod
    def build(self, request: BuildRequest) -> BuildReport:
        """Turn a raw corpus into files of examples."""


KINDS: dict[str, type[Plugin]] = {
    "extractor": Extractor,
    "generator": Generator,
    "refiner": Refiner,
    "objective": Objective,
    "metric": Metric,
    "reader": Reader,
    "dataset": Dataset,
    "builder": Builder,
}
