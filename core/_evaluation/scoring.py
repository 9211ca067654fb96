"""Score summaries against a data set."""

import itertools
import json
import math
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from .._base.batching import batched, progress
from .._base.cache import cache_key
from .._base.errors import ConfigError, InputError, PluginError, ToolkitError, describe, unknown
from .._data.example import Example
from .._data.summary import Summary
from .._models.runtime import Runtime
from .._pipeline.calling import load_plugin
from .._pipeline.datasets import Data, load_examples, place_of
from .._plugin.interfaces import Dataset, Measures, Metric, Prediction, Request
from .._plugin.registry import Registry, name_of, split_settings, stage_options
from .predictions import Predictions, line_up, some, summaries_of

PathLike = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Scores:
    """`scores` are weighted means of `per_paper`, which is keyed by paper id. `notes` say what was counted apart."""

    scores: Mapping[str, float]
    signatures: Mapping[str, str]
    notes: tuple[str, ...]
    empty_summaries: int
    per_paper: Mapping[str, Measures]

    def to_frame(self) -> Any:
        """A pandas data frame with a row for each paper."""
        return data_frame([{"paper_id": key, **each.values} for key, each in self.per_paper.items()], "paper_id")

    def to_dict(self) -> dict[str, Any]:
        """What `toolkit score --format json` prints."""
        return {
            "papers": len(self.per_paper),
            "scores": dict(self.scores),
            "signatures": dict(self.signatures),
            "empty_summaries": self.empty_summaries,
            "notes": list(self.notes),
        }


def data_frame(rows: Sequence[Mapping[str, Any]], index: str) -> Any:
    try:
        import pandas
    except ImportError as error:
        raise ConfigError("a data frame needs pandas. Install it.") from error
    return pandas.DataFrame(rows).set_index(index)


class Task:
    """A data set's examples, read once, and the metrics and views that they are scored by."""

    def __init__(
        self,
        dataset: str | Dataset,
        data: Data,
        *,
        metrics: Sequence[str | Metric] | None,
        views: Sequence[str] | None,
        limit: int | None,
        options: Mapping[str, Any] | None,
        registry: Registry,
        runtime: Runtime,
        cache: bool = False,
    ) -> None:
        if isinstance(metrics, str) or isinstance(views, str):
            raise TypeError("metrics and views must be lists of names, not one string")
        registry, dataset = Registry.of(registry, dataset, *(metrics or ())), str(name_of(dataset))
        names = list(
            dict.fromkeys(
                registry.plugin_class("dataset", dataset).metrics if metrics is None else map(name_of, metrics)
            )
        )
        for name in names:
            registry.plugin_class("metric", name)
        settings = split_settings(options, ["dataset", *names])
        self.metrics: list[Metric] = [
            registry.create("metric", name, stage_options(name, name, settings), runtime=runtime) for name in names
        ]
        source = registry.create("dataset", dataset, settings.get("dataset"), runtime=runtime)
        self._rest = load_examples(source, data)
        data = place_of(data)
        self.examples: list[Example] = list(itertools.islice(self._rest, limit))
        ids = Counter(example.paper.paper_id for example in self.examples)
        if repeated := [paper_id for paper_id, count in ids.items() if count > 1]:
            raise InputError(f"{data}: paper ids are repeated: {some(repeated)}.")
        offered = dict.fromkeys(view for each in self.examples for view, texts in each.references.items() if any(texts))
        needed = any(metric.needs_references for metric in self.metrics)
        if needed and not offered:
            raise InputError(
                f"{data}: it has no references to score against. For MuP's test file, see `toolkit submit`."
            )
        for view in views or ():
            if needed and view not in offered:
                raise unknown("view", view, offered)
        self.views = tuple(dict.fromkeys(views or offered or ["summary"]))
        self._referenced = self.views if needed else ()
        digest = cache_key(sorted((each.paper.paper_id, each.references) for each in self.examples))[:12]
        origins = [f"references:{origin}" for origin in sorted({each.origin for each in self.examples} - {""})]
        self.signature = "|".join(
            [dataset, f"papers:{len(ids)}", f"views:{','.join(self.views)}", f"data:{digest}", *origins]
        )
        self.owners: dict[str, Metric] = {}  # of each score's name, filled by scoring
        self._spare: set[str] = set()
        self._loaded: set[str] = set()
        self._cache = runtime.cache("scores-1") if cache else None

    def line_up(self, name: str, summaries: Sequence[Summary]) -> list[Summary]:
        if {summary.paper_id for summary in summaries} - {example.paper.paper_id for example in self.examples}:
            self._spare.update(example.paper.paper_id for example in self._rest)
        return line_up(name, summaries, self.examples, self._spare)

    def score(self, name: str, summaries: Sequence[Summary]) -> Scores:
        """`summaries` are lined up with the examples. `name` is for messages."""
        predictions = [
            Prediction(
                example=example,
                summaries=summary.summaries,
                perspectives=summary.perspectives,
                prior_work=summary.prior_work,
            )
            for example, summary in zip(self.examples, summaries, strict=True)
        ]
        values: list[dict[str, float]] = [{} for _ in predictions]
        weights: list[dict[str, float]] = [{} for _ in predictions]
        notes: Counter[str] = Counter()
        for example in self.examples:
            for view in self._referenced:
                if not any(text.strip() for text in example.references.get(view, ())):
                    notes[f"no reference for the view '{view}', so not scored on it"] += 1
        for metric in self.metrics:
            batches = progress(list(batched(predictions, 32)), f"Batches scored by {metric.name}")
            for index, measures in enumerate(each for batch in batches for each in self._measure(name, metric, batch)):
                for key in measures.values:
                    if self.owners.setdefault(key, metric) is not metric:
                        raise PluginError(
                            f"the metrics '{self.owners[key].name}' and '{metric.name}' both give '{key}'."
                        )
                values[index].update(measures.values)
                weights[index].update(measures.weights)
                notes.update(f"{metric.name}: {note}" for note in measures.notes)
        empty = sum(not summary.summaries.get(view, "?").strip() for summary in summaries for view in self.views)
        per_paper = {s.paper_id: Measures(v, w) for s, v, w in zip(summaries, values, weights, strict=True)}
        lines = [f"{note}: {count} papers" for note, count in notes.items()]
        if empty:
            lines.append(f"empty summaries, which stay in the means with the lowest score: {empty}")
        return Scores(
            scores=weighted_means(per_paper.values()),
            signatures={"dataset": self.signature, **{metric.name: metric.signature() for metric in self.metrics}},
            notes=tuple(lines),
            empty_summaries=empty,
            per_paper=per_paper,
        )

    def _measure(self, name: str, metric: Metric, batch: list[Prediction]) -> list[Measures]:
        key = ""
        if self._cache:
            items = [(each.example.to_dict(), each.summaries, each.perspectives, each.prior_work) for each in batch]
            key = cache_key(metric.fingerprint(), metric.signature(), self.views, items)
            if stored := self._cache.get([key]):
                return [Measures(row["values"], row["weights"], tuple(row["notes"])) for row in json.loads(stored[key])]
        if metric.name not in self._loaded:
            load_plugin(metric)
            self._loaded.add(metric.name)
        try:
            results = measure(metric, batch, Request(views=self.views))
        except InputError as error:
            raise InputError(f"{name}: {error}") from error
        if self._cache:
            self._cache.put({key: json.dumps([asdict(each) for each in results]).encode()})
        return results


