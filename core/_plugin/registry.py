"""`registry.toml` with a user's file laid over it: plugin defaults and named pipelines."""

import copy
import os
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pydantic

from .._base.errors import ConfigError, InputError, PluginError, ToolkitError, describe, unknown
from .._data.source import Source
from .._data.view import View
from .._models.runtime import Runtime
from .catalog import Catalog, PluginSpec
from .interfaces import KINDS
from .plugin import Options, Plugin
from .stamps import PACKAGE

Settings = dict[str, dict[str, Any]]  # stage -> option -> value


class Recipe(Options):
    """A named pipeline. `options` is keyed as `--set` is: by stage, or by a plugin's name.

    A stage that gets another plugin loses the options meant for the old one, unless `keep_options` is set.
    `generators` gives views a generator of their own, whose options stand under its name.
    `extractor_from` names the pipeline that trains the extractor, and whose options for it apply here too.
    """

    description: str = ""
    extends: str | None = None
    keep_options: bool = False
    extractor_from: str | None = None
    extractor: str = ""
    generator: str = ""
    generators: dict[str, str] = pydantic.Field(default_factory=dict)
    refiners: tuple[str, ...] = ()
    objectives: tuple[str, ...] = ("cross-entropy",)
    metrics: tuple[str, ...] = ()
    views: tuple[str, ...] = ("summary",)
    options: Settings = pydantic.Field(default_factory=dict)


class _LocalPlugin(Options):
    target: str
    description: str = ""


class _File(Options):
    version: int = 1
    defaults: dict[str, Settings] = pydantic.Field(default_factory=dict)
    uses: dict[str, tuple[str, ...]] = pydantic.Field(default_factory=dict)
    services: dict[str, str] = pydantic.Field(default_factory=dict)
    views: dict[str, View] = pydantic.Field(default_factory=dict)
    plugins: dict[str, dict[str, _LocalPlugin]] = pydantic.Field(default_factory=dict)
    pipelines: dict[str, Recipe] = pydantic.Field(default_factory=dict)


class Registry:
    """Makes plugins by name. `path` is a user's registry file."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = None if path is None else Path(path)
        self._defaults: dict[str, Any] = {}
        self._pipelines: dict[str, Any] = {}
        self._views: dict[str, Any] = {}
        self._uses: dict[str, tuple[str, ...]] = {}
        self.services: dict[str, str] = {}
        self._held: dict[tuple[str, str], Plugin] = {}
        local: list[PluginSpec] = []
        for file in filter(None, (PACKAGE / "registry.toml", self.path)):
            content = _load(file)
            self._defaults = merge(self._defaults, content.defaults)
            self._views = merge(self._views, content.model_dump(exclude_unset=True).get("views", {}))
            self._uses |= content.uses
            self.services |= content.services
            recipes = {name: recipe.model_dump(exclude_unset=True) for name, recipe in content.pipelines.items()}
            for name, recipe in recipes.items():
                self._pipelines[name] = overlay(self._pipelines.get(name, {}), recipe)
            for kind, entries in content.plugins.items():
                for name, entry in entries.items():
                    target = str(file.parent / entry.target) if ".py:" in entry.target else entry.target
                    local.append(PluginSpec(kind, name, target, entry.description, str(file)))
        self._catalog = Catalog(local)
        for kind, entries in self._defaults.items():
            for name in entries.keys() - set(self._catalog.names(kind)):
                raise ConfigError(f"{self.path or 'registry.toml'}: {unknown(kind, name, self._catalog.names(kind))}")

    @property
    def plugins(self) -> Sequence[PluginSpec]:
        return tuple(self._catalog.specs)

    @property
    def pipelines(self) -> Sequence[str]:
        return tuple(self._pipelines)

    @property
    def views(self) -> Mapping[str, View]:
        return {name: View(**fields) for name, fields in self._views.items()}

    def used_for(self, purpose: str) -> Sequence[str]:
        """The plugins that the table `uses` names for something that the core needs done."""
        return self._uses.get(purpose, ())

    @property
    def problems(self) -> Sequence[str]:
        """One message for each installed package whose plugins could not be registered."""
        return self._catalog.problems

    @classmethod
    def of(cls, given: "Registry | str | os.PathLike[str] | None", *plugins: object) -> "Registry":
        """From a registry, its file or nothing. It also knows the objects among `plugins`, by their names."""
        registry = given if isinstance(given, Registry) else cls(given)
        held = {(kind, p.name): p for p in plugins for kind, base in KINDS.items() if isinstance(p, base)}
        if held:
            registry = copy.copy(registry)
            registry._held = {**registry._held, **held}
        return registry

    def plugin_class(self, kind: str, name: str) -> Any:
        if held := self._held.get((kind, name)):
            return type(held)
        return self._catalog.plugin_class(kind, name)

    def defaults(self, kind: str, name: str) -> Mapping[str, Any]:
        """The options that the registry sets for a plugin."""
        return dict(self._defaults.get(kind, {}).get(name, {}))

    def create(
        self, kind: str, name: str, options: Mapping[str, Any] | None = None, *, runtime: Runtime | None = None
    ) -> Any:
        """A plugin with these options laid over the registry's defaults. Call its `load` before you use it."""
        plugin_class, held = self.plugin_class(kind, name), self._held.get((kind, name))
        if held and all(getattr(held.options, key, ...) == value for key, value in (options or {}).items()):
            return held
        values = merge(
            held.options.model_dump(exclude_unset=True) if held else self.defaults(kind, name), options or {}
        )
        try:
            plugin = plugin_class(values, runtime=runtime, name=name)
            plugin.registry = self
            return plugin
        except ToolkitError:
            raise
        except Exception as error:
            raise PluginError(f"the {kind} '{name}' could not be created: {describe(error)}") from error


