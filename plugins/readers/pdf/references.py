"""The entries of a reference list, told apart by their numbers, their hanging indents or the space between them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ..._shared.documents.hyphens import Dehyphenator
from .layout import Block
from .lines import Line

_NUMBER = re.compile(r"[\[(]?(\d{1,3})(?:[\]).]\.? ?(?!\d)| (?=[A-Z]))")
_NAMES = re.compile(r"(?:[a-z]{2,3} )?[A-ZÀ-ÞĀ-ž][\w'’-]+(?: [A-Z][\w-]+)?,? (?:[A-Z]\.|[A-Z]{1,3}\b)|[A-Z]\. ?[A-Z]")


def reference_entries(blocks: Sequence[Block], hyphens: Dehyphenator) -> list[tuple[str, int | None]]:
    """(text, page) for each entry."""
    lines = [line for block in blocks for line in block.lines]
    if not lines:
        return []
    starts = _numbered(lines) or _hanging(lines) or _spaced(lines)
    bounds = [*sorted({0, *starts}), len(lines)]
    return [(hyphens.join(line.text for line in lines[a:b]), lines[a].page) for a, b in pairwise(bounds)]


def _numbered(lines: Sequence[Line]) -> list[int]:
    """A list may have a gap in its numbers, and a page's columns may have been read out of order."""
    found = {index: int(number[1]) for index, line in enumerate(lines) if (number := _NUMBER.match(line.text))}
    numbers = list(found.values())
    steps = zip(found, [-9, *numbers], numbers, [*numbers[1:], -9], strict=False)
    starts = [index for index, before, own, after in steps if 0 < own - before <= 2 or 0 < after - own <= 2]
    for first, last in pairwise(list(starts)):
        starts += [index for index in found if first < index < last and found[first] < found[index] < found[last]]
    return starts if len(starts) >= max(2, len(lines) / 10) else []


def _hanging(lines: Sequence[Line]) -> list[int]:
    def is_indent(line: Line, following: Line) -> bool:
        return line.page == following.page and 0.4 < (following.left - line.left) / line.size < 4.5

    pairs = [(line, following) for line, following in pairwise(lines) if is_indent(line, following)]
    if len(pairs) < len(lines) / 10:
        return []
    # Where entries open with an indent in place of hanging, the line before the indent is the short one.
    opens_indented = sum(line.right < following.right - 2 * line.size for line, following in pairs) > len(pairs) / 2
    edges = {(pair[0].page, round(pair[opens_indented].left)) for pair in pairs}
    return [n for n, line in enumerate(lines) if any((line.page, round(line.left) + d) in edges for d in (-1, 0, 1))]


def _spaced(lines: Sequence[Line]) -> list[int]:
    steps = sorted(step for line, following in pairwise(lines) if (step := following.y - line.y) > 0.5 * line.size)
    usual = steps[len(steps) // 4] if steps else 0
    is_spaced = sum(step > 1.12 * usual for step in steps) > len(steps) / 10
    starts = []
    for index, (line, following) in enumerate(pairwise(lines), 1):
        step = following.y - line.y
        if is_spaced and 0 < step < 3 * usual:
            opens = step > 1.12 * usual
        else:
            opens = bool(_NAMES.match(following.text) and re.search(r"[\d)\]]\.?$|[a-z]\.$", line.text))
        if opens:
            starts.append(index)
    return starts
