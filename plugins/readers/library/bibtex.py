"""BibTeX and BibLaTeX, as Zotero, JabRef and Mendeley write them."""

import re
from collections.abc import Iterator
from typing import Any

from toolkit.core import MAX_TEXT, Failure, LibraryEntry, Source

from .._bibtex import name_parts, parse_bibtex, plain_text
from .base import Item, Library

_COMMON = "title year journal booktitle volume number pages publisher keywords abstract issn isbn".split()
_BIBLATEX = {"journaltitle": "journal", "date": "year"}
_ENTRY = re.compile(r"^\s*@(?!comment|string|preamble)[a-z]+\s*[{(]\s*[^\s,]*\s*,", re.I | re.M)


class Bibtex(Library):
    suffixes = (".bib", ".bibtex")

    def match(self, source: Source) -> float:
        if source.suffix in self.suffixes:
            return 0.9 if source.head_text else 0
        return (
            0.8
            if source.head_text[:1] in ("@", "%") and _ENTRY.search(source.head_text) and source.suffix != ".tex"
            else 0
        )

    def items(self, source: Source) -> Iterator[Item | Failure]:
        from bibtexparser.model import Entry, ParsingFailedBlock

        library = parse_bibtex(source.text(16 * MAX_TEXT), raw=True)
        strings = {each.key.lower(): each.value for each in library.strings}
        for block in library.blocks:
            place = f"{source.name}, line {(block.start_line or 0) + 1}"
            # An entry that repeats a key or a field is flagged, but whole.
            found = block.ignore_error_block if isinstance(block, ParsingFailedBlock) else block
            if isinstance(found, Entry) and all(_is_closed(each.value) for each in found.fields):
                yield _item(place, found, strings)
            elif found is None or isinstance(found, Entry):
                opening = " ".join((block.raw or "").split())[:60]
                yield Failure(source=place, message=f"the entry '{opening}' is cut off, or its braces do not match.")


def _item(place: str, entry: Any, strings: dict[str, str]) -> Item:
    fields = tuple((field.key, _resolved(field.value, strings)) for field in entry.fields)
    values = {name.lower(): "".join(map(_unwrapped, _pieces(value))) for name, value in fields}
    values = {new: values[old] for old, new in _BIBLATEX.items() if old in values} | values
    common = {name: plain_text(values[name]) for name in _COMMON if name in values}
    common |= {name: re.sub(r"[{}\\]", "", values[name]).strip() for name in ("doi", "url", "eprint") if name in values}
    names = tuple(name_parts(values.get("author", "")))
    record = LibraryEntry(
        format="bibtex", key=entry.key, kind=entry.entry_type, fields=fields, common=common, names=names
    )
    return Item(place, record, [path for name in ("file", "pdf", "local-url") for path in _paths(values.get(name, ""))])


def _pieces(value: str) -> list[str]:
    """A value's parts between the # that join them."""
    pieces, depth, quoted = [""], 0, False
    for token in re.findall(r'\\.|[^\\{}"#]+|.', value, re.S):
        depth += (token == "{") - (token == "}")
        quoted ^= token == '"' and not depth
        if token == "#" and not (depth or quoted):
            pieces.append("")
        else:
            pieces[-1] += token
    return [each.strip() for each in pieces]


def _resolved(value: str, strings: dict[str, str]) -> str:
    """With the file's own abbreviations written out, so that the entry stands alone."""
    return " # ".join(strings.get(each.lower(), each) for each in _pieces(value))


def _is_closed(value: str) -> bool:
    """A comma left out makes a value run on past its brace."""
    return all(piece.endswith(("}", '"')) for piece in _pieces(value) if piece.startswith(("{", '"')))


def _unwrapped(piece: str) -> str:
    return piece[1:-1] if piece[:1] in ("{", '"') else piece


def _paths(value: str) -> Iterator[str]:
    """Files are parted by ";", and each is a path or "description:path:type". A backslash escapes those signs."""
    value = re.sub(r"\{?\\([_&%#$])\}?", r"\1", value.replace("$\\backslash$", "\\"))
    for attachment in filter(None, re.split(r"(?<!\\);", value)):
        parts = (
            re.split(r"(?<!\\):(?![\\/]{2}[^\\/])", attachment)
            if not re.match(r"[A-Za-z]:[\\/]|file:", attachment)
            else [attachment]
        )
        if len(parts) > 3 and len(parts[1]) == 1:
            parts[1:3] = [f"{parts[1]}:{parts[2]}"]  # a drive's colon that was not escaped
        path = re.sub(r"\\([:;\\])", r"\1", parts[1] if len(parts) > 2 else ":".join(parts))
        yield path
        if "{" in path:  # Mendeley writes accents in TeX
            yield plain_text(path)