def resolve_recipe(registry: Registry, name: str, **overrides: Any) -> Recipe:
    """The named pipeline, with `overrides` (those that are not None) in place of its own fields."""
    chain: dict[str, dict[str, Any]] = {}
    step: str | None = name
    while step:
        if step not in registry._pipelines:
            raise unknown("pipeline", step, registry.pipelines)
        if step in chain:
            raise ConfigError(f"the pipeline '{step}' extends itself.")
        chain[step] = registry._pipelines[step]
        step = chain[step].get("extends")
    fields: dict[str, Any] = {}
    for layer in [*reversed(chain.values()), {key: value for key, value in overrides.items() if value is not None}]:
        fields = overlay(fields, layer)
    if first := fields.get("extractor_from"):
        if first in chain or registry._pipelines.get(first, {}).get("extractor_from"):
            raise ConfigError(f"the pipeline '{name}': extractor_from must name one that trains its own extractor.")
        inherited = resolve_recipe(registry, first).options.get("extractor", {})
        fields = merge({"options": {"extractor": inherited}}, fields)
    recipe = Recipe(**fields)
    stages = {
        "extractor",
        "generator",
        "train",
        recipe.extractor,
        recipe.generator,
        *recipe.refiners,
        *recipe.objectives,
    }
    for stage in recipe.options.keys() - stages - {spec.name for spec in registry.plugins}:
        raise ConfigError(f"the pipeline '{name}': {unknown('stage', stage, stages)}")
    if not (recipe.extractor and recipe.generator):
        raise ConfigError(f"the pipeline '{name}' needs an extractor and a generator, or `extends`.")
    return recipe


def name_of(plugin: Any) -> Any:
    """For a plugin that may be given as an object, by its name, or not at all."""
    return plugin.name if isinstance(plugin, Plugin) else plugin


def overlay(base: dict[str, Any], layer: dict[str, Any]) -> dict[str, Any]:
    swapped = [stage for stage in ("extractor", "generator") if layer.get(stage, base.get(stage)) != base.get(stage)]
    lost = () if layer.get("keep_options") else swapped
    kept = {stage: values for stage, values in base.get("options", {}).items() if stage not in lost}
    return merge({**base, "options": kept} | ({"extractor_from": None} if "extractor" in swapped else {}), layer)


def merge(base: Mapping[str, Any], layer: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in layer.items():
        both = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = merge(base[key], value) if both else value
    return merged


def split_settings(options: Mapping[str, Any] | None, stages: Sequence[str]) -> Settings:
    """{"generator.beams": 2} as {"generator": {"beams": 2}}. A stage that is not among `stages` is an error."""
    settings: Settings = {}
    for key, value in (options or {}).items():
        stage, _, option = key.partition(".")
        if not option:
            raise ConfigError(f"'{key}' names no option. Write STAGE.KEY=VALUE, such as generator.beams=2.")
        if stage not in stages:
            raise ConfigError(f"'{key}': {unknown('stage', stage, set(stages))}")
        settings.setdefault(stage, {})[option] = value
    return settings


def stage_options(stage: str, name: str, *layers: Settings) -> dict[str, Any]:
    """The options of one plugin, which may be given under its stage or its name. Later layers win."""
    return {key: value for layer in layers for label in (stage, name) for key, value in layer.get(label, {}).items()}


def _load(path: Path) -> _File:
    try:
        raw = tomllib.loads(Source(path).text())
        if isinstance(raw.get("version"), int) and raw["version"] > 1:
            raise ConfigError(f"{path}: registry version {raw['version']} is newer than this release. Upgrade toolkit.")
        content = _File.model_validate(raw)
    except (InputError, tomllib.TOMLDecodeError) as error:
        raise ConfigError(f"{path}: {error}") from error
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        tables: dict[object, type[pydantic.BaseModel]] = {"pipelines": Recipe, "views": View, "plugins": _LocalPlugin}
        known = tables.get(first["loc"][0], _File).model_fields
        cause = f"unknown key. Choose from: {', '.join(known)}" if first["type"] == "extra_forbidden" else first["msg"]
        raise ConfigError(f"{path}: {'.'.join(map(str, first['loc']))}: {cause}.") from None
    for kind in (content.defaults.keys() | content.plugins.keys()) - KINDS.keys():
        raise ConfigError(f"{path}: {unknown('kind of plugin', kind, KINDS)}")
    return content
