"""Join words into lines of one column, without line numbers and raised citation or footnote marks."""

import re
import statistics
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from .glyphs import Font, Page, Word

_MOST_LINES = 1500  # on a page; more than this are the labels of a plot
_MARK = re.compile(r"[\d,–−\-*∗†‡§¶⋆♠♣♦♢♡]+")
_TAKES_MARK = re.compile(r"(?:[a-z]{3}|[A-Z]{3}s?|[^\d\s][.,;:]|\d[.,]|[)\]”’\"]|et al)$")
_TAKES_POWER = re.compile(r"\b(?:min|mol|sin|cos|log)$")
_LABEL = re.compile(r"(?:[\dA-Z]{1,4}\.?){1,4}|[•·◦▪●–*-]|\(?\w{1,3}\)")
_NOISE = re.compile(r"[\x01-\x1f\x7f-\u036f\ue000-\uf8ff\ufffd]")
_ACCENTS = dict(zip("´`¨ˆ˜ˇ¸˚˘", "\u0301\u0300\u0308\u0302\u0303\u030c\u0327\u030a\u0306", strict=True))
_ACCENTED = re.compile(f"([{''.join(_ACCENTS)}])([A-Za-zı])")


@dataclass(slots=True)
class Line:
    """`font` is the one that most of it is in, and `uniform` says that nearly all has its weight and slant.

    `lead` is the length of a start in another font. `fields` is the text cut at wide gaps and raised marks.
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

    @property
    def size(self) -> float:
        return self.font.size

    @property
    def width(self) -> float:
        return self.right - self.left


def page_lines(page: Page) -> list[Line]:
    rows = list(_rows(_without_line_numbers(page.words)))
    starts = Counter(round(word.left) for row in rows for index, word in enumerate(row) if _opens(row, index))
    lines = (_line(part, page.number) for row in rows for part in _split_columns(row, starts))
    legible = [line for line in lines if line.text and not is_garbled(line.text)]
    return legible if len(legible) <= _MOST_LINES else sorted(legible, key=lambda line: -len(line.text))[:_MOST_LINES]


def _without_line_numbers(words: list[Word]) -> list[Word]:
    """A column of numbers that count up, outside the text."""
    numbers = sorted((word for word in words if word.text.isdecimal() and len(word.text) < 5), key=lambda word: word.y)
    drop: set[int] = set()
    for edge in ("left", "right") if len(numbers) >= 10 else ():
        for place, count in Counter(round(getattr(word, edge) / 3) for word in numbers).most_common(2):
            column = [word for word in numbers if round(getattr(word, edge) / 3) == place]
            if count >= 10 and sum(int(b.text) - int(a.text) == 1 for a, b in pairwise(column)) > 0.7 * count:
                drop.update(map(id, column))
    return [word for word in words if id(word) not in drop]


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
    text, lead, dropped, cuts, gaps = "", 0, False, [0], []
    for before, word in pairwise([words[0], *words]):
        raised = word.font.size < 0.86 * font.size and y - word.y > 0.2 * font.size
        follows_word = bool(_TAKES_MARK.search(text[-8:])) and not _TAKES_POWER.search(text[-8:])
        dropped = bool(raised and _MARK.fullmatch(word.text) and (dropped or follows_word))
        gap = (word.left - before.right) / font.size
        if raised or gap > 0.7:
            cuts.append(len(text))
        if dropped:
            continue
        if (
            leading
            and word.font.name != opening.name
            and (text[-1] in ".:" or word.text[0].isupper() or not word.font.bold)
        ):
            leading, lead = False, len(text)
        spaced = bool(text) and gap > word.space
        gaps += [gap] * spaced
        text += " " * spaced + word.text
    if re.fullmatch(r"(?:[A-Za-z] {1,2}){4,}[A-Za-z]", text):  # a heading with spaced letters
        text = text.replace(" ", "")
    alike = sum(count for each, count in weights.items() if (each.bold, each.italic) == (font.bold, font.italic))
    return Line(
        text=_with_accents(text),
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
        fields=[_with_accents(text[start:end]) for start, end in pairwise([*cuts, len(text)])],
    )


def _with_accents(text: str) -> str:
    """Older TeX draws an accent and its letter as two glyphs."""
    return _ACCENTED.sub(lambda m: unicodedata.normalize("NFC", m[2].replace("ı", "i") + _ACCENTS[m[1]]), text)


def is_garbled(text: str) -> bool:
    """Whether this is what comes out of a font that does not say which letters it draws."""
    return len(text) > 5 and len(_NOISE.findall(text)) > 0.6 * len(text)
