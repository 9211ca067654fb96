"""The systems that a comparison is asked for: named pipelines and checkpoints, with their options and sweeps."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .._base.errors import ConfigError
from .._models.checkpoint import Checkpoint
from .._pipeline.pipeline import Pipeline
from .._plugin.registry import Recipe, Registry, resolve_recipe
from .._plugin.trained_system import recipe_of


@dataclass(frozen=True)
class Plan:
    """How to load a system. `source` is the argument of `Pipeline.load` that names it."""

    name: str
    recipe: Recipe
    source: Mapping[str, str]
    options: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def named(cls, given: str, registry: Registry) -> "Plan":
        name, _, pipeline = given.partition("=")
        return cls(name, resolve_recipe(registry, pipeline or name), {"pipeline": pipeline or name})

    @classmethod
    def of(cls, checkpoint: str | os.PathLike[str], registry: Registry) -> "Plan":
        location = os.fspath(checkpoint)
        name = Path(location.removeprefix("shipped:")).resolve().name.partition("@")[0]
        return cls(name, recipe_of(Checkpoint.open(location), registry, None), {"checkpoint": location})

    def takes(self, key: str) -> bool:
        """Whether an option, given as "STAGE.KEY" or "NAME:STAGE.KEY", is for this system."""
        target, _, option = key.rpartition(":")
        stages = ("extractor", "generator", self.recipe.extractor, self.recipe.generator, *self.recipe.refiners)
        return target == self.name if target else option.partition(".")[0] in stages

    def load(self, **arguments: Any) -> Pipeline:
        return Pipeline.load(**{**self.source, **arguments}, options=self.options)


def give_options(plans: Sequence[Plan], options: Mapping[str, Any]) -> dict[str, Any]:
    """Hand each option to its systems, and return those that are for none, such as a metric's."""
    rest = {}
    for key, value in options.items():
        takers = [plan for plan in plans if plan.takes(key)]
        if ":" in key and not takers:
            raise ConfigError(f"'{key}': '{key.rpartition(':')[0]}' is not among the pipelines that are compared.")
        for plan in takers:
            plan.options[key.rpartition(":")[2]] = value
        if not takers:
            rest[key] = value
    return rest


def swept(entries: Sequence[Any], sweep: Mapping[str, Sequence[Any]]) -> list[Any]:
    """Each plan that a sweep is for becomes one for each combination of the values."""
    for key in sweep:
        if not any(isinstance(each, Plan) and each.takes(key) for each in entries):
            raise ConfigError(f"the sweep '{key}' is for none of the pipelines that are compared.")
    result = []
    for entry in entries:
        forms = [entry]
        for key in (each for each in sweep if isinstance(entry, Plan) and entry.takes(each)):
            option = key.rpartition(":")[2]
            labels = [re.sub(r"[^\w.+-]", "_", f"{option.rpartition('.')[2]}-{value}") for value in sweep[key]]
            forms = [
                replace(each, name=f"{each.name}.{label}", options={**each.options, option: value})
                for each in forms
                for label, value in zip(labels, sweep[key], strict=True)
            ]
        result += forms
    return result
