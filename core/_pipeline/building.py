"""Run a builder plugin."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._base.errors import InputError
from .._models.runtime import Runtime
from .._plugin.interfaces import BuildReport, BuildRequest
from .._plugin.registry import Registry, split_settings, stage_options
from .calling import load_plugin


def build(
    builder: str,
    source: str | os.PathLike[str],
    *,
    output: str | os.PathLike[str],
    splits: str | os.PathLike[str] | None = None,
    options: Mapping[str, Any] | None = None,
    registry: Registry | None = None,
    runtime: Runtime | None = None,
) -> BuildReport:
    """Turn a raw corpus into files of examples in the folder `output`."""
    values = stage_options("builder", builder, split_settings(options, ["builder", builder]))
    plugin = (registry or Registry()).create("builder", builder, values, runtime=runtime)
    for path in filter(None, (source, splits)):
        if not os.path.exists(path):
            raise InputError(f"{path}: no such file or folder. Check the path.")
    load_plugin(plugin)
    request = BuildRequest(source=Path(source), output=Path(output), splits=Path(splits) if splits else None)
    report: BuildReport = plugin.build(request)
    return report
