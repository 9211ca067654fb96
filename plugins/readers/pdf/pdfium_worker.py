"""The words on each page, from PDFium. This file runs as a process of its own, so that one PDF cannot end a run.

It imports nothing of the toolkit, in order to start quickly. For each request on standard input, which is a line of
JSON and the file's bytes, it writes lines of JSON: the metadata, each page, and then null. A text is an error.
"""

import contextlib
import ctypes
import json
import math
import re
import signal
import sys
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pypdfium2
from pypdfium2 import raw

Row = tuple[str, float, float, float, int, float]  # text, left, right, baseline, font, and the gap that is a space


def answers(data: bytes, most_pages: int, most_characters: int) -> Iterator[Any]:
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        yield (
            "the PDF is encrypted. Save a copy without the password."
            if locked
            else "the PDF is damaged and cannot be opened."
        )
        return
    with contextlib.closing(document):
        if len(document) > most_pages:
            yield f"the PDF has {len(document):,} pages, over the limit of {most_pages:,}."
            return
        metadata = {}
        with contextlib.suppress(UnicodeError):
            metadata = document.get_metadata_dict()
        yield metadata
        for index in range(len(document)):
            yield (page := _page(document, index, most_characters))
            if isinstance(page, str):
                return
    yield None


def _page(document: Any, index: int, most_characters: int) -> dict[str, Any] | str:
    try:
        with contextlib.closing(document[index]) as page, contextlib.closing(page.get_textpage()) as text_page:
            if (count := text_page.count_chars()) > most_characters:
                return f"page {index + 1} is over the limit of {most_characters:,} characters."
            codes = (raw.FPDFText_GetUnicode(text_page.raw, position) for position in range(count))
            text = "".join(chr(code) if 0 < code < 0x110000 else "\x01" for code in codes)
            for turn in (0, 90, 270, 180, 0):  # the way in which nearly all is upright, or else as it is shown
                reader = _Words(text_page.raw, page.get_bbox(), page.get_rotation() + turn)
                words = list(reader.of(text))
                if sum(len(word[0]) for word in words) >= (0.9 if turn else 0.1) * len("".join(text.split())):
                    break
            return {"height": reader.height, "words": words, "fonts": list(reader.fonts), "text": text}
    except pypdfium2.PdfiumError:
        return f"the PDF is damaged: page {index + 1} cannot be read."


class _Words:
    """The words that run from left to right when the page is turned by `rotation`. `fonts` has names and sizes."""

    def __init__(self, handle: Any, box: tuple[float, float, float, float], rotation: int) -> None:
        self._handle = handle
        self._cos, self._sin = round(math.cos(math.radians(rotation))), round(math.sin(math.radians(rotation)))
        bottom, self._top = sorted(y * self._cos - x * self._sin for x, y in (box[:2], box[2:]))
        self.height = self._top - bottom
        self.fonts: dict[tuple[str, float], int] = {}
        self._of_owner: dict[int, int | None] = {}
        self._box, self._x, self._y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()

    def of(self, text: str) -> Iterator[Row]:
        # PDFium puts no space after a hyphen that it takes for the end of a line.
        for match in re.finditer(r"[^\s\x02\ufffe]+[\x02\ufffe]?", text):
            start, end = match.span()
            # A space in the file is certain. One that PDFium added can be kerning, but an "f" overhangs a real one.
            added = start > 1 and raw.FPDFText_IsGenerated(self._handle, start - 1) and text[start - 2] != "f"
            space = 0.08 if added else -math.inf
            cuts = [start, end]
            if self._owner(start) != self._owner(end - 1) or (end - start > 2 and not match[0].isalpha()):
                owners = [self._owner(position) for position in range(start, end)]
                cuts[1:1] = [start + step for step in range(1, len(owners)) if owners[step] != owners[step - 1]]
            for first, after in pairwise(cuts):
                if (font := self._font(first)) is not None:
                    yield text[first:after], *self._place(first, after - 1), font, space if first == start else 0.2

    def _owner(self, position: int) -> int:
        found = raw.FPDFText_GetTextObject(self._handle, position)
        return ctypes.addressof(found.contents) if found else 0

    def _place(self, first: int, last: int) -> tuple[float, float, float]:
        raw.FPDFText_GetCharOrigin(self._handle, first, self._x, self._y)
        raw.FPDFText_GetLooseCharBox(self._handle, last, self._box)
        x, y, box, cos, sin = self._x.value, self._y.value, self._box, self._cos, self._sin
        right = max(box.left * cos + box.bottom * sin, box.right * cos + box.top * sin)
        return x * cos + y * sin, right, self._top - (y * cos - x * sin)

    def _font(self, position: int) -> int | None:
        owner = self._owner(position)
        if owner not in self._of_owner:
            matrix, name, flags = raw.FS_MATRIX(), ctypes.create_string_buffer(256), ctypes.c_int()
            raw.FPDFText_GetMatrix(self._handle, position, matrix)
            raw.FPDFText_GetFontInfo(self._handle, position, name, 256, flags)
            along, across = matrix.a * self._cos + matrix.b * self._sin, matrix.b * self._cos - matrix.a * self._sin
            scale = abs(matrix.d * self._cos - matrix.c * self._sin)
            size = round(abs(raw.FPDFText_GetFontSize(self._handle, position)) * scale, 1)
            upright = along > 10 * abs(across) and size > 0
            font = (name.value.decode("latin-1"), size)
            self._of_owner[owner] = self.fonts.setdefault(font, len(self.fonts)) if upright else None
        return self._of_owner[owner]


def main(most_bytes: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform == "linux":  # other systems do not enforce it
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        resource.setrlimit(resource.RLIMIT_DATA, (most_bytes if hard < 0 else min(most_bytes, hard), hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    while line := sys.stdin.buffer.readline():
        size, *limits = json.loads(line)
        for answer in answers(sys.stdin.buffer.read(size), *limits):
            print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
