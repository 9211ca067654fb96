"""What the smaller commands do."""

import logging
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

from .._base.errors import Failure, InputError, ToolkitError
from .._data.paper import Paper
from .._data.source import Source
from .._data.summary import Summary
from .._evaluation.predictions import read_predictions
from .._evaluation.scoring import Task
from .._evaluation.study_sheets import write_sheets
from .._evaluation.submission import write_submission
from .._models.runtime import Runtime
from .._models.storage import Fetching
from .._output.digest import Duplicates, digest_page
from .._output.output import write_jsonl
from .._output.verdicts import verdict_row, write_verdicts
from .._pipeline.pipeline import Pipeline
from .._plugin.registry import Registry, split_settings, stage_options
from .console import Tally
from .contract import check_plugin
from .listing import chosen

log = logging.getLogger("toolkit")


def _unscored(dataset: str, data: Path, limit: int | None, registry: Registry, options: Mapping[str, str]) -> Task:
    return Task(
        dataset, data, metrics=(), views=None, limit=limit, options=options, registry=registry, runtime=Runtime()
    )


def submit(data: Path, output: Path, predictions: Path | None, tally: Tally, registry: Registry, **system: Any) -> Path:
    """`system` has the arguments of `Pipeline.load`, for when there are no `predictions`."""
    if (output / "testing.csv").resolve() == data.resolve():
        raise InputError(f"{data}: would be overwritten. Name another folder with --output.")
    task = _unscored(registry.used_for("submission")[0], data, None, registry, {})
    papers = [each.paper for each in task.examples]
    if predictions:
        summaries = task.line_up(str(predictions), read_predictions(predictions))
    else:
        summaries = list(
            tally.successes(Pipeline.load(**system, registry=registry).summarize(papers, views=["summary"]))
        )
    return write_submission(papers, summaries, output)


def summary_text(name: str | None, paths: Sequence[str]) -> str | None:
    """Of a file, or with - of standard input."""
    if name == "-" and "-" in paths:
        raise InputError("standard input can give the paper or the summary, but not both.")
    if name and name != "-" and not Path(name).is_file():
        raise InputError(f"{name}: no such file. --summary takes a file, or - for standard input.")
    try:
        return name and Source(sys.stdin.buffer.read() if name == "-" else Path(name)).text()
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def write_verified(
    results: Iterable[tuple[Paper | None, Summary | Failure]], out: TextIO, format: str, tally: Tally
) -> None:
    entries: list[tuple[Paper, Summary]] = []

    def kept() -> Iterator[Summary | Failure]:
        for paper, result in results:
            if format == "html" and paper and isinstance(result, Summary):
                entries.append((paper, result))
            yield result

    summaries = tally.successes(kept())
    if format == "jsonl":
        write_jsonl(map(verdict_row, summaries), out)
    elif format == "text":
        write_verdicts(summaries, out)
    else:
        deque(summaries, maxlen=0)
        out.write(digest_page(entries, tally.failures, Duplicates(), None, {}))


def make_sheets(kind: str, output: Path, files: Mapping[str, str], data: Mapping[str, Any], **drawing: int) -> None:
    """`data` has the dataset, data, limit, registry and options."""
    task = _unscored(**data)
    systems = {name: task.line_up(path, read_predictions(Path(path))) for name, path in files.items()}
    write_sheets(kind, task.examples, systems, output, **drawing)


def checks(
    registry: Registry,
    names: Sequence[str],
    kind: str | None,
    options: Mapping[str, str],
    runtime: Runtime,
    sample: Path | None,
) -> Iterator[tuple[str, str | None]]:
    """Each plugin's kind and name, and what is wrong with it."""
    plugins = chosen(registry, names, kind)
    values = split_settings(options, [label for each in plugins for label in each])
    for each in plugins:
        try:
            check_plugin(registry.create(*each, stage_options(*each, values), runtime=runtime), sample=sample)
            yield " ".join(each), None
        except ToolkitError as error:
            log.debug("%s", each, exc_info=True)
            yield " ".join(each), str(error)


def fetch_models(output: Path, **system: Any) -> None:
    """Load all that the pipeline can write, with a runtime that copies each model into `output`."""
    pipeline = Pipeline.load(**system, runtime=Fetching(target=output, progress=True))
    pipeline._stages([*pipeline.views, *pipeline.generators])
