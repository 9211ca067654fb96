"""From lines to blocks in reading order, without running headers and footers."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from toolkit.core import heading_role

from .glyphs import Font
from .lines import Line

_MOST_BLOCKS = 150  # on a page; ordering takes cubic time, and more than this are the labels of figures


@dataclass
class Body:
    """How the running text is set: its font, the distance between its lines, their width, and the columns' edges."""

    font: Font
    leading: float
    width: float
    edges: list[int]

    def is_size(self, line: Line) -> bool:
        return abs(line.size - self.font.size) < 0.045 * self.font.size

    def is_flush(self, line: Line, indent: float = 0.3) -> bool:
        """Whether the line starts at a column's edge, or at most `indent` ems to its right."""
        return any(-2 < line.left - edge < 2 + indent * self.font.size for edge in self.edges)

    def stands_out(self, line: Line) -> bool:
        emphasis = (line.font.bold, line.font.italic) != (self.font.bold, self.font.italic)
        other_face = line.one_font and line.font.name != self.font.name and line.width < 0.8 * self.width
        titled = other_face and self.is_size(line) and line.text[0].isupper() and not line.text.endswith(".")
        return titled or (line.uniform and (emphasis or line.size > 1.07 * self.font.size))


class Block:
    def __init__(self, lines: list[Line]) -> None:
        self.lines = lines
        self.first, self.last = lines[0], lines[-1]
        self.left, self.right = min(line.left for line in lines), max(line.right for line in lines)
        self.top, self.bottom = self.first.y - 0.7 * self.first.size, self.last.y
        self.reach = (self.left, self.right)  # the width that counts for the reading order
        self.text = " ".join(line.text for line in lines)

    def overlaps(self, other: "Block") -> bool:
        return min(self.reach[1], other.reach[1]) - max(self.reach[0], other.reach[0]) > 1


