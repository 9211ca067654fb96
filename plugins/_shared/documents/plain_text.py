"""The title, headings and paragraphs of text with no markup."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from toolkit.core import Paper, ends_sentence, heading_role, is_caption

from ..corpora.records import record_id
from .front_matter import INLINE_ABSTRACT, Block, assemble
from .hyphens import Dehyphenator

_NUMBERED = re.compile(r"(?:[1-9]\d?(?:\.\d{1,2}){0,3}\.?|[IVX]{1,4}\.|[A-H]\.(?:\d\.?)?)\s+[A-Z]")
# MuP's CSV holds a paper in one line, tokenized: "… as we show . 2 RELATED WORK . Many …"
_INLINE_HEADING = re.compile(
    r"(?:^|(?<=[.?!:)] ))(?<!Fig \. )(?<!Eq \. )((?:[1-9]\d?(?:\.\d{1,2}){0,3}|[A-H]\.\d) [A-Z][^.]{2,110}"
    r"|ABSTRACT|Abstract|REFERENCES|References|ACKNOWLEDGE?MENTS?|Acknowledge?ments?) \.(?= |$)"
)


def _without_line_numbers(lines: list[str]) -> list[str]:
    """A manuscript's lines are numbered if most start with the number after that of the line before."""
    found = [re.match(r"\d{1,5}(?:\s+|$)", line) for line in lines]
    numbers = [int(number[0]) for number in found if number]
    if sum(b == a + 1 for a, b in pairwise(numbers)) < max(8, 0.7 * sum(map(bool, lines))):
        return lines
    return [line[number.end() :] if number else line for line, number in zip(lines, found, strict=True)]


def _wrap_width(lines: list[str]) -> int | None:
    """The width at which the text is hard-wrapped, or None if each line is a paragraph."""
    lengths = sorted(len(line) for line in lines if line)
    width = lengths[int(0.9 * (len(lengths) - 1) + 0.5)] if lengths else 0
    full = [(line, after) for line, after in pairwise(lines) if len(line) > 0.7 * width]
    running = sum(bool(after) and not ends_sentence(line) for line, after in full)
    return width if 20 < width <= 200 and running > len(full) / 2 else None


def _is_heading(line: str, following: str, *, alone: bool) -> bool:
    """`alone` says that the line cannot be the start of a wrapped paragraph."""
    words = line.split()
    if len(words) > 14 or len(line) > 120 or is_caption(line) or line.endswith((",", ";")) or "@" in line:
        return False
    if heading_role(line) != "other" and len(words) == 1:
        return not line.endswith(".") or line[0].isupper()
    if line.endswith((".", "!")) and not (_NUMBERED.match(line) and len(words) <= 4 and heading_role(line) != "other"):
        return False
    if following[:1].islower() or INLINE_ABSTRACT.match(line) or not alone:
        return False
    if _NUMBERED.match(line) or (line.isupper() and sum(map(str.isalpha, line)) > max(3, len(line) / 2)):
        return True
    plain = line[0].isupper() and not re.search(r"[=.] |\d$|:$", line)
    return plain and len(words) <= (7 if heading_role(line) == "other" else 9)


def _items(lines: list[str]) -> Iterator[tuple[bool, str]]:
    """(is a heading, text) for each heading and paragraph."""
    width, hyphens = _wrap_width(lines), Dehyphenator(lines)
    paragraph: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if re.fullmatch(r"[=*_~-]{3,}", line):
            continue
        # A line is cut short if the next word would have fitted on it.
        short = width is None or not following or len(line) + len(following.split()[0]) < 0.9 * width
        free = not paragraph or ends_sentence(paragraph[-1])
        heading = bool(line) and free and _is_heading(line, following, alone=short)
        if line and not heading:
            paragraph.append(line)
        ended = short and (width is None or not following[:1].islower())
        if paragraph and (heading or not line or ended):
            yield False, hyphens.join(paragraph)
            paragraph = []
        if heading:
            yield True, line
    if paragraph:
        yield False, hyphens.join(paragraph)


def _split_inline_headings(text: str) -> Iterator[tuple[bool, str]]:
    for number, part in enumerate(_INLINE_HEADING.split(text)):
        if part.strip():
            yield number % 2 == 1, part.strip()


def parse_text(text: str, *, title: str | None = None, abstract: str = "", **details: Any) -> Paper:
    """With `title` None, the first line is the title if it looks like one."""
    items: list[tuple[bool, str]] = []
    for item in _items(_without_line_numbers([line.strip() for line in text.strip().split("\n")])):
        tokenized = item[1].count(" . ") > 0.5 * item[1].count(". ") > 0.5
        items += _split_inline_headings(item[1]) if tokenized else [item]
    if title is None:
        items = items[1:] if items and items[0][1].lower().rstrip(":") == "title" else items
        title = _title(items[0][1]) if len(items) > 1 else ""
        items = items[bool(title) :]
    blocks = [Block(), Block("Abstract", None, [(abstract, None)]), Block()] if abstract.strip() else [Block()]
    for heading, content in items:
        if heading:
            blocks.append(Block(content.rstrip(":")))
        else:
            blocks[-1].paragraphs.append((content, None))
    return assemble(title, blocks, **details)


def _title(line: str) -> str:
    if label := re.match(r"title ?: ?", line, re.I):
        return line[label.end() :]
    words = len(line.split())
    labelled = INLINE_ABSTRACT.match(line) and not re.match(r"Abstract \w", line)
    section = _NUMBERED.match(line) or labelled or (words <= 2 and heading_role(line) != "other")
    return "" if words > 35 or line.endswith(".") or section else line


def table_paper(row: dict[str, str]) -> Paper:
    """The paper in a row of a CSV table."""
    title = row.get("title") or row.get("paper_name") or ""
    return parse_text(row["text"], paper_id=record_id(row), title=title, abstract=row.get("abstract", ""))
