"""The files of a LaTeX paper. Archives are read in memory, and no name reaches outside the paper's folder."""

import io
import posixpath
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator

from toolkit.core import MAX_TEXT, InputError, Source

MAX_MEMBERS = 10_000


def is_archive(source: Source) -> bool:
    return source.head[257:262] == b"ustar" or source.head.startswith(b"PK\x03\x04")


def is_main(text: str) -> bool:
    """A figure or a chapter that can be compiled by itself is not a paper."""
    found = re.search(r"^[^%\n]{0,80}\\document(?:class|style)\s*(?:\[[^\]]{0,999}\])?\s*\{([^}]{0,99})", text, re.M)
    return found is not None and found[1] not in ("standalone", "subfiles")


class Folder:
    def __init__(self, source: Source) -> None:
        self.main = source.text(MAX_TEXT)
        self.stem = source.path.stem if source.path else ""
        self._root = source.path.resolve().parent if source.path else None

    def find(self, name: str) -> str | None:
        if self._root is None:
            return None
        for candidate in (f"{name}.tex", name):
            try:
                path = (self._root / candidate).resolve()
                if path.is_relative_to(self._root) and path.is_file():
                    return Source(path).text(MAX_TEXT)
            except (OSError, RuntimeError, ValueError):  # a loop of links, or a name that cannot be a path
                return None
        return None


class Archive:
    def __init__(self, source: Source) -> None:
        self._files: dict[str, str] = {}
        total = 0
        try:
            for count, (name, data) in enumerate(_members(source.data()), 1):
                if len(data) > MAX_TEXT and name.endswith(".bib"):
                    continue  # a whole field's bibliography
                if count > MAX_MEMBERS or (total := total + len(data)) > MAX_TEXT:
                    raise InputError(
                        f"the archive is over the limit of {MAX_MEMBERS:,} files or {MAX_TEXT >> 20} MB of TeX."
                    )
                name = posixpath.normpath(name)
                if data and not name.startswith(("/", "../")) and not posixpath.basename(name).startswith("."):
                    self._files[name] = Source(data).text()
        except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError(f"the archive is cut off, damaged or encrypted ({error}).") from error
        mains = [name for name, text in self._files.items() if is_main(text)]
        if not mains:
            raise InputError("an archive or office file with no LaTeX paper in it. Unpack it, or save it as PDF.")

        def rank(name: str) -> tuple[bool, bool, int]:
            text = self._files[name]
            return not re.search("supp|append|rebut|response|template", name, re.I), "abstract" in text, len(text)

        main = max(mains, key=rank)
        self.main, self._root = self._files[main], posixpath.dirname(main)
        self.stem = posixpath.splitext(posixpath.basename(main))[0]

    def find(self, name: str) -> str | None:
        path = posixpath.normpath(posixpath.join(self._root, name))
        return self._files.get(f"{path}.tex", self._files.get(path))


def _members(data: bytes) -> Iterator[tuple[str, bytes]]:
    """Every member's name, with the content of those that hold TeX. Links are not followed."""
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for entry in archive.infolist():
                with archive.open(entry) as file:
                    yield entry.filename, file.read(MAX_TEXT + 1) if _is_tex(entry.filename) else b""
        return
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as tar:
        for member in tar:
            stream = tar.extractfile(member) if member.isfile() and _is_tex(member.name) else None
            yield member.name, stream.read(MAX_TEXT + 1) if stream else b""


def _is_tex(name: str) -> bool:
    return name.lower().endswith((".tex", ".ltx", ".bbl", ".bib")) and "__MACOSX" not in name
