"""The words on each page, with their place and font, from PDFium."""

import contextlib
import ctypes
import math
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from toolkit.core import InputError

MAX_PAGES = 2000
MAX_PAGE_CHARACTERS = 100_000

_LOCK = threading.Lock()  # PDFium must not be entered by two threads
_BOLD = re.compile(r"bold|black|heavy|demi|medi(?!um)|semib|cmbx|sfbx|cmb\d|[-.+]b[di]?i?t?(?:\+\w+)?$|t[bB]i?$", re.I)
_ITALIC = re.compile(r"ital|obli|cmti|sfti|cmsl|[-.]b?it?(?:\+\w+)?$", re.I)


class Font(NamedTuple):
    name: str
    size: float
    bold: bool
    italic: bool


@dataclass(slots=True)
class Word:
    """A word, or the part of one that is in one font. `y` is its baseline, measured down from the page's top.

    `space` is the narrowest gap before it, in ems, that stands for a space.
    """

    text: str
    left: float
    right: float
    y: float
    font: Font
    space: float


@dataclass(frozen=True)
class Page:
    """`words` are upright and in the order of the file. `text` has everything, sideways stamps too."""

    number: int
    height: float
    words: list[Word]
    text: str


@contextlib.contextmanager
def open_pdf(data: bytes) -> Iterator[tuple[dict[str, str], Iterator[Page]]]:
    """The file's metadata, and its pages as they are asked for."""
    if b"%%EOF" not in data.rstrip(b"\0")[-4096:]:
        raise InputError("the PDF is cut off: it has no end marker. Download it again.")
    with _LOCK:
        try:
            document = pypdfium2.PdfDocument(data)
        except pypdfium2.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise InputError("the PDF is encrypted. Save a copy without the password.") from error
            raise InputError("the PDF is damaged and cannot be opened.") from error
        try:
            if len(document) > MAX_PAGES:
                raise InputError(f"the PDF has {len(document):,} pages, over the limit of {MAX_PAGES:,}.")
            metadata = {}
            with contextlib.suppress(UnicodeError):
                metadata = document.get_metadata_dict()
            yield metadata, (_read_page(document, index) for index in range(len(document)))
        finally:
            document.close()


def _read_page(document: Any, index: int) -> Page:
    try:
        with contextlib.closing(document[index]) as page, contextlib.closing(page.get_textpage()) as text_page:
            if (count := text_page.count_chars()) > MAX_PAGE_CHARACTERS:
                raise InputError(f"page {index + 1} is over the limit of {MAX_PAGE_CHARACTERS:,} characters.")
            codes = (raw.FPDFText_GetUnicode(text_page.raw, position) for position in range(count))
            text = "".join(chr(code) if 0 < code < 0x110000 else "\x01" for code in codes)
            words = _Words(text_page.raw, page.get_bbox(), page.get_rotation()).of(text)
            return Page(index + 1, page.get_height(), list(words), text)
    except pypdfium2.PdfiumError as error:
        raise InputError(f"the PDF is damaged: page {index + 1} cannot be read.") from error


class _Words:
    def __init__(self, handle: Any, box: tuple[float, float, float, float], rotation: int) -> None:
        self._handle = handle
        self._cos, self._sin = round(math.cos(math.radians(rotation))), round(math.sin(math.radians(rotation)))
        self._top = max(y * self._cos - x * self._sin for x, y in (box[:2], box[2:]))
        self._fonts: dict[int, Font | None] = {}
        self._box, self._x, self._y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()

    def of(self, text: str) -> Iterator[Word]:
        # PDFium puts no space after a hyphen that it takes for the end of a line.
        for match in re.finditer(r"[^\s\x02\ufffe]+[\x02\ufffe]?", text):
            start, end = match.span()
            # A space in the file is certain. One that PDFium added can be kerning, but an "f" overhangs a real one.
            added = start > 1 and raw.FPDFText_IsGenerated(self._handle, start - 1) and text[start - 2] != "f"
            space = 0.08 if added else -math.inf
            cuts = [start, end]
            if self._owner(start) != self._owner(end - 1):
                owners = [self._owner(position) for position in range(start, end)]
                cuts[1:1] = [start + step for step in range(1, len(owners)) if owners[step] != owners[step - 1]]
            for first, after in pairwise(cuts):
                if font := self._font(first):
                    yield self._word(text[first:after], first, after - 1, font, space if first == start else 0.2)

    def _owner(self, position: int) -> int:
        found = raw.FPDFText_GetTextObject(self._handle, position)
        return ctypes.addressof(found.contents) if found else 0

    def _word(self, text: str, first: int, last: int, font: Font, space: float) -> Word:
        raw.FPDFText_GetCharOrigin(self._handle, first, self._x, self._y)
        raw.FPDFText_GetLooseCharBox(self._handle, last, self._box)
        x, y, box, cos, sin = self._x.value, self._y.value, self._box, self._cos, self._sin
        right = max(box.left * cos + box.bottom * sin, box.right * cos + box.top * sin)
        if "CMMI" in font.name:  # TeX's math font has no table for this letter
            text = text.replace("`", "ℓ")
        if not text.isascii():
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return Word(text, x * cos + y * sin, right, self._top - (y * cos - x * sin), font, space)

    def _font(self, position: int) -> Font | None:
        """None for text that does not run left to right on the page as it is shown."""
        owner = self._owner(position)
        if owner not in self._fonts:
            matrix, name, flags = raw.FS_MATRIX(), ctypes.create_string_buffer(256), ctypes.c_int()
            raw.FPDFText_GetMatrix(self._handle, position, matrix)
            raw.FPDFText_GetFontInfo(self._handle, position, name, 256, flags)
            along, across = matrix.a * self._cos + matrix.b * self._sin, matrix.b * self._cos - matrix.a * self._sin
            scale = abs(matrix.d * self._cos - matrix.c * self._sin)
            size = round(abs(raw.FPDFText_GetFontSize(self._handle, position)) * scale, 1)
            family = re.sub(r"^[A-Z]{6}\+|\+\w{2}$", "", name.value.decode("latin-1"))
            font = Font(family, size, bool(_BOLD.search(family)), bool(_ITALIC.search(family)))
            self._fonts[owner] = font if along > 10 * abs(across) and size > 0 else None
        return self._fonts[owner]
