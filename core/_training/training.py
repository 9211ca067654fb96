"""Set up a training run: check the recipe and the data, run the loop, and write the checkpoint."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from ... import __version__
from .._base.errors import ConfigError, InputError, unknown
from .._models.checkpoint import Checkpoint, write_checkpoint
from .._models.runtime import Runtime
from .._pipeline.calling import load_plugin
from .._pipeline.stages import Stages, Writer
from .._plugin.assembly import Assembly
from .._plugin.plugin import parse_options
from .._plugin.registry import Registry, merge, resolve_recipe, split_settings, stage_options
from .._plugin.trainable import Trainable, TrainingRequest
from .._text.cleaning import CLEANING_VERSION
from .card import write_card
from .judge import Judge
from .loop import TrainOptions, run_loop
from .processes import Processes
from .resuming import STATE_FILE, Unfinished
from .training_data import TrainingData

PathLike = str | os.PathLike[str]


def train(
    pipeline: str = "default",
    *,
    dataset: str,
    data: PathLike | Sequence[PathLike],
    output: PathLike,
    validation: PathLike | Sequence[PathLike] = (),
    extractor: str | None = None,
    generator: str | None = None,
    objectives: Sequence[str] | None = None,
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
    registry: Registry | PathLike | None = None,
    runtime: Runtime | None = None,
) -> Checkpoint:
    """Train one stage of a pipeline from its backbone, and write the weights that validate best.

    Without `validation`, a share of `data` is held out. The same call resumes a run that was interrupted.
    Started by `accelerate launch` or `torchrun`, the processes share each batch.
    """
    registry = registry if isinstance(registry, Registry) else Registry(registry)
    processes = Processes(runtime or Runtime())
    runtime = processes.runtime
    recipe = resolve_recipe(registry, pipeline, extractor=extractor, generator=generator, objectives=objectives)
    names = {"extractor": recipe.extractor, "generator": recipe.generator}
    settings = split_settings(options, ["train", "dataset", *names, *names.values(), *recipe.objectives])
    folder = Path(output)
    unfinished = Unfinished(folder / STATE_FILE)
    settings = merge(unfinished.earlier_defaults(), settings)
    config: TrainOptions = parse_options(TrainOptions, stage_options("train", "", recipe.options, settings), "train")
    flags = {"pipeline": pipeline, "extractor": extractor, "generator": generator}
    assembly = Assembly(registry, recipe, settings, runtime, flags)
    trainable = [kind for kind, name in names.items() if issubclass(registry.plugin_class(kind, name), Trainable)]
    stage = config.stage or (trainable or ["generator"])[-1]
    if stage not in trainable:
        raise ConfigError(f"the {stage} '{names[stage]}' has nothing to train. Name a pipeline with a model in it.")
    if unfinished.is_from_earlier_release:
        settings[stage] = {**registry.plugin_class(stage, names[stage]).formerly, **settings.get(stage, {})}
    plugin: Trainable = assembly.create(stage, names[stage], checkpoint=None)
    source_extractor = assembly.trained("extractor", recipe.extractor) if stage == "generator" else None
    terms = tuple(assembly.create("objective", name) for name in recipe.objectives) if source_extractor else ()
    if folder.exists() and not (folder / STATE_FILE).is_file() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: already exists and is not an unfinished run. Name a new folder.")

    source = registry.create("dataset", dataset, settings.get("dataset"), runtime=runtime)
    examples = TrainingData(source, _paths(data), _paths(validation), limit=config.limit, holdout=config.holdout)
    for term in terms:
        for field in set(term.fields) - examples.fields:
            raise InputError(f"the objective '{term.name}' needs '{field}', which no example in the data has.")
    for view in set(config.views) - set(examples.views):
        raise ConfigError(f"train.views: {unknown('view', view, examples.views)}")
    views = tuple(dict.fromkeys(config.views)) or examples.views
    request = TrainingRequest(views=views, seed=seed, extractor=source_extractor, objectives=terms)
    judge = None
    if config.select != "loss":
        metric = registry.create("metric", config.metric, runtime=runtime)
        generating: Any = plugin if source_extractor else assembly.create("generator", recipe.generator)
        stages = Stages(source_extractor or cast(Any, plugin), Writer.of(generating))
        for each in (metric, *stages.writer.refiners, *([] if source_extractor else [generating])):
            load_plugin(each)
        judge = Judge(stages, metric, config.select, examples.held_out(config.validation_items), views)
    record = {
        "plugin": plugin.name,
        "stage": stage,
        "options": plugin.options.model_dump(mode="json", exclude={"checkpoint"}),
        "views": list(views),
        "pipeline": pipeline,
        "extractor": source_extractor and _describe(source_extractor),
        "objectives": {term.name: term.options.model_dump(mode="json") for term in terms},
        "train": config.model_dump(mode="json"),
        "seed": seed,
        "data": {"dataset": dataset, **examples.description},
        "started_from": config.start_from and Checkpoint.open(config.start_from).digest,
        "cleaning_version": CLEANING_VERSION,
        "toolkit_version": __version__,
    }
    for each in filter(None, (source_extractor, *terms)):
        load_plugin(each)
    processes.wait()  # all have checked the folder before one writes to it
    outcome = run_loop(
        plugin, request, examples, config, folder, state=unfinished.state(record), processes=processes, judge=judge
    )
    record["result"] = outcome.summary
    if processes.is_main:
        write_card(folder, record, outcome.history)
        write_checkpoint(folder, record, outcome.weights)
        (folder / STATE_FILE).unlink()
    processes.wait()
    return Checkpoint.open(str(folder))


def _paths(value: PathLike | Sequence[PathLike]) -> list[Path]:
    return [Path(each) for each in ([value] if isinstance(value, str | os.PathLike) else value)]


def _describe(extractor: Any) -> dict[str, Any]:
    weights = extractor.checkpoint.digest if getattr(extractor.options, "checkpoint", None) else None
    options = extractor.options.model_dump(mode="json", exclude={"checkpoint"})
    return {"name": extractor.name, "options": options, "weights": weights}
