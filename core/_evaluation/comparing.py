"""Run and score several systems on the same papers."""

import json
import logging
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._base.batching import progress
from .._base.cache import cache_key
from .._base.errors import ConfigError, Failure, InputError
from .._base.files import atomic_text
from .._data.example import Example
from .._data.summary import Summary
from .._models.runtime import Runtime
from .._pipeline.datasets import Data, place_of
from .._pipeline.pipeline import Pipeline
from .._pipeline.ray import Ray
from .._plugin.interfaces import Dataset, Metric
from .._plugin.registry import Registry, name_of
from .._plugin.trainable import Trainable
from .._text.overlap import Overlap
from .plans import Plan, give_options, swept
from .predictions import Predictions, summaries_of
from .scoring import PathLike, Task
from .system import System

if TYPE_CHECKING:
    from .results import Results

log = logging.getLogger("toolkit")

ORACLE = "oracle"


def compare(
    pipelines: Sequence[str | Pipeline] = (),
    *,
    dataset: str | Dataset = "table",
    data: Data,
    output: PathLike,
    predictions: Mapping[str, Predictions] | None = None,
    checkpoints: Sequence[PathLike] = (),
    metrics: Sequence[str | Metric] | None = None,
    views: Sequence[str] | None = None,
    perspectives: int = 0,
    limit: int | None = None,
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
    cache: bool = True,
    registry: Registry | PathLike | None = None,
    runtime: Runtime | None = None,
    engine: Ray | None = None,
    sweep: Mapping[str, Sequence[Any]] | None = None,
    columns: Sequence[str] | None = None,
) -> "Results":
    """Write the report, the tables and the predictions to `output`, and return what `results.json` holds.

    The pipeline "oracle" is the extractive upper bound, and "NAME=PIPELINE" gives a pipeline another name. Each of
    `checkpoints` runs in the system that it was trained in, under its folder's name. In `options`, "NAME:STAGE.KEY" is
    for one system, and "STAGE.KEY" for all that have the stage. `sweep` has such keys too, and makes a system of each
    of their values. `columns` are the scores to show and test. A paper that a pipeline fails on counts as empty.
    """
    from .report import write_report
    from .results import Results, gather_results

    if isinstance(pipelines, str) or isinstance(checkpoints, str):
        raise TypeError("pipelines and checkpoints must be lists, not one string")
    registry, runtime, predictions = Registry.of(registry, dataset), runtime or Runtime(), predictions or {}
    entries: list[Any] = [*pipelines, *(Plan.of(each, registry) for each in checkpoints)]
    entries = [Plan.named(each, registry) if isinstance(each, str) and each != ORACLE else each for each in entries]
    _check_names([*map(_name, entries), *predictions])
    shared = give_options([each for each in entries if isinstance(each, Plan)], options or {})
    entries = swept(entries, sweep or {})
    _check_names([*map(_name, entries), *predictions])
    extra = [metric for each in entries if isinstance(each, Plan) for metric in each.recipe.metrics]
    if perspectives:
        extra += registry.used_for("perspective_metrics")
    chosen = metrics or [*registry.plugin_class("dataset", name_of(dataset)).metrics, *extra]
    task = Task(
        dataset,
        data,
        metrics=chosen,
        views=views,
        limit=limit,
        options=shared,
        registry=registry,
        runtime=runtime,
        cache=cache,
    )

    # All that can be refused is checked before the first pipeline runs.
    folder = Path(output)
    _check_inputs_are_kept(folder, list(map(_name, entries)), [data, *predictions.values()])
    places = {name: place_of(each, name) for name, each in predictions.items()}
    outside = {name: task.line_up(places[name], summaries_of(each)) for name, each in predictions.items()}
    shared_arguments: dict[str, Any] = {"registry": registry, "runtime": runtime, "cache": cache, "engine": engine}
    queue = {_name(each): each.load(**shared_arguments) if isinstance(each, Plan) else each for each in entries}
    del entries
    for pipeline in queue.values():
        if isinstance(pipeline, Pipeline):
            pipeline.summarize([], views=task.views, perspectives=perspectives)
    brought = [
        System(name=name, kind="predictions", summaries=rows, scores=task.score(places[name], rows))
        for name, rows in outside.items()
    ]
    systems = []
    for name in list(queue):
        log.info("Running %s on %d papers.", name, len(task.examples))
        systems.append(_run(name, queue.pop(name), task, perspectives))  # popping it frees its models
        with atomic_text(folder / "predictions" / f"{name}.jsonl") as file:
            file.writelines(json.dumps(each.to_dict()) + "\n" for each in systems[-1].summaries)
    systems += brought
    results = Results(gather_results(task, systems, seed, columns))
    write_report(folder, results, task.examples, systems)
    return results


