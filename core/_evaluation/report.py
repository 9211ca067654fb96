"""The files of a comparison: `results.*` and `report.html`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import filelock

from .._base.files import atomic_text
from .._data.example import Example
from .._output.pages import render_page
from . import tables as _tables
from .system import System

_MOST_PAPERS = 1000  # in the page; more would make a browser crawl


def write_report(folder: Path, results: dict[str, Any], examples: Sequence[Example], systems: Sequence[System]) -> None:
    by_name = {system.name: system for system in systems}
    page = render_page(
        "report",
        results=results,
        tables=_tables,
        plots=[_plot(results, name) for name in results["columns"]],
        examples=examples[:_MOST_PAPERS],
        systems=[by_name[entry["name"]] for entry in results["systems"]],
    )
    files = {
        "results.json": json.dumps(results, indent=1) + "\n",
        "results.csv": _tables.as_csv(results),
        "results.md": _tables.as_markdown(results),
        "results.tex": _tables.as_latex(results),
        "report.html": page,
    }
    folder.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(folder / ".lock"):  # two runs into one folder must not leave a mix of their files
        for name, text in files.items():
            with atomic_text(folder / name) as file:
                file.write(text)


def _plot(results: dict[str, Any], name: str) -> dict[str, Any]:
    """Each system's interval, in percent of the axis."""
    points = [(system, *system["intervals"][name], system["scores"][name]) for system in results["systems"]]
    start, end = min(min(point[1:]) for point in points), max(max(point[1:]) for point in points)
    margin = (end - start) * 0.05 or 1
    start, end = start - margin, end + margin
    rows = [
        (system, *(round(100 * (value - start) / (end - start), 2) for value in values)) for system, *values in points
    ]
    return {"name": name, "start": start, "end": end, "rows": rows}
