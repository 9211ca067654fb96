"""Set up a training run: check the recipe and the data, run the loop, and write the checkpoint."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from ... import __version__
from .._base.cache import cache_key
from .._base.errors import ConfigError, InputError, unknown
from .._base.files import atomic_path, atomic_text
from .._models.checkpoint import PAPERS_FILE, Checkpoint, write_checkpoint
from .._models.runtime import Runtime
from .._pipeline.calling import load_plugin
from .._pipeline.datasets import Data
from .._pipeline.stages import Stages, Writer
from .._plugin.assembly import Assembly
from .._plugin.interfaces import Dataset, Extractor, Generator, Objective
from .._plugin.plugin import parse_options
from .._plugin.registry import Recipe, Registry, merge, name_of, resolve_recipe, split_settings, stage_options
from .._plugin.trainable import Trainable, TrainingRequest, applied_objectives
from .._plugin.trained_system import EXTRACTOR_FOLDER, system_record
from .._text.cleaning import CLEANING_VERSION
from .card import write_card
from .judge import Judge
from .loop import TrainOptions, run_loop
from .processes import Processes
from .resuming import STATE_FILE, Unfinished
from .trackers import LOGS, tracking
from .training_data import TrainingData

PathLike = str | os.PathLike[str]


def train(
    pipeline: str = "default",
    *,
    dataset: str | Dataset = "table",
    data: Data | Sequence[Data],
    output: PathLike,
    validation: Data | Sequence[Data] = (),
    extractor: str | Extractor | None = None,
    generator: str | Generator | None = None,
    objectives: Sequence[str | Objective] | None = None,
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
    registry: Registry | PathLike | None = None,
    runtime: Runtime | None = None,
) -> Checkpoint:
    """Train one stage of a pipeline from its backbone, and write the weights that validate best.

    `data` is one or more files, or rows or examples in memory. Without `validation`, a share of it is held out. The
    same call resumes a run that was interrupted. Started by `accelerate launch` or `torchrun`, the processes share
    each batch.
    """
    processes = Processes(runtime or Runtime())
    with _claimed(Path(output)) if processes.is_main else contextlib.nullcontext():
        _train(
            pipeline,
            flags={"extractor": name_of(extractor), "generator": name_of(generator)},
            dataset=name_of(dataset),
            data=(_parts(data), _parts(validation)),
            folder=Path(output),
            objectives=None if objectives is None else list(map(name_of, objectives)),
            options=options,
            seed=seed,
            registry=Registry.of(registry, dataset, extractor, generator, *(objectives or ())),
            processes=processes,
        )
    return Checkpoint.open(str(output))


@contextlib.contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    import filelock

    folder = folder.resolve()
    lock = filelock.FileLock(Path(tempfile.gettempdir(), f"toolkit-{cache_key(str(folder))}.lock"), timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"{folder}: another run is training into it. Name a new folder.") from None
    try:
        yield
    finally:
        lock.release()


def _train(
    pipeline: str,
    *,
    flags: Mapping[str, str | None],
    dataset: str,
    data: tuple[Sequence[Data], Sequence[Data]],
    folder: Path,
    objectives: Sequence[str] | None,
    options: Mapping[str, Any] | None,
    seed: int,
    registry: Registry,
    processes: Processes,
) -> None:
    runtime = processes.runtime
    recipe = resolve_recipe(registry, pipeline, **flags, objectives=objectives)
    names = {"extractor": recipe.extractor, "generator": recipe.generator}
    settings = split_settings(options, ["train", "dataset", *names, *names.values(), *recipe.objectives])
    unfinished = Unfinished(folder / STATE_FILE)
    settings = merge(unfinished.earlier_defaults(), settings)
    config: TrainOptions = parse_options(TrainOptions, stage_options("train", "", recipe.options, settings), "train")
    assembly = Assembly(registry, recipe, settings, runtime, {"pipeline": pipeline, **flags})
    trainable = [kind for kind, name in names.items() if issubclass(registry.plugin_class(kind, name), Trainable)]
    stage = config.stage or (trainable or ["generator"])[-1]
    if stage not in trainable:
        raise ConfigError(f"the {stage} '{names[stage]}' has nothing to train. Name a pipeline with a model in it.")
    if unfinished.is_from_earlier_release:
        settings[stage] = {**registry.plugin_class(stage, names[stage]).formerly, **settings.get(stage, {})}
    plugin: Trainable = assembly.create(stage, names[stage], checkpoint=None)
    source_extractor = assembly.trained("extractor", recipe.extractor) if stage == "generator" else None
    demanded = set(recipe.objectives) - set(Recipe().objectives)
    takes_objectives = stage == "generator" and plugin.takes_objectives
    if not takes_objectives and (stage == "generator" or objectives):
        _refuse(plugin, demanded)
    terms = tuple(assembly.create("objective", name) for name in recipe.objectives) if takes_objectives else ()
    taken = folder.exists() and (not folder.is_dir() or any(each.name != LOGS for each in folder.iterdir()))
    if taken and not (folder / STATE_FILE).is_file():
        raise InputError(f"{folder}: already exists and is not an unfinished run. Name a new folder.")

    source = registry.create("dataset", dataset, settings.get("dataset"), runtime=runtime)
    examples = TrainingData(source, *data, limit=config.limit, holdout=config.holdout)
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
    earlier = Checkpoint.open(config.start_from) if config.start_from else None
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
        "started_from": earlier and earlier.digest,
        "cleaning_version": CLEANING_VERSION,
        "toolkit_version": __version__,
    }
    for each in filter(None, (source_extractor, *terms)):
        load_plugin(each)
    processes.wait()  # all have checked the folder before one writes to it
    state, trackers = unfinished.state(record), config.log_to if processes.is_main else ()
    with applied_objectives(terms) as applied, tracking(trackers, folder, record["train"]) as track:

        def after_step(row: Mapping[str, float]) -> None:
            if processes.is_main and terms:
                _refuse(plugin, demanded - applied)
                record["objectives"] = {name: each for name, each in record["objectives"].items() if name in applied}
            track(row)

        outcome = run_loop(
            plugin,
            request,
            examples,
            config,
            folder,
            state=state,
            processes=processes,
            judge=judge,
            after_step=after_step,
        )
    record |= {"system": system_record(registry, recipe, settings), "result": outcome.summary}
    if processes.is_main:
        _keep_extractor(source_extractor, folder)
        with atomic_text(folder / PAPERS_FILE) as file:
            print(*sorted({*examples.marks, *(earlier.marks if earlier else ())}), sep="\n", file=file)
        write_card(folder, record, outcome.history)
        write_checkpoint(folder, record, outcome.weights)
        (folder / STATE_FILE).unlink()
    processes.wait()


def _refuse(plugin: Trainable, objectives: Collection[str]) -> None:
    if objectives:
        raise ConfigError(
            f"'{plugin.name}' has a loss of its own, and does not apply the objective '{min(objectives)}'."
        )


def _keep_extractor(extractor: Any, folder: Path) -> None:
    """A copy of the user's own weights, so that the checkpoint can be passed on alone."""
    if (location := extractor and getattr(extractor.options, "checkpoint", None)) and not location.startswith(
        "shipped:"
    ):
        for name in ("checkpoint.json", "weights.safetensors", PAPERS_FILE):
            if (extractor.checkpoint.folder / name).is_file():
                with atomic_path(folder / EXTRACTOR_FOLDER / name) as path:
                    shutil.copyfile(extractor.checkpoint.folder / name, path)


def _parts(data: Any) -> list[Data]:
    """Several files, or else one file or one collection of rows."""
    is_files = isinstance(data, list | tuple) and all(isinstance(each, str | os.PathLike) for each in data)
    return list(data) if is_files else [data]


def _describe(extractor: Any) -> dict[str, Any]:
    weights = extractor.checkpoint.digest if getattr(extractor.options, "checkpoint", None) else None
    options = extractor.options.model_dump(mode="json", exclude={"checkpoint"})
    return {"name": extractor.name, "options": options, "weights": weights}
