"""Run and score several systems on the same papers."""

import json
import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from .._base.batching import progress
from .._base.cache import cache_key
from .._base.errors import ConfigError, Failure
from .._base.files import atomic_text
from .._data.example import Example
from .._data.summary import Summary
from .._models.checkpoint import Checkpoint
from .._models.runtime import Runtime
from .._pipeline.pipeline import Pipeline
from .._pipeline.ray import Ray
from .._plugin.registry import Registry, resolve_recipe
from .._plugin.trainable import Trainable
from .._text.overlap import Overlap
from .predictions import read_predictions
from .scoring import PathLike, Task
from .system import System

log = logging.getLogger("toolkit")

ORACLE = "oracle"


@dataclass
class _Plan:
    """How to load a pipeline."""

    pipeline: str
    stages: dict[str, Any] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> "_Plan":
        record = checkpoint.record
        plan = cls(record["pipeline"], {record["stage"]: record["plugin"]})
        plan.options[f"{record['stage']}.checkpoint"] = str(checkpoint.folder)
        if record["extractor"]:
            plan.stages["extractor"] = record["extractor"]["name"]
        return plan


def compare(
    pipelines: Sequence[str | Pipeline] = (),
    *,
    dataset: str,
    data: PathLike,
    output: PathLike,
    predictions: Mapping[str, PathLike] | None = None,
    checkpoints: Sequence[PathLike] = (),
    metrics: Sequence[str] | None = None,
    views: Sequence[str] | None = None,
    perspectives: int = 0,
    limit: int | None = None,
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
    cache: bool = True,
    registry: Registry | None = None,
    runtime: Runtime | None = None,
    engine: Ray | None = None,
) -> dict[str, Any]:
    """Write the report, the tables and the predictions to `output`, and return what `results.json` holds.

    The pipeline "oracle" is the extractive upper bound. Each of `checkpoints` runs in the pipeline that it was trained
    in, under its folder's name. In `options`, "NAME:STAGE.KEY" is for one system, and "STAGE.KEY" for all that have the
    stage. A paper that a pipeline fails on counts as an empty summary.
    """
    from .report import write_report
    from .results import gather_results

    if isinstance(pipelines, str) or isinstance(checkpoints, str):
        raise TypeError("pipelines and checkpoints must be lists, not one string")
    registry, runtime, predictions = registry or Registry(), runtime or Runtime(), predictions or {}
    trained = [(Path(each).resolve().name, Checkpoint.open(str(each))) for each in checkpoints]
    names = [each if isinstance(each, str) else each.name for each in pipelines]
    by_name = dict(zip(names, pipelines, strict=True))
    _check_names([*names, *(name for name, _ in trained), *predictions])
    plans = {name: _Plan(name) for name, each in by_name.items() if isinstance(each, str) and name != ORACLE}
    plans |= {name: _Plan.of(checkpoint) for name, checkpoint in trained}
    recipes = {name: resolve_recipe(registry, plan.pipeline, **plan.stages) for name, plan in plans.items()}
    shared = {}
    for key, value in (options or {}).items():
        target, _, option = key.rpartition(":")
        stage = option.partition(".")[0]
        if target and target not in recipes:
            raise ConfigError(f"'{key}': '{target}' is not among the pipelines that are compared.")
        takers = [
            n for n, r in recipes.items() if stage in ("extractor", "generator", r.extractor, r.generator, *r.refiners)
        ]
        for name in [target] if target else takers:
            plans[name].options[option] = value
        if not (target or takers):
            shared[key] = value
    extra = [metric for recipe in recipes.values() for metric in recipe.metrics]
    if perspectives:
        extra += registry.used_for("perspective_metrics")
    chosen = metrics or [*registry.plugin_class("dataset", dataset).metrics, *extra]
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
    outside = {name: task.line_up(str(path), read_predictions(Path(path))) for name, path in predictions.items()}
    load = partial(Pipeline.load, registry=registry, runtime=runtime, cache=cache, engine=engine)
    queue = by_name | {name: load(p.pipeline, **p.stages, options=p.options) for name, p in plans.items()}
    for pipeline in queue.values():
        if isinstance(pipeline, Pipeline):
            pipeline.summarize([], views=task.views, perspectives=perspectives)
    brought = [
        System(name=name, kind="predictions", summaries=rows, scores=task.score(str(predictions[name]), rows))
        for name, rows in outside.items()
    ]
    systems = []
    for name in list(queue):
        log.info("Running %s on %d papers.", name, len(task.examples))
        systems.append(_run(name, queue.pop(name), task, perspectives))  # popping it frees its models
        with atomic_text(folder / "predictions" / f"{name}.jsonl") as file:
            file.writelines(json.dumps(each.to_dict()) + "\n" for each in systems[-1].summaries)
    systems += brought
    results = gather_results(task, systems, seed)
    write_report(folder, results, task.examples, systems)
    return results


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
    results = pipeline.summarize(papers, views=task.views, perspectives=perspectives)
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
        settings=settings,
        signature=pipeline.signature(),
        recipe=_recipe(pipeline, settings),
    )


def _recipe(pipeline: Pipeline, settings: Mapping[str, Any]) -> tuple[str, str] | None:
    for stage, plugin in (("generator", pipeline.generator), ("extractor", pipeline.extractor)):
        if isinstance(plugin, Trainable) and plugin.options.checkpoint:
            record = plugin.checkpoint.record
            used = {**settings, stage: {**settings[stage], "checkpoint": None}}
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
