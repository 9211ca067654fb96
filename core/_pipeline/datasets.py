"""Examples from a dataset plugin, with errors that name the file."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, cast

from .._base.errors import InputError, PluginError, ToolkitError, describe
from .._data.example import Example
from .._plugin.interfaces import Dataset

Data = str | os.PathLike[str] | Iterable[Example | Mapping[str, Any]]


def place_of(data: object, otherwise: str = "the data") -> str:
    return os.fspath(data) if isinstance(data, str | os.PathLike) else otherwise


def load_examples(dataset: Dataset, data: Data) -> Iterator[Example]:
    """Rows in memory, such as a `datasets.Dataset`, are read as the dataset would read them from JSON Lines."""
    if isinstance(data, str | os.PathLike):
        yield from _from_file(dataset, Path(data))
        return
    rows = list(data)
    if rows and all(isinstance(each, Example) for each in rows):
        yield from cast(list[Example], rows)
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.jsonl")
        path.write_text("".join(json.dumps(each, default=str) + "\n" for each in rows), encoding="utf-8")
        try:
            yield from _from_file(dataset, path)
        except InputError as error:
            raise InputError(
                str(error).replace(f"{path}, line", "the data, row").replace(str(path), "the data")
            ) from error


def _from_file(dataset: Dataset, path: Path) -> Iterator[Example]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder. Check the path.")
    empty = True
    try:
        dataset.load()
        for example in dataset.examples(path):
            if not isinstance(example, Example):
                raise PluginError(f"the dataset '{dataset.name}' gave a {type(example).__name__}, not an Example.")
            empty = False
            yield example
    except InputError as error:
        raise (error if str(path) in str(error) else InputError(f"{path}: {error}")) from error.__cause__
    except ToolkitError:
        raise
    except Exception as error:
        raise PluginError(f"{path}: the dataset '{dataset.name}' failed: {describe(error)}") from error
    if empty:
        raise InputError(f"{path}: it holds no examples.")
