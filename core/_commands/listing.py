"""The text of `toolkit plugins`. The overview imports no built-in plugin, so it is quick."""

import textwrap
from collections.abc import Sequence

from .._base.errors import ConfigError, ToolkitError, unknown
from .._models.checkpoint import Checkpoint
from .._plugin.catalog import PluginSpec
from .._plugin.interfaces import KINDS
from .._plugin.registry import Registry, resolve_recipe


def overview(registry: Registry) -> str:
    width = max(len(name) for name in [*registry.pipelines, *(spec.name for spec in registry.plugins)])
    lines = []
    for kind in KINDS:
        lines += ["", f"{kind.capitalize()}s"]
        for spec in registry.plugins:
            if spec.kind == kind:
                origin = "" if spec.origin == "toolkit" else f" (from {spec.origin})"
                lines.append(f"  {spec.name:{width}}  {spec.description}{origin}{_weights(registry, spec)}")
                indent = " " * (width + 4)
                if names := ", ".join(_option_names(registry, spec)):
                    lines += textwrap.wrap(
                        f"options: {names}", 120, initial_indent=indent, subsequent_indent=indent + "  "
                    )
    lines += ["", "Pipelines"]
    for name in registry.pipelines:
        try:
            recipe = resolve_recipe(registry, name)
            lines.append(f"  {name:{width}}  {recipe.description} ({recipe.extractor} + {recipe.generator})")
        except ToolkitError as error:
            lines.append(f"  {name:{width}}  broken: {error}")
    return "\n".join([*lines[1:], "", "`toolkit plugins list NAME` explains a plugin's options."])


def _option_names(registry: Registry, spec: PluginSpec) -> Sequence[str]:
    if spec.options is not None:
        return spec.options
    try:
        return list(registry.plugin_class(spec.kind, spec.name).Options.model_fields)
    except ToolkitError:
        return ()  # `problems` reports it


def _weights(registry: Registry, spec: PluginSpec) -> str:
    if not (location := registry.defaults(spec.kind, spec.name).get("checkpoint")):
        return ""
    if location == "none":
        return " [to be trained]"
    try:
        Checkpoint.open(str(location))
    except ToolkitError:
        return " [weights missing]"
    return " [weights ready]"


def _named(registry: Registry, name: str, kind: str | None = None) -> list[PluginSpec]:
    specs = [spec for spec in registry.plugins if kind in (None, spec.kind)]
    if found := [spec for spec in specs if spec.name == name]:
        return found
    raise ConfigError(
        " Note: ".join([str(unknown(kind or "plugin", name, {s.name for s in specs})), *registry.problems])
    )


def options(registry: Registry, name: str) -> str:
    lines = []
    for spec in _named(registry, name):
        plugin = registry.create(spec.kind, name)
        lines += ["", f"{spec.kind} {name}, from {spec.origin}: {spec.description}"]
        for key, field in plugin.Options.model_fields.items():
            note = f"  # {field.description}" if field.description else ""
            lines.append(f"  {key} = {getattr(plugin.options, key)}{note}")
    return "\n".join(lines[1:])


def chosen(registry: Registry, names: Sequence[str], kind: str | None) -> list[tuple[str, str]]:
    """The kinds and names of the named plugins, or else of all outside ones."""
    specs = [spec for name in names for spec in _named(registry, name, kind)]
    specs = specs or [spec for spec in registry.plugins if spec.origin != "toolkit" and kind in (None, spec.kind)]
    return list(dict.fromkeys((spec.kind, spec.name) for spec in specs))


def problems(registry: Registry) -> list[str]:
    """What is wrong with outside plugins: failures to register or import, and names in use twice."""
    found = list(registry.problems)
    for spec in registry.plugins:
        if spec.origin != "toolkit":
            try:
                registry.plugin_class(spec.kind, spec.name)
            except ToolkitError as error:
                found.append(str(error))
    return list(dict.fromkeys(found))
