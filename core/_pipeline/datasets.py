"""Examples from a dataset plugin, with errors that name the file."""

from collections.abc import Iterator
from pathlib import Path

from .._base.errors import InputError, PluginError, ToolkitError, describe
from .._data.example import Example
from .._plugin.interfaces import Dataset


def load_examples(dataset: Dataset, path: Path) -> Iterator[Example]:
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
