"""A checkpoint as a folder that other libraries load."""

import os
import shutil
import tempfile
from pathlib import Path

from .._base.errors import InputError
from .._models.checkpoint import Checkpoint
from .._models.runtime import Runtime
from .._plugin.registry import Registry


def export(
    checkpoint: str | os.PathLike[str],
    *,
    output: str | os.PathLike[str],
    adapter: bool = False,
    registry: Registry | str | os.PathLike[str] | None = None,
    runtime: Runtime | None = None,
) -> Path:
    """Write a model that transformers loads, or an `adapter` that PEFT does. The folder is a checkpoint too."""
    trained, folder = Checkpoint.open(os.fspath(checkpoint)), Path(output).resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{output}: already exists. Name a new folder.")
    stage, name = trained.record["stage"], trained.record["plugin"]
    plugin = Registry.of(registry).create(stage, name, {"checkpoint": str(trained.folder)}, runtime=runtime)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as place:
        (partial := Path(place, "model")).mkdir()
        plugin.export(partial, adapter=adapter)
        for file in ("checkpoint.json", "weights.safetensors"):
            shutil.copyfile(trained.folder / file, partial / file)
        partial.replace(folder)
    return folder
