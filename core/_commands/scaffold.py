"""Write the package of a new plugin."""

import re
import shutil
from pathlib import Path
from string import Template

from .._base.errors import ConfigError, InputError
from .._plugin.registry import Registry

_TEMPLATES = Path(__file__).parent / "templates"
_USES = {
    "extractor": "toolkit run --extractor $name --generator extractive",
    "generator": "toolkit run --extractor lead --generator $name",
    "refiner": "toolkit run --registry registry.toml --pipeline $name",
    "objective": "toolkit train --objective $name --dataset mup --data TRAINING.jsonl --output runs/$name",
    "metric": "toolkit compare --metric $name --pipeline lead --dataset mup --data VALIDATION.jsonl --output report",
    "reader": "toolkit read sample.txt",
    "dataset": "toolkit compare --dataset $name --data sample.txt --pipeline lead --output report",
}
_SAMPLES = {
    "reader": "@title An invented paper\n@text Tides rise twice a day. We measured twelve of them.\n",
    "dataset": "invented-1\tTides rise twice a day. We measured twelve of them.\tThe authors measure tides.\n"
    "invented-2\tBees make honey. We weighed it for one summer.\tThe authors weigh honey.\n",
}
_REGISTRY = '[pipelines.$name]\nextends = "default"\nrefiners = ["$name", "guard", "evidence"]\n'


def write_package(folder: Path, kind: str, registry: Registry, *, from_kit: bool = False) -> str:
    """The plugin takes the folder's name. Returns a command that uses it."""
    name, template = folder.name, f"{kind}-kit.py" if from_kit else f"{kind}.py"
    if not (_TEMPLATES / f"{template}.in").is_file():
        raise ConfigError("--kit is for an extractor or a generator.")
    if not re.fullmatch(r"[A-Za-z](?:[A-Za-z0-9_-]{0,40}[A-Za-z0-9])?", name):
        raise ConfigError(f"'{name}' cannot name a plugin. Use letters, digits and hyphens, and start with a letter.")
    for spec in registry.plugins:
        if (spec.kind, spec.name) == (kind, name):
            raise ConfigError(f"{spec.origin} already has the {kind} '{name}'. Choose another name.")
    if folder.exists():
        raise InputError(f"{folder}: already exists. Choose another name.")
    module = "toolkit_" + name.lower().replace("-", "_")
    values = {
        "name": name,
        "kind": kind,
        "module": module,
        "cls": re.sub(r"[_-]", "", name.title()) + kind.title(),
        "use": "    " + Template(_USES[kind]).substitute(name=name),
        "imports": "from pathlib import Path\n\n" if kind in _SAMPLES else "",
        "sample": ', sample=Path(__file__).with_name("sample.txt")' if kind in _SAMPLES else "",
    }
    sources = {each: each for each in ("README.md", "pyproject.toml", "test_plugin.py")}
    sources |= {f"{module}/__init__.py": "__init__.py", f"{module}/plugin.py": template}
    files = {target: (_TEMPLATES / f"{source}.in").read_text(encoding="utf-8") for target, source in sources.items()}
    files |= {"sample.txt": _SAMPLES.get(kind, ""), "registry.toml": _REGISTRY if kind == "refiner" else ""}
    (folder / module).mkdir(parents=True)
    try:
        for target, text in files.items():
            if text:
                (folder / target).write_text(Template(text).substitute(values), encoding="utf-8")
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return values["use"].strip()