def measure_body(pages: Sequence[list[Line]]) -> Body:
    """From the earlier pages, since references and appendices are often set smaller."""
    early = [line for page in pages[: max(2, len(pages) * 3 // 5)] for line in page] or list(chain(*pages))
    fonts: Counter[Font] = Counter()
    for line in early:
        fonts[line.font] += 100 * len(line.text) if line.text.count(" ") >= 4 else 1
    font = fonts.most_common(1)[0][0]
    lines = [line for page in pages for line in page if abs(line.size - font.size) < 0.3 and line.text.count(" ") >= 4]
    if not lines:
        return Body(font, 1.2 * font.size, 0, [round(line.left) for line in early])
    steps: Counter[float] = Counter()
    for page in pages:
        column = sorted((line for line in page if line.font == font), key=lambda line: (round(line.left / 50), line.y))
        steps.update(round(b.y - a.y, 0) for a, b in pairwise(column) if 0.9 < (b.y - a.y) / font.size < 3)
    edges = Counter(round(line.left) for line in lines)
    return Body(
        font,
        leading=steps.most_common(1)[0][0] if steps else 1.2 * font.size,
        width=sorted(line.width for line in lines)[len(lines) * 6 // 10],
        edges=[edge for edge, count in edges.most_common(8) if count >= min(12, len(lines) / 10)],
    )


def without_margins(pages: Sequence[list[Line]], heights: Sequence[float], body: Body) -> list[list[Line]]:
    """Drop what recurs at the top or bottom of pages, and lone lines at a page's very edge."""

    def key(line: Line) -> tuple[str, float]:
        return re.sub(r"[\d\s]+", "", line.text), line.size

    recurring: dict[tuple[str, float], list[Line]] = defaultdict(list)
    for page, height in zip(pages, heights, strict=True):
        for line in page:
            if not 0.14 < line.y / height < 0.86:
                recurring[key(line)].append(line)
    kept = []
    for page, height in zip(pages, heights, strict=True):
        drop = set()
        for line in (line for line in page if not 0.14 < line.y / height < 0.86):
            near = [each for each in page if 2 < abs(each.y - line.y) < 1.3 * max(body.leading, 1.2 * line.size)]
            in_text = body.is_size(line) and any(map(body.is_size, near))
            others = {each.page for each in recurring[key(line)][:200] if abs(each.y - line.y) < 3}
            repeated = len(others) >= (2 if not in_text else max(3, min(len(pages) / 2, 20)))
            at_edge = not 0.072 < line.y / height < 0.94 and not near and line.size < 1.07 * body.font.size
            if repeated or (at_edge and not (line.font.bold and line.text[0].isdigit())):
                drop.add(id(line))
        kept.append([line for line in page if id(line) not in drop])
    return kept


def page_blocks(lines: list[Line], body: Body) -> list[Block]:
    groups: list[list[Line]] = []
    open_groups: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: (round(line.y), line.left)):
        open_groups = [group for group in open_groups if line.y - group[-1].y < 3 * max(line.size, body.leading)][-60:]
        above = [g for g in open_groups if min(g[-1].right, line.right) > max(g[-1].left, line.left)]
        nearest = max(above, key=lambda group: group[-1].y, default=None)
        if nearest and _continues(nearest, line, body):
            nearest.append(line)
        else:
            groups.append([line])
            open_groups.append(groups[-1])
    blocks = [Block(group) for group in groups]
    blocks = [block for block in blocks if re.search(r"[^\W\d_]{2}|\d[)\]]\.$", block.text)]
    blocks = sorted(blocks, key=lambda block: -len(block.text))[:_MOST_BLOCKS]
    for block in sorted(blocks, key=lambda block: -block.top):
        # A heading is as wide as the text under it, or it would seem to stand beside what is above that text.
        under = [each for each in blocks if each.overlaps(block) and 0 < each.top - block.bottom < 2 * body.leading]
        if len(block.lines) <= 2 and len(under) == 1:
            block.reach = (min(block.left, under[0].reach[0]), max(block.right, under[0].reach[1]))
        if heading_role(block.text) == "references" and _spans_columns(block, blocks, body):
            block.reach = (block.left, max(each.right for each in blocks))
    return _in_order(blocks)


def _spans_columns(heading: Block, blocks: list[Block], body: Body) -> bool:
    """Whether a reference list in small print starts under all the columns, while the body goes on above it."""
    beside = [each for each in blocks if each.left > heading.left + 0.9 * body.width and len(each.lines) > 1]
    above = [each for each in beside if each.top < heading.top]
    below = [each for each in beside if each not in above]
    body_above = any(body.is_size(each.first) for each in above) and all(e.bottom < heading.bottom for e in above)
    return body_above and bool(below) and all(each.first.size < 0.95 * body.font.size for each in below)


def _continues(group: list[Line], line: Line, body: Body) -> bool:
    last = group[-1]
    step, full = line.y - last.y, last.width > 0.9 * body.width
    if not 0.5 * line.size < step <= (1.22 + 0.2 * full) * body.leading * max(line.size / body.font.size, 0.95):
        return False
    if abs(line.size - last.size) > 0.045 * last.size:
        # A line that is mostly formula or small capitals still belongs to its paragraph.
        return (
            full
            and abs(line.left - last.left) < 1
            and not (line.uniform and last.uniform)
            and step < 1.1 * body.leading
        )
    if body.stands_out(line) == body.stands_out(last):
        return not body.stands_out(line) or (line.font.bold, line.font.italic) == (last.font.bold, last.font.italic)
    if body.stands_out(last):  # a heading, unless the emphasis only happens to fill a line of a paragraph
        return line.text[0].islower() or bool(line.lead) or (len(group) > 1 and not body.stands_out(group[0]))
    return not last.text.endswith((".", "?", "!")) and full and step < 1.1 * body.leading


def _in_order(blocks: list[Block]) -> list[Block]:
    """Breuel's order: down a column, and from a column to the next unless something across both lies between."""
    blocks.sort(key=lambda block: (block.top, block.left))
    overlapping = [{j for j, other in enumerate(blocks) if block.overlaps(other)} for block in blocks]
    before: list[set[int]] = [set() for _ in blocks]
    for i, block in enumerate(blocks):
        for j, other in enumerate(blocks):
            if j in overlapping[i]:
                if i < j:
                    before[j].add(i)
            elif block.left < other.left and (i < j or not any(j < k < i for k in overlapping[i] & overlapping[j])):
                before[j].add(i)
    order: list[int] = []
    waiting = list(range(len(blocks)))
    while waiting:
        chosen = next((index for index in waiting if not before[index]), waiting[0])
        waiting.remove(chosen)
        order.append(chosen)
        for each in before:
            each.discard(chosen)
    return [blocks[index] for index in order]
