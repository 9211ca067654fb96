"""The whole system that a checkpoint was trained in: what its record keeps of it, and how it is made again."""

import json
import logging
from collections.abc import Mapping
from typing import Any

from .._base.errors import ConfigError, ToolkitError
from .._models.checkpoint import Checkpoint
from .._text.cleaning import CLEANING_VERSION
from .registry import Recipe, Registry, overlay, resolve_recipe, stage_options

log = logging.getLogger("toolkit")

EXTRACTOR_FOLDER = "extractor"  # in a generator's checkpoint, a copy of its extractor's


def system_record(registry: Registry, recipe: Recipe, settings: Mapping[str, Any]) -> dict[str, Any]:
    """What a record needs beside its plugin and its extractor. It stands without the user's registry."""

    def options(kind: str, name: str) -> dict[str, Any]:
        values = {**registry.defaults(kind, name), **stage_options(kind, name, recipe.options, dict(settings))}
        return dict(json.loads(json.dumps(values, default=str)))

    refiners = {name: options("refiner", name) for name in recipe.refiners}
    generator = {"name": recipe.generator, "options": options("generator", recipe.generator)}
    return {"generator": generator, "refiners": refiners, "views": list(recipe.views), "metrics": list(recipe.metrics)}


def recipe_of(checkpoint: Checkpoint, registry: Registry, pipeline: str | None, **overrides: Any) -> Recipe:
    """With a `pipeline`, its views and refiners stand in place of those that the checkpoint was trained with."""
    record = checkpoint.record
    system = record.get("system")
    if pipeline or not system:
        name = pipeline or record["pipeline"]
        fields = resolve_recipe(registry, name if pipeline or name in registry.pipelines else "default").model_dump()
    else:
        options = {"generator": system["generator"]["options"], **system["refiners"]}
        fields = {"generator": system["generator"]["name"], "refiners": list(system["refiners"]), "options": options}
        fields |= {"views": system["views"], "metrics": system["metrics"]}
    own = {**record["options"], "checkpoint": str(checkpoint.folder)}
    stages = {record["stage"]: (record["plugin"], own)}
    if record["extractor"]:
        stages["extractor"] = record["extractor"]["name"], _extractor_options(checkpoint, registry)
    for stage, (name, values) in stages.items():
        if overrides.get(stage) in (None, name):
            try:
                known = registry.plugin_class(stage, name).Options.model_fields
            except ConfigError as error:
                raise ConfigError(
                    f"{checkpoint.folder}: needs the {stage} '{name}'. Install it, or give its --registry."
                ) from error
            kept = {label: each for label, each in fields["options"].items() if label not in (stage, name)}
            fields |= {stage: name, "options": {**kept, stage: {key: values[key] for key in values if key in known}}}
    return Recipe(**overlay(fields, {key: value for key, value in overrides.items() if value is not None}))


def _extractor_options(checkpoint: Checkpoint, registry: Registry) -> dict[str, Any]:
    used = checkpoint.record["extractor"]
    if not used["weights"]:
        return dict(used["options"])
    recipe = (
        resolve_recipe(registry, name) if (name := checkpoint.record["pipeline"]) in registry.pipelines else Recipe()
    )
    named = stage_options("extractor", used["name"], recipe.options).get("checkpoint")
    usual = registry.defaults("extractor", used["name"]).get("checkpoint")
    for location in filter(None, (str(checkpoint.folder / EXTRACTOR_FOLDER), named, usual)):
        try:
            if Checkpoint.open(location).digest == used["weights"]:
                return {**used["options"], "checkpoint": location}
        except ToolkitError:
            continue
    learned = getattr(registry.plugin_class("extractor", used["name"]), "learned", ())
    return {**{key: each for key, each in used["options"].items() if key not in learned}, "checkpoint": named or usual}


def warn_of_differences(extractor: Any, generator: Any) -> None:
    """A model does best on text that is cleaned and chosen as in its training."""
    for each in (extractor, generator):
        location = getattr(each.options, "checkpoint", None)
        own = location and not location.startswith("shipped:") and hasattr(each, "checkpoint")
        if own and each.checkpoint.record.get("cleaning_version", 1) != CLEANING_VERSION:
            log.warning("%s: was trained on text that another release cleaned. Its scores may differ.", location)
    if not all(
        getattr(each.options, "checkpoint", None) and hasattr(each, "checkpoint") for each in (extractor, generator)
    ):
        return
    used = generator.checkpoint.record.get("extractor") or {}
    if used.get("name") == extractor.name and used.get("weights") not in (None, extractor.checkpoint.digest):
        where = generator.options.checkpoint
        log.warning(
            "%s: was trained on the extracts of other weights of '%s'. Its scores may differ.", where, extractor.name
        )
