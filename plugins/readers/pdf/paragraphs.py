"""From a section's blocks to its paragraphs: whole across columns, pages and floats, and without equations."""

import bisect
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

from toolkit.core import cite, ends_sentence, split_sentences

from ..._shared.documents.hyphens import Dehyphenator
from .layout import Block, Body
from .lines import Line
from .outline import wordiness
from .raised import cited_numbers

_ITEM = re.compile(r"[•·◦▪●] ?|\(?(?:\d{1,2}|[ivx]{1,4})[.)] [A-Z]")


def _is_equation(line: Line, block: Block, body: Body) -> bool:
    inset = line.left - block.left > 2 * line.size or not body.is_flush(line, indent=3)
    plain = wordiness(line.text)
    return (inset and line.left > block.left + 1 and plain < 0.35) or (line.tabular and plain < 0.5 and inset)


def _grouped(blocks: Sequence[Block], body: Body) -> Iterator[list[Line]]:
    lines: list[Line] = []
    for block in blocks:
        for line in block.lines:
            if _is_equation(line, block, body):
                continue
            if lines:
                last, new_block = lines[-1], line is block.first
                indented = not new_block and line.left - last.left > 0.5 * line.size
                cut_short = last.right < block.right - 0.2 * (block.right - block.left)
                closed = ends_sentence(last.text) and not line.text[0].islower() and not last.text.endswith("et al.")
                # An unfinished line that stops short led into an equation or a list, not into this block.
                dangling = new_block and last.width < 0.6 * body.width and line.text[0].isupper()
                item = _ITEM.match(line.text) and (new_block or last.text.endswith((".", ":", ";")))
                if (
                    item
                    or dangling
                    or (closed and (new_block or indented or cut_short or (line.lead and line.lead_bold)))
                ):
                    yield lines
                    lines = []
            lines.append(line)
    if lines:
        yield lines


def _without_head(line: Line) -> str:
    """A paragraph's first line without the bold or italic heading that is run into it."""
    head, rest = line.text[: line.lead], line.text[line.lead :]
    marked = head.endswith((".", ":")) or rest[:1] in (".", ":")
    is_head = line.lead > 3 and re.match(r"[.:]? [A-Z][\w -]", rest) and (marked or line.lead_bold)
    return rest.lstrip(".: ") if is_head else line.text


def _with_citations(text: str, line: Line) -> str:
    """`text` is the line's, or its end."""
    for behind, mark in line.marks:
        place = max(len(text) - behind, 0)
        text = text[:place] + cite(cited_numbers(mark), "") + text[place:]
    return text


def paragraphs(
    blocks: Sequence[Block], body: Body, hyphens: Dehyphenator, *, raised_citations: bool
) -> Iterator[tuple[str, int | None]]:
    """(text, page). A paragraph that turns a page comes in two parts, cut between sentences."""
    for lines in _grouped(blocks, body):
        texts = [_without_head(lines[0]), *(line.text for line in lines[1:])]
        texts = [" ".join(text.split()) for text in (map(_with_citations, texts, lines) if raised_citations else texts)]
        pieces = [*map(hyphens.glue, texts, texts[1:]), texts[-1]]
        if lines[0].page == lines[-1].page:
            yield "".join(pieces), lines[0].page
            continue
        sentences = split_sentences("".join(pieces))
        ends = list(accumulate(len(piece.replace(" ", "")) for piece in pieces))
        starts = accumulate((len(sentence.replace(" ", "")) for sentence in sentences), initial=0)
        pages = [lines[min(bisect.bisect(ends, start), len(lines) - 1)].page for start in starts]
        for page, group in groupby(zip(pages, sentences, strict=False), key=lambda pair: pair[0]):
            yield " ".join(sentence for _, sentence in group), page
