"""The text of `toolkit plugins`. The overview imports no built-in plugin, so it is quick."""

from ._errors import ToolkitError, unknown
from ._interfaces import KINDS
from ._registry import Registry, resolve_recipe


def overview(registry: Registry) -> str:
    width = max(len(name) for name in [*registry.pipelines, *(spec.name for spec in registry.plugins)])
    lines = []
    for kind in KINDS:
        lines += ["", f"{kind.capitalize()}s"]
        for spec in registry.plugins:
            if spec.kind == kind:
                origin = "" if spec.origin == "toolkit" else f" (from {spec.origin})"
                lines.append(f"  {spec.name:{width}}  {spec.description}{origin}")
    lines += ["", "Pipelines"]
    for name in registry.pipelines:
        try:
            recipe = resolve_recipe(registry, name)
            lines.append(f"  {name:{width}}  {recipe.description} ({recipe.extractor} + {recipe.generator})")
        except ToolkitError as error:
            lines.append(f"  {name:{width}}  broken: {error}")
    return "\n".join([*lines[1:], "", "`toolkit plugins list NAME` shows a plugin's options."])


def options(registry: Registry, name: str) -> str:
    specs = [spec for spec in registry.plugins if spec.name == name]
    if not specs:
        raise unknown("plugin", name, {spec.name for spec in registry.plugins})
    lines = []
    for spec in specs:
        plugin = registry.create(spec.kind, name)
        lines += ["", f"{spec.kind} {name}, from {spec.origin}: {spec.description}"]
        for key, field in plugin.Options.model_fields.items():
            note = f"  # {field.description}" if field.description else ""
            lines.append(f"  {key} = {getattr(plugin.options, key)}{note}")
    return "\n".join(lines[1:])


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
