"""One input, as readers see it: bytes, text, JSON records or CSV rows, unzipped and decoded."""

import contextlib
import copy
import gzip
import io
import json
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from .._base.batching import batched
from .._base.errors import Failure, InputError
from .._text.cleaning import COLOUR_CODES
from .csv import find_header, table_rows
from .encoding import detect_encoding

MAX_BYTES = 256 * 2**20  # of a document, unpacked
MAX_LINE = 64 * 2**20  # of one record in a corpus, which may itself be of any size
_HEAD = 2**16


def _plain(text: str) -> str:
    text = COLOUR_CODES.sub("", text.lstrip("\ufeff")).replace("\0", "").replace("\xa0", " ")
    return text.replace("\r\n", "\n").replace("\r", "\n")


class Source:
    """A file or bytes. Its methods raise `InputError` with the cause; the caller adds the name."""

    def __init__(self, content: Path | bytes, name: str | None = None) -> None:
        self.path = content if isinstance(content, Path) else None
        self.name = name or (str(content) if self.path else "input")
        self._content = content
        self._part: list[tuple[int, str | None]] | None = None

    @property
    def suffix(self) -> str:
        """The name's ending in lower case, before any ".gz"."""
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @contextlib.contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The content from its start, gunzipped if need be."""
        try:
            with io.BytesIO(self._content) if isinstance(self._content, bytes) else self._content.open("rb") as raw:
                zipped = raw.read(2) == b"\x1f\x8b"
                raw.seek(0)
                yield gzip.GzipFile(fileobj=raw) if zipped else raw  # type: ignore[misc]
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError("the gzip data is cut off or damaged.") from error
        except OSError as error:
            raise InputError(f"cannot be opened ({error.strerror or error}).") from error

    @cached_property
    def head(self) -> bytes:
        """The first 64 KB, or as much of them as can be unpacked."""
        head = b""
        try:
            with self.open() as stream:
                while len(head) < _HEAD and (chunk := stream.read(1024)):
                    head += chunk
        except InputError:
            if not head:
                raise
        return head

    @cached_property
    def _encoding(self) -> str:
        return detect_encoding(self.head)

    @cached_property
    def head_text(self) -> str:
        """`head` as text without leading space; empty for a binary file."""
        try:
            return _plain(self.head.decode(self._encoding, "replace")).lstrip()
        except InputError:
            return ""

    def data(self, limit: int | None = None) -> bytes:
        """All the bytes. `limit` lowers the usual limit on their number."""
        limit = min(limit or MAX_BYTES, MAX_BYTES)
        chunks, size = [], 0
        with self.open() as stream:
            while chunk := stream.read(2**22):
                chunks.append(chunk)
                if (size := size + len(chunk)) > limit:
                    raise InputError(f"larger than the limit of {limit >> 20} MB for one document of its kind.")
        return b"".join(chunks)

    def text(self, limit: int | None = None) -> str:
        """All the text, with "\\n" for every line end."""
        text = self.data(limit).decode(self._encoding, "replace")
        return _plain(text)

    def lines(self) -> Iterator[str]:
        """The lines with their ends, streamed."""
        for line in self._lines():
            if line is None:
                raise InputError(f"a line is longer than the limit of {MAX_LINE >> 20} MB.")
            yield line

    def _lines(self) -> Iterator[str | None]:
        """None stands for a line that is too long."""
        encoding = self._encoding
        with self.open() as stream:
            text = io.TextIOWrapper(stream, encoding, "replace")
            while line := text.readline(MAX_LINE + 1):
                yield line.lstrip("\ufeff") if len(line) <= MAX_LINE else None
                while line and not line.endswith("\n"):
                    line = text.readline(MAX_LINE)

    def records(self) -> Iterator[tuple[str, dict[str, Any] | Failure]]:
        """(place, object) for each record of JSON Lines, a JSON array or one JSON object."""
        if self._part is None and self._is_one_document():
            parsed = self._parse(self.text(), self.name)
            if isinstance(parsed, list):
                for number, item in enumerate(parsed, 1):
                    yield self._checked(f"{self.name}, record {number}", item)
            else:
                yield self._checked(self.name, parsed)
            return
        for number, line in enumerate(self._lines(), 1) if self._part is None else self._part:
            place = f"{self.name}, line {number}"
            if line is None:
                yield place, Failure(source=place, message=f"the line is longer than the limit of {MAX_LINE >> 20} MB.")
            elif line.strip(" \t\n\x1a"):
                yield self._checked(place, self._parse(line, place))

    def parts(self, count: int) -> "Iterator[Source | Failure]":
        """Copies whose `records` are each so many lines of this JSON Lines, which they carry with them."""
        if self._is_one_document() or not (self.path and self.first_records):
            yield self
            return
        try:
            for lines in batched(enumerate(self._lines(), 1), count):
                part = copy.copy(self)
                part._part = lines
                yield part
        except InputError as error:
            yield Failure(source=self.name, message=str(error))

    @cached_property
    def first_records(self) -> list[dict[str, Any]]:
        """The sound ones among the first few records, by which to tell a layout. Empty if this is not JSON."""
        found = []
        if self.head_text.startswith(("{", "[")) or self.suffix in (".jsonl", ".ndjson"):
            with contextlib.suppress(InputError):
                for _, (_, record) in zip(range(5), self.records(), strict=False):
                    if not isinstance(record, Failure):
                        found.append(record)
        return found

    def columns(self, including: str) -> list[str]:
        """The names in a CSV header that has this column, in lower case with "_" for spaces. Empty if there is none."""
        header = find_header(self, including)
        return header[2] if header else []

    def rows(self, columns: Sequence[str]) -> Iterator[tuple[str, dict[str, str] | Failure]]:
        """(place, row) for each row of a CSV table that has all these columns."""
        return table_rows(self, columns)

    def _is_one_document(self) -> bool:
        lines = [line.rstrip() for line in self.head_text.split("\n", 4)[:4] if line.strip()]
        if not lines or lines[0].startswith("["):
            return bool(lines)
        return lines[0].startswith("{") and len(lines) > 1 and not any(line.startswith("{") for line in lines[1:])

    @staticmethod
    def _parse(text: str, place: str) -> Any:
        try:
            return json.loads(text, strict=False)
        except RecursionError:
            return Failure(source=place, message="the JSON is nested too deeply.")
        except ValueError as error:
            return Failure(source=place, message=f"not valid JSON, or cut off ({error}).")

    @staticmethod
    def _checked(place: str, item: Any) -> tuple[str, dict[str, Any] | Failure]:
        if isinstance(item, dict | Failure):
            return place, item
        return place, Failure(source=place, message="a record must be a JSON object.")
