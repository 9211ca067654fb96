"""Write the files that follow from the code: the built-in plugins' option names, and the kit's reference page.

usage: python tools/generate.py
"""

import inspect
import json
import re
from pathlib import Path
from typing import Any

from toolkit.core import Options, Registry
from toolkit.plugins import kit

ROOT = Path(__file__).resolve().parents[1]
OPENING = """# The plugin kit

`toolkit.plugins.kit` holds what the built-in plugins are made of. [plugins.md](plugins.md) has the interfaces, and
[examples/flan_t5.py](../examples/flan_t5.py) is a whole generator.
`make generated` writes this page from the docstrings.
"""


def option_names() -> str:
    registry = Registry()
    own = [spec for spec in registry.plugins if spec.origin == "toolkit"]
    names = {f"{s.kind} {s.name}": " ".join(registry.plugin_class(s.kind, s.name).Options.model_fields) for s in own}
    return json.dumps(names, indent=1) + "\n"


def call(name: str, function: Any) -> str:
    """The call with its parameters' names and defaults."""
    signature = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values() if each.name != "self"]
    return f"{name}{signature.replace(parameters=bare, return_annotation=signature.empty)}"


def text(thing: Any) -> str:
    return " ".join(inspect.cleandoc(thing.__doc__ or "").split())


def members(owner: type) -> list[str]:
    if issubclass(owner, Options):
        listed = {key for base in owner.__mro__[1:] if base.__name__ in kit.__all__ for key in base.model_fields}
        fields = {key: field for key, field in owner.model_fields.items() if key not in listed}
        return [
            f"`{key}={field.default!r}`{f': {field.description}' if field.description else ''}"
            for key, field in fields.items()
        ]
    own = {name: each for name, each in vars(owner).items() if name[0] != "_" and inspect.isfunction(each)}
    return [f"`{call(name, each)}`: {text(each)}" for name, each in own.items() if each.__doc__]


def entry(name: str) -> str:
    thing = getattr(kit, name)
    if inspect.isfunction(thing):
        return f"**`{call(name, thing)}`** {text(thing)}\n"
    bases = [base.__name__ for base in thing.__bases__ if base is not object]
    head = f"{name}({', '.join(bases)})" if bases else call(name, thing)
    lines = "".join(f"- {line}\n" for line in members(thing))
    return f"**`class {head}`** {text(thing)}\n" + (f"\n{lines}" if lines else "")


def reference() -> str:
    blocks = [OPENING]
    for module, names in re.findall(r"from \.(\w+) import \(?([\w, \n]+?)\)?\n(?=from|\n)", inspect.getsource(kit)):
        blocks.append(f"## {text(getattr(kit, module)).split('. ')[0].rstrip('.')}\n")
        for name in re.findall(r"\w+", names):
            thing = getattr(kit, name)
            described = inspect.isfunction(thing) or type(thing).__name__ in ("type", "ABCMeta", "ModelMetaclass")
            blocks.append(entry(name) if described else f"**`{name}`** is `{thing!r}`.\n")
    return "\n".join(blocks)


FILES = {ROOT / "plugins/options.json": option_names, ROOT / "docs/kit.md": reference}

if __name__ == "__main__":
    for path, content in FILES.items():
        path.write_text(content(), encoding="utf-8")