def _name(entry: Plan | Pipeline | str) -> str:
    return entry if isinstance(entry, str) else entry.name


def _check_inputs_are_kept(folder: Path, names: Sequence[str], inputs: Sequence[object]) -> None:
    written = [*(folder / "predictions" / f"{name}.jsonl" for name in names), *folder.glob("results.*")]
    for path in (each for each in inputs if isinstance(each, str | os.PathLike) and os.path.exists(each)):
        if any(each.exists() and each.samefile(path) for each in written):
            raise InputError(f"{path}: is an input, and would be overwritten. Name another folder with --output.")


def _check_names(names: Sequence[str]) -> None:
    if not names:
        raise ConfigError("there is nothing to compare. Name a --pipeline, a --checkpoint or --predictions.")
    for name in names:
        if [each.lower() for each in names].count(name.lower()) > 1:
            raise ConfigError(f"two systems are named '{name}'. Give each a name of its own.")


def _run(name: str, pipeline: Pipeline | str, task: Task, perspectives: int) -> System:
    if isinstance(pipeline, str):
        best = [_oracle(example, task.views) for example in progress(task.examples, name)]
        return System(name=name, kind="upper bound", summaries=best, scores=task.score(name, best))
    if not re.fullmatch(r"\w[\w.+ -]*", name):
        raise ConfigError(f"the pipeline name '{name}' cannot name a file. Use letters, digits, dots and hyphens.")
    summaries, failures = [], []
    papers = (example.paper for example in progress(task.examples, name))
    varied = "summary" if "summary" in task.views else task.views[0]  # the view that they are scored against
    results = pipeline.summarize(papers, views=task.views, perspectives=perspectives, varied=varied)
    for example, result in zip(task.examples, results, strict=True):
        if isinstance(result, Failure):
            failures.append(replace(result, source=name))
            log.error("%s", failures[-1])
            blank = dict.fromkeys(task.views, "")
            result = Summary(paper_id=example.paper.paper_id, summaries=blank, warnings=(result.message,))
        summaries.append(result)
    stages = {"extractor": pipeline.extractor, "generator": pipeline.generator}
    settings: dict[str, Any] = {
        stage: {"name": p.name, **p.options.model_dump(mode="json")} for stage, p in stages.items()
    }
    settings["refiners"] = [{"name": each.name, **each.options.model_dump(mode="json")} for each in pipeline.refiners]
    return System(
        name=name,
        kind="pipeline",
        summaries=summaries,
        scores=task.score(name, summaries),
        failures=failures,
        notes=_seen_in_training(pipeline, task),
        settings=settings,
        signature=pipeline.signature(),
        recipe=_recipe(pipeline, settings),
    )


def _seen_in_training(pipeline: Pipeline, task: Task) -> list[str]:
    trained = [
        each for each in pipeline._plugins(task.views) if isinstance(each, Trainable) and each.options.checkpoint
    ]
    count = sum(any(each.checkpoint.has_seen(example.paper) for each in trained) for example in task.examples)
    return [f"scored on papers that it was trained on, which flatters it: {count} papers"] if count else []


def _recipe(pipeline: Pipeline, settings: Mapping[str, Any]) -> tuple[str, str] | None:
    for stage, plugin in (("generator", pipeline.generator), ("extractor", pipeline.extractor)):
        if isinstance(plugin, Trainable) and plugin.options.checkpoint:
            record = plugin.checkpoint.record
            # Each run has its own folder, and in it a copy of its extractor, whose weights the record names.
            used = {**settings, **{each: {**settings[each], "checkpoint": None} for each in (stage, "extractor")}}
            return record["pipeline"], cache_key({**record, "seed": None, "result": None}, used)
    return None


def _oracle(example: Example, views: Sequence[str]) -> Summary:
    """It sees the references, which is why it is not a pipeline."""
    sentences = [sentence.text for sentence in example.paper.sentences]
    texts = dict.fromkeys(views, "")
    for view in views:
        if sentences and (references := example.references.get(view)):
            texts[view] = " ".join(sentences[index] for index in Overlap(sentences, references).greedy())
    return Summary(paper_id=example.paper.paper_id, title=example.paper.title, summaries=texts)