def measure(metric: Metric, batch: list[Prediction], request: Request) -> list[Measures]:
    """The metric's results, checked."""
    try:
        results = list(metric.score(batch, request))
        if len(results) != len(batch) or not all(isinstance(each, Measures) for each in results):
            raise PluginError(f"the metric '{metric.name}' must return one Measures for each prediction.")
        return [Measures(_floats(each.values), _floats(each.weights), each.notes) for each in results]
    except ToolkitError:
        raise
    except Exception as error:
        raise PluginError(f"the metric '{metric.name}' failed: {describe(error)}") from error


def _floats(values: Mapping[str, float]) -> dict[str, float]:
    if not all(map(math.isfinite, values.values())):
        raise ValueError("it gave a value that is not finite; leave out a value that does not apply")
    return {name: float(value) for name, value in values.items()}


def weighted_means(rows: Iterable[Measures]) -> dict[str, float]:
    columns: dict[str, list[tuple[float, float]]] = {}
    for row in rows:
        for name, value in row.values.items():
            columns.setdefault(name, []).append((value, row.weights.get(name, 1.0)))
    return {
        name: math.fsum(value * weight for value, weight in column) / total
        for name, column in columns.items()
        if (total := math.fsum(weight for _, weight in column))
    }


def score(
    predictions: Predictions,
    *,
    dataset: str | Dataset = "table",
    data: Data,
    metrics: Sequence[str | Metric] | None = None,
    views: Sequence[str] | None = None,
    limit: int | None = None,
    options: Mapping[str, Any] | None = None,
    registry: Registry | PathLike | None = None,
    runtime: Runtime | None = None,
) -> Scores:
    """Score a predictions file, its rows, or a pipeline's results. `data` is a file, or rows or examples in memory.

    A missing, repeated or unknown paper raises `InputError`.
    """
    name, summaries = place_of(predictions, "predictions"), summaries_of(predictions)
    task = Task(
        dataset,
        data,
        metrics=metrics or None,
        views=views,
        limit=limit,
        options=options,
        registry=Registry.of(registry),
        runtime=runtime or Runtime(),
    )
    return task.score(name, task.line_up(name, summaries))
