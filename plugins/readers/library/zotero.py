"""Zotero's export as CSV."""

import re
from collections.abc import Iterator

from toolkit.core import Failure, LibraryEntry, Source

from .base import Item, Library, split_name

_KINDS = {
    "journalarticle": "article",
    "conferencepaper": "inproceedings",
    "book": "book",
    "booksection": "incollection",
}
_KINDS |= {"thesis": "phdthesis", "report": "techreport", "manuscript": "unpublished"}
_COMMON = {name: name for name in "title volume pages publisher doi url issn isbn".split()}
_COMMON |= {"year": "publication_year", "journal": "publication_title", "number": "issue", "abstract": "abstract_note"}
_COMMON |= {"keywords": "manual_tags", "note": "extra"}


class Zotero(Library):
    suffixes = (".csv",)

    def match(self, source: Source) -> float:
        return 0.9 if not source.first_records and {"key", "title"} <= set(source.columns("item_type")) else 0

    def items(self, source: Source) -> Iterator[Item | Failure]:
        for place, row in source.rows(["item_type", "key", "title"]):
            if isinstance(row, Failure):
                yield row
                continue
            entry = LibraryEntry(
                format="zotero",
                key=row["key"],
                kind=_KINDS.get(row["item_type"].lower(), "misc"),
                common={name: row.get(column, "") for name, column in _COMMON.items()},
                names=tuple(split_name(name.strip()) for name in row.get("author", "").split(";") if name.strip()),
            )
            yield Item(place, entry, re.split(r"(?<=\.\w\w\w); |(?<=\.\w\w\w\w); ", row.get("file_attachments", "")))
