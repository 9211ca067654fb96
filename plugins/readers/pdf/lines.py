"""Join words into lines of one column, with exponents, and without raised citation or footnote marks."""

import re
import statistics
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from toolkit.core import superscript

from .artefacts import Tidier
from .glyphs import Font, Page, Word
from .raised import is_mark
from .symbols import composed, decoded

_MOST_LINES = 1500  # on a page; more than this are the labels of a plot
_LABEL = re.compile(r"(?:[\dA-Z]{1,4}\.?){1,4}|[•·◦▪●–*-]|\(?\w{1,3}\)")
_NOISE = re.compile(r"[\x01-\x1f\x7f-\u036f\ue000-\uf8ff\ufffd]")


@dataclass(slots=True)
class Line:
    """A line of one column. Most of it is in `font`, and `uniform` says that nearly all has that weight and slant.

    `lead` is the length of a start in another font. `fields` is the text between wide gaps and anything raised.
    `marks` are the raised citations that were taken out, each with the number of characters after it.
    """

    text: str
    page: int
    left: float
    right: float
    y: float
    font: Font
    uniform: bool
    one_font: bool
    lead: int
    lead_bold: bool
    tabular: bool
    fields: list[str]
    marks: list[tuple[int, str]]

    @property
    def size(self) -> float:
        return self.font.size

    @property
    def width(self) -> float:
        return self.right - self.left


def page_lines(page: Page, tidier: Tidier) -> list[Line]:
    rows = list(_rows(tidier.tidied(decoded(page.words))))
    starts = Counter(round(word.left) for row in rows for index, word in enumerate(row) if _opens(row, index))
    lines = (_line(part, page.number) for row in rows for part in _split_columns(row, starts))
    legible = [line for line in lines if line.text and not is_garbled(line.text)]
    return legible if len(legible) <= _MOST_LINES else sorted(legible, key=lambda line: -len(line.text))[:_MOST_LINES]


def _rows(words: list[Word]) -> Iterator[list[Word]]:
    row: list[Word] = []
    baseline = size = 0.0
    for word in words:
        if row:
            reach, gap = max(size, word.font.size), word.left - row[-1].right
            # Formulas move up and down, and a little backwards; a new line starts well to the left or far below.
            slack = 0.5 if gap > reach else 1.0 if gap > -0.3 * reach else 0.7 if gap > -4 * reach else -1
            if abs(word.y - baseline) > slack * reach:
                yield row
                row = []
        if not row or (word.font.size > size * 1.1 and word.text[0].isalpha()):
            baseline, size = word.y, word.font.size
        row.append(word)
    if row:
        yield row


def _opens(row: list[Word], index: int) -> bool:
    return index == 0 or row[index].left - row[index - 1].right > 0.85 * row[index].font.size


def _split_columns(row: list[Word], starts: Counter[int]) -> Iterator[list[Word]]:
    """Some files write both columns row by row."""
    gaps = [after.left - before.right for before, after in pairwise(row) if after.space < 0.2]
    usual = statistics.median(gaps) if len(gaps) > 2 else 0
    start = 0
    for index in range(1, len(row)):
        gap, size = row[index].left - row[index - 1].right, row[index].font.size
        if gap > 0.85 * size and gap > min(1.8 * usual, 2.5 * size):
            labelled = gap < 4 * size and _LABEL.fullmatch("".join(word.text for word in row[start:index]))
            if not labelled and (gap > 1.8 * size or starts[round(row[index].left)] >= 6):
                yield row[start:index]
                start = index
    yield row[start:]


def _pieces(words: list[Word], font: Font, y: float) -> list[tuple[Word, bool]]:
    """Each word, and whether it is raised. Raised words side by side become one."""
    pieces: list[tuple[Word, bool]] = []
    for raised, run in groupby(words, key=lambda w: w.font.size < 0.86 * font.size and y - w.y > 0.2 * font.size):
        first, *others = run
        if raised:
            text = first.text + "".join(word.text for word in others)
            pieces.append((replace(first, text=text, right=[first, *others][-1].right), True))
        else:
            pieces += [(word, False) for word in (first, *others)]
    return pieces


def _raised(text: str, after: str) -> str:
    if text in ("o", "O", "0") and re.match(r"[CF]\b", after):
        return "°"
    return text if len(text) > 8 else superscript(text)


def _line(words: list[Word], page: int) -> Line:
    weights: Counter[Font] = Counter()
    for word in words:
        weights[word.font] += 10 * sum(map(str.isalpha, word.text)) + len(word.text)
    font = weights.most_common(1)[0][0]
    y = statistics.median_low(word.y for word in words if word.font == font)
    if all(word.text == word.text.upper() for word in words):  # small capitals are as large as their initials
        font = font._replace(size=max(each.size for each in weights if each.name == font.name))
    opening = words[0].font
    leading = opening.bold or opening.italic or opening.name != font.name
    text, lead, after_mark, fields, gaps, marks = "", 0, False, [""], [], []
    pieces = _pieces(words, font, y)
    for (before, _), (word, raised), (after, _) in zip(
        [pieces[0], *pieces], pieces, [*pieces[1:], pieces[-1]], strict=False
    ):
        gap = (word.left - before.right) / font.size
        spaced = bool(text) and (gap > word.space or (after_mark and word.text[0].isalnum()))
        if raised or gap > 0.7:
            fields.append("")
        apart = (after.left - word.right) / font.size > max(after.space, 0.15) or after is word
        after_mark = raised and is_mark(
            word.text, text, after.text, spaced_before=spaced and gap > 0.1, spaced_after=apart
        )
        if after_mark:
            marks.append((len(text), word.text))
            continue
        changed = leading and text and word.font.name != opening.name
        if changed and (text[-1] in ".:" or word.text[0].isupper() or not word.font.bold):
            leading, lead = False, len(text)
        if spaced and not (raised and gap < 0.15):
            gaps.append(gap)
            text += " "
        text += _raised(word.text, after.text) if raised else word.text
        if not raised:
            fields[-1] += f" {word.text}" if spaced else word.text
    if re.fullmatch(r"(?:[A-Za-z] {1,2}){4,}[A-Za-z]", text):  # a heading with spaced letters
        text = text.replace(" ", "")
    alike = sum(count for each, count in weights.items() if (each.bold, each.italic) == (font.bold, font.italic))
    return Line(
        text=composed(text),
        page=page,
        left=words[0].left,
        right=max(word.right for word in words),
        y=y,
        font=font,
        uniform=alike > (0.95 if lead else 0.8) * weights.total(),
        one_font=all(each.name == font.name for each in weights),
        lead=lead,
        lead_bold=opening.bold,
        tabular=sum(gap > max(0.8, 1.7 * min(gaps)) for gap in gaps) >= 2,
        fields=list(map(composed, fields)),
        marks=[(len(text) - place, mark) for place, mark in marks],
    )


def is_garbled(text: str) -> bool:
    """Whether this is what comes out of a font that does not say which letters it draws."""
    return len(text) > 5 and len(_NOISE.findall(text)) > 0.6 * len(text)
