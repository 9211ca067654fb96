"""The words on each page, with their place and font. PDFium reads them in a process with bounded time and memory."""

import atexit
import contextlib
import json
import os
import re
import subprocess
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from toolkit.core import InputError

MAX_PAGES = 2000
MAX_PAGE_CHARACTERS = 100_000
MAX_SECONDS = 120
MAX_MEMORY = 768 * 2**20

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


class _Worker:
    """The process. It serves one file after another, and is replaced once a file has ended it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._parent = 0
        atexit.register(self.stop)

    def stop(self) -> None:
        process, self._process = self._process, None
        if process and self._parent == os.getpid():
            process.kill()
            with contextlib.suppress(OSError):
                process.communicate()

    def answers(self, data: bytes) -> Iterator[Any]:
        if not self._process or self._process.poll() is not None or self._parent != os.getpid():
            command = [sys.executable, "-P", str(Path(__file__).with_name("pdfium_worker.py")), str(MAX_MEMORY)]
            places = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=places)
            self._parent = os.getpid()
        requests, replies = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        timer = threading.Timer(MAX_SECONDS, self._process.kill)
        timer.start()
        finished = False
        try:
            with contextlib.suppress(OSError):  # it has died, which the lack of a reply will show
                requests.write(json.dumps([len(data), MAX_PAGES, MAX_PAGE_CHARACTERS]).encode() + b"\n" + data)
                requests.flush()
            while (line := replies.readline()).endswith(b"\n"):
                answer = json.loads(line)
                finished = not isinstance(answer, dict)
                if isinstance(answer, str):
                    raise InputError(answer)
                if finished:
                    return
                yield answer
            raise InputError(
                f"the PDF takes over {MAX_SECONDS} s or {MAX_MEMORY >> 20} MB to read, or is damaged. If it has a very "
                "detailed figure, save a copy without that page."
            )
        finally:
            timer.cancel()
            if not finished:
                self.stop()


_WORKER = _Worker()


@contextlib.contextmanager
def open_pdf(data: bytes) -> Iterator[tuple[dict[str, str], Iterator[Page]]]:
    """The file's metadata, and its pages as they are asked for."""
    if b"%%EOF" not in data.rstrip(b"\0")[-4096:]:
        raise InputError("the PDF is cut off: it has no end marker. Download it again.")
    with _WORKER.lock, contextlib.closing(cast(Any, _WORKER.answers(data))) as answers:
        yield next(answers), (_page(number, answer) for number, answer in enumerate(answers, 1))


def _page(number: int, answer: dict[str, Any]) -> Page:
    fonts = []
    for name, size in answer["fonts"]:
        family = re.sub(r"^[A-Z]{6}\+|\+\w{2}$", "", name)
        fonts.append(Font(family, size, bool(_BOLD.search(family)), bool(_ITALIC.search(family))))
    words = [Word(text, left, right, y, fonts[font], space) for text, left, right, y, font, space in answer["words"]]
    return Page(number, answer["height"], words, answer["text"])
