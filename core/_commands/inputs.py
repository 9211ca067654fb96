"""The papers that a command's arguments name."""

import itertools
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from .._base.errors import Failure, InputError
from .._data.paper import Paper
from .._models.runtime import Runtime
from .._pipeline.ray import Ray
from .._pipeline.reading import read
from .._plugin.registry import Registry
from .downloads import Downloads, identifier


def papers_named(
    arguments: Sequence[str],
    registry: Registry,
    limit: int | None,
    output: Path | None = None,
    engine: Ray | None = None,
) -> Iterator[Paper | Failure]:
    """Files, folders, ids, and - for standard input. What an earlier run left at `output` is no input."""
    if not any(map(identifier, arguments)):
        papers = read(
            *(sys.stdin.buffer if each == "-" else each for each in arguments),
            registry=registry,
            engine=None if limit else engine,
        )
    else:
        papers = _with_downloads(arguments, registry)
    own = output.resolve() if output and output.is_file() else None
    return itertools.islice((each for each in papers if not (own and Path(each.source or "").resolve() == own)), limit)


def _with_downloads(arguments: Sequence[str], registry: Registry) -> Iterator[Paper | Failure]:
    downloads = Downloads(registry, Runtime())
    for argument in arguments:
        try:
            if not (found := identifier(argument)):
                yield from papers_named([argument], registry, None)
                continue
            for paper in read(downloads.file(*found), registry=registry):
                details: dict[str, Any] = {"source": argument, "paper_id": found[1]}
                if isinstance(paper, Paper) and found[0] != "pmc":
                    details |= {"doi": found[1]} if found[0] == "doi" else {"arxiv_id": re.sub(r"v\d+$", "", found[1])}
                yield replace(paper, **details)
        except InputError as error:
            yield Failure(source=argument, message=str(error).removeprefix(f"{argument}: "))
