"""Where a command's results go, and in which format. They never replace a paper or a library."""

import contextlib
import os
import sys
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import TextIO

from .._base.errors import ConfigError, InputError
from .._base.files import atomic_text
from .._data.entry import UnreadEntry
from .._data.own_output import is_own_output
from .._data.paper import Paper
from .._data.quality import SHORT_PAPER
from .._data.source import Source
from .._pipeline.reading import read
from .._plugin.registry import Registry

_FORMATS = {".md": "markdown", ".markdown": "markdown", ".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv"}
_FORMATS |= {
    ".html": "html",
    ".htm": "html",
    ".bib": "bibtex",
    ".ris": "ris",
    ".txt": "text",
    ".text": "text",
    "": "text",
}


def format_of(output: Path | None, given: str | None, offered: Collection[str]) -> str:
    """The format that was asked for, or else the one that the output's name ends in."""
    if given or output is None:
        return given or "text"
    if (found := _FORMATS.get(output.suffix.lower())) not in offered:
        endings = ", ".join(ending for ending, each in _FORMATS.items() if ending and each in offered)
        raise ConfigError(
            f"{output}: its ending names no format that is written here. Use {endings}, or give --format."
        )
    return str(found)


@contextlib.contextmanager
def destination(output: Path | None, inputs: Sequence[str], registry: Registry) -> Iterator[TextIO]:
    """Meanwhile, whatever a plugin or Ray prints goes to standard error."""
    if output is None or str(output) == "-":
        results = sys.stdout
        with contextlib.redirect_stdout(sys.stderr):
            yield results
        return
    if output.is_file():
        _check_replaceable(
            output, [Path(each).expanduser() for each in inputs if os.path.exists(os.path.expanduser(each))], registry
        )
    with atomic_text(output) as file, contextlib.redirect_stdout(sys.stderr):
        yield file


def _check_replaceable(output: Path, inputs: Sequence[Path], registry: Registry) -> None:
    advice = "Name another file with --output."
    if any(map(output.samefile, inputs)):
        raise InputError(f"{output}: is one of the inputs. {advice}")
    source = Source(output)
    if not source.head or is_own_output(output, (view.heading for view in registry.views.values())):
        return
    if any(record.get("format") == "toolkit-paper" for record in source.first_records):
        return  # what `toolkit read` wrote
    first = next(read(output, registry=registry))
    if any(each.is_dir() and output.resolve().is_relative_to(each.resolve()) for each in inputs):
        raise InputError(f"{output}: is in a folder of inputs, and holds no summaries of ours. {advice}")
    # `--output *.md`, with the name forgotten, takes the first of the papers.
    beside = any(each.suffix == output.suffix and each.parent.samefile(output.parent) for each in inputs)
    is_paper = isinstance(first, Paper) and (first.entry or (beside and first.word_count >= SHORT_PAPER))
    if is_paper or isinstance(first, UnreadEntry) or not source.head_text:
        raise InputError(f"{output}: holds a paper or a library, which would be lost. {advice}")
