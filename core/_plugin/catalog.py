"""Which plugins exist. Hooks only register names; a plugin is imported when it is used."""

import functools
import importlib
import importlib.metadata
import importlib.util
import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace

import pluggy

from .._base.cache import cache_key
from .._base.errors import ConfigError, PluginError, describe, unknown
from .interfaces import KINDS
from .plugin import Plugin
from .stamps import LOCAL_MODULE

hookimpl = pluggy.HookimplMarker("toolkit")


@dataclass(frozen=True)
class PluginSpec:
    """`target` is "package.module:Class" or "file.py:Class". `origin` is filled in for you.

    Given the names of its `options`, `toolkit plugins` does not import the plugin to find them.
    """

    kind: str
    name: str
    target: str
    description: str = ""
    origin: str = ""
    options: tuple[str, ...] | None = None


class _Hooks:
    @pluggy.HookspecMarker("toolkit")
    def toolkit_plugins(self) -> Iterable[PluginSpec]:
        """The plugins of one package."""
        return ()


@functools.cache
def _installed() -> tuple[tuple[PluginSpec, ...], tuple[str, ...]]:
    specs: list[PluginSpec] = []
    problems = []
    for entry in importlib.metadata.entry_points(group="toolkit"):
        origin = entry.dist.name if entry.dist else entry.name
        try:
            # A manager for each package keeps one package's mistake from stopping the others.
            manager = pluggy.PluginManager("toolkit")
            manager.add_hookspecs(_Hooks)
            manager.register(entry.load(), name=entry.name)
            manager.check_pending()
            found = [spec for batch in manager.hook.toolkit_plugins() for spec in batch]
            if not found or not all(isinstance(spec, PluginSpec) and spec.kind in KINDS for spec in found):
                raise PluginError(f"toolkit_plugins() must return PluginSpecs of the kinds {', '.join(KINDS)}")
            specs += [replace(spec, origin=origin) for spec in found]
        except (Exception, SystemExit) as error:
            problems.append(f"the plugin package '{origin}' ({entry.value}) is broken: {describe(error)}")
    return tuple(specs), tuple(problems)


class Catalog:
    """The installed plugins and those that a user's registry names."""

    def __init__(self, extra: Iterable[PluginSpec] = ()) -> None:
        installed, self.problems = _installed()
        self.specs = [*installed, *extra]

    def names(self, kind: str) -> list[str]:
        return list(dict.fromkeys(spec.name for spec in self.specs if spec.kind == kind))

    def spec(self, kind: str, name: str) -> PluginSpec:
        found = [spec for spec in self.specs if (spec.kind, spec.name) == (kind, name)]
        if not found:
            raise ConfigError(" Note: ".join([str(unknown(kind, name, self.names(kind))), *self.problems]))
        if len(found) > 1:
            rivals = " and ".join(f"{spec.origin} ({spec.target})" for spec in found)
            raise PluginError(f"the {kind} name '{name}' is claimed by {rivals}. Rename or uninstall one.")
        return found[0]

    def plugin_class(self, kind: str, name: str) -> type[Plugin]:
        spec = self.spec(kind, name)
        module, _, attribute = spec.target.rpartition(":")
        try:
            found = getattr(_import(module), attribute)
        except (Exception, SystemExit) as error:
            raise PluginError(f"the {kind} '{name}' from {spec.origin} failed to import: {describe(error)}") from error
        if not (isinstance(found, type) and issubclass(found, KINDS[kind])):
            raise PluginError(f"the {kind} '{name}' from {spec.origin} is not a toolkit.core.{KINDS[kind].__name__}.")
        if missing := getattr(found, "__abstractmethods__", ()):
            raise PluginError(f"the {kind} '{name}' from {spec.origin} lacks the method {', '.join(sorted(missing))}.")
        return found


def _import(module: str) -> object:
    if not module.endswith(".py"):
        return importlib.import_module(module)
    with open(module, "rb") as file:
        name = LOCAL_MODULE + cache_key(module, file.read())
    if (folder := os.path.dirname(os.path.abspath(module))) not in sys.path:
        sys.path.append(folder)  # last, so that a file beside the plugin cannot stand in for a library
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, module)
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
