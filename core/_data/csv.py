"""CSV as spreadsheets save it: any separator, any letter case, empty rows, a title above the header."""

import csv
import itertools
import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from .._base.errors import Failure, InputError

if TYPE_CHECKING:
    from .source import Source

_SEPARATORS = ",;\t|"


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]


def find_header(source: "Source", column: str) -> tuple[int, str, list[str]] | None:
    """(lines above it, separator, names) of the header that has this column."""
    lines = itertools.islice(source.lines(), 20) if source.head_text else ()
    for number, line in enumerate(lines):
        for separator in _SEPARATORS if len(line) < 5000 and column in "_".join(line.lower().split()) else "":
            names = _names(next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
            if column in names and (len(names) > 1 or (source.suffix == ".csv" and not set(line) & set(_SEPARATORS))):
                return number, separator, names
    return None


def table_rows(source: "Source", columns: Sequence[str]) -> Iterator[tuple[str, dict[str, str] | Failure]]:
    """(place, row) for a table that has all of `columns`."""
    header = find_header(source, columns[0])
    if header is None or not set(columns) <= set(header[2]):
        raise InputError(f"no header row with the columns {', '.join(columns)} was found.")
    above, separator, names = header
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"the header has the column '{repeated[0]}' twice.")
    for first, cells in _parsed(itertools.islice(source.lines(), above + 1, None), separator):
        place = f"{source.name}, line {above + first + 2}"
        if isinstance(cells, csv.Error):
            yield place, Failure(source=place, message=f"a quote is misplaced or the file is cut off ({cells}).")
            continue
        if not "".join(cells).strip() or _names(cells) == names:
            continue
        if "".join(cells[len(names) :]).strip():
            message = f"{len(cells)} cells under a header of {len(names)}. Put quotes around text with {separator!r}."
            yield place, Failure(source=place, message=message)
        else:
            yield place, dict(itertools.zip_longest(names, map(str.strip, cells[: len(names)]), fillvalue=""))


def _parsed(lines: Iterator[str], separator: str) -> Iterator[tuple[int, list[str] | csv.Error]]:
    """The index of each row's first line, and its cells.

    An unclosed quote swallows the rows after it, so after an error they are read again from the row's second line.
    """
    csv.field_size_limit(2**26)
    taken: list[str] = []
    again: deque[str] = deque()

    def offered() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    first = 0
    while True:
        try:
            cells = next(csv.reader(offered(), delimiter=separator, strict=True, skipinitialspace=True), None)
        except csv.Error as error:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            yield first, error
        else:
            if cells is None:
                return
            yield first, cells
        first += len(taken)
        taken.clear()
