"""Set up a training run: check the recipe and the data, run the loop, and write the checkpoint."""

import itertools
import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .. import __version__
from ._cache import cache_key
from ._card import write_card
from ._checkpoint import Checkpoint, write_checkpoint
from ._cleaning import CLEANING_VERSION
from ._datasets import load_examples
from ._errors import ConfigError, InputError
from ._example import Example
from ._loop import STATE_FILE, TrainOptions, run_loop
from ._pipeline import load_plugin
from ._plugin import parse_options
from ._registry import Registry, resolve_recipe, split_settings, stage_options
from ._runtime import Runtime
from ._trainable import Trainable, TrainingRequest

log = logging.getLogger("toolkit")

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
    """Train one stage of a pipeline from its backbone, and write the weights with the best validation loss.

    Without `validation`, a share of `data` is held out. The same call resumes a run that was interrupted.
    """
    registry = registry if isinstance(registry, Registry) else Registry(registry)
    runtime = runtime or Runtime()
    recipe = resolve_recipe(registry, pipeline, extractor=extractor, generator=generator, objectives=objectives)
    names = {"extractor": recipe.extractor, "generator": recipe.generator}
    settings = split_settings(options, ["train", "dataset", *names, *names.values(), *recipe.objectives])
    config: TrainOptions = parse_options(TrainOptions, stage_options("train", "", recipe.options, settings), "train")

    def create(kind: str, name: str, **fixed: Any) -> Any:
        values = stage_options(kind, name, recipe.options, settings)
        return registry.create(kind, name, {**values, **fixed}, runtime=runtime)

    trainable = [kind for kind, name in names.items() if issubclass(registry.plugin_class(kind, name), Trainable)]
    stage = config.stage or (trainable or ["generator"])[-1]
    if stage not in trainable:
        raise ConfigError(f"the {stage} '{names[stage]}' has nothing to train. Name a pipeline with a model in it.")
    plugin: Trainable = create(stage, names[stage], checkpoint=None)
    feeder = create("extractor", recipe.extractor) if stage == "generator" else None
    terms = tuple(create("objective", name) for name in recipe.objectives) if feeder else ()
    folder = Path(output)
    if folder.exists() and not (folder / STATE_FILE).is_file() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: already exists and is not an unfinished run. Name a new folder.")

    source = registry.create("dataset", dataset, settings.get("dataset"), runtime=runtime)
    data_paths, validation_paths = _paths(data), _paths(validation)
    examples, held_out = (
        [each for path in paths for each in itertools.islice(load_examples(source, path), config.limit)]
        for paths in (data_paths, validation_paths)
    )
    examples, held_out = _check_split(examples, held_out, config.holdout)
    for term in terms:
        for field in term.fields:
            if not any(getattr(example, field, None) for example in examples):
                raise InputError(f"the objective '{term.name}' needs '{field}', which no example in the data has.")

    views = tuple(dict.fromkeys(view for example in examples for view, texts in example.references.items() if texts))
    request = TrainingRequest(views=views, seed=seed, extractor=feeder, objectives=terms)
    record = {
        "plugin": plugin.name,
        "stage": stage,
        "options": plugin.options.model_dump(mode="json", exclude={"checkpoint"}),
        "views": list(views),
        "pipeline": pipeline,
        "extractor": feeder and _describe(feeder),
        "objectives": {term.name: term.options.model_dump(mode="json") for term in terms},
        "train": config.model_dump(mode="json"),
        "seed": seed,
        "data": {
            "dataset": dataset,
            "files": ["/".join(path.parts[-2:]) for path in data_paths],
            "examples": len(examples),
            "validation_examples": len(held_out),
            "origins": sorted({example.origin for example in examples} - {""}),
            "digest": cache_key([(e.paper.digest(), e.references, e.labels) for e in examples + held_out]),
        },
        "cleaning_version": CLEANING_VERSION,
        "toolkit_version": __version__,
    }
    for each in filter(None, (feeder, *terms)):
        load_plugin(each)
    outcome = run_loop(plugin, request, examples, held_out, config, folder, identity=cache_key(record))
    record["result"] = outcome.summary
    write_checkpoint(folder, record, outcome.weights)
    write_card(folder, record, outcome.history)
    (folder / STATE_FILE).unlink()
    return Checkpoint.open(str(folder))


def _paths(value: PathLike | Sequence[PathLike]) -> list[Path]:
    return [Path(each) for each in ([value] if isinstance(value, str | os.PathLike) else value)]


def _check_split(examples: list[Example], held_out: list[Example], share: float) -> tuple[list[Example], list[Example]]:
    ids = {example.paper.paper_id for example in examples}
    if held_out:
        if both := sorted(ids & {example.paper.paper_id for example in held_out}):
            raise InputError(f"{len(both)} papers, such as '{both[0]}', are in both the training and validation data.")
        return examples, held_out
    if len(ids) < 2:
        raise InputError("training needs at least two papers, one of them for validation.")
    aside = set(sorted(ids, key=cache_key)[: max(1, round(share * len(ids)))])
    return [e for e in examples if e.paper.paper_id not in aside], [e for e in examples if e.paper.paper_id in aside]


def _describe(extractor: Any) -> dict[str, Any]:
    weights = extractor.checkpoint.digest if isinstance(extractor, Trainable) else None
    options = extractor.options.model_dump(mode="json", exclude={"checkpoint"})
    return {"name": extractor.name, "options": options, "weights": weights}
