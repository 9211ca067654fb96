"""CSL-JSON. It has no field for attachments, but some exports add `file`."""

import html
import re
from collections.abc import Iterator
from functools import partial

from toolkit.core import Failure, LibraryEntry, Source, superscript

from ..._shared.corpora.records import Record, convert
from .base import Item, Library

_KINDS = {"article-journal": "article", "paper-conference": "inproceedings", "book": "book", "chapter": "incollection"}
_KINDS |= {"thesis": "phdthesis", "report": "techreport", "manuscript": "unpublished"}
_OTHER_KINDS = (
    "article",
    "webpage",
    "document",
    "dataset",
    "software",
    "speech",
    "article-magazine",
    "article-newspaper",
)
_COMMON = {name.lower(): name for name in "title volume publisher abstract DOI URL ISSN ISBN note".split()}
_COMMON |= {"journal": "container-title", "number": "issue", "pages": "page", "keywords": "keyword"}


class Csl(Library):
    suffixes = (".json",)

    def match(self, source: Source) -> float:
        def fits(record: Record) -> bool:
            return str(record.get("type")) in (*_KINDS, *_OTHER_KINDS) and bool(record.keys() & {"title", "author"})

        return 0.85 if any(map(fits, source.first_records)) else 0

    def items(self, source: Source) -> Iterator[Item | Failure]:
        return (convert(place, record, partial(_item, place)) for place, record in source.records())


def _item(place: str, record: Record) -> Item:
    common = {name: _plain(record[key]) for name, key in _COMMON.items() if record.get(key)}
    common["year"] = "".join(re.findall(r"\d{4}", str(record.get("issued", "")))[:1])
    key = str(record.get("citation-key") or record.get("id") or "").rpartition("/")[2]
    names = tuple(map(_name, record.get("author") or ()))
    entry = LibraryEntry(
        format="csl", key=key, kind=_KINDS.get(record.get("type", ""), "misc"), common=common, names=names
    )
    return Item(place, entry, str(record.get("file") or "").split(";"))


def _plain(value: object) -> str:
    """Titles may hold a few tags of HTML, and abstracts those of JATS."""
    text = str(value[0] if isinstance(value, list) else value)
    text = re.sub(r"<sup>([^<]*)</sup>", lambda match: superscript(match[1]), text)
    return html.unescape(re.sub(r"</?(?:i|b|sub|sc|span|p|jats:\w+)(?: [^<>]*)?>", "", text))


def _name(person: Record) -> tuple[str, str]:
    family = (person.get(key) for key in ("literal", "dropping-particle", "non-dropping-particle", "family", "suffix"))
    return " ".join(filter(None, family)), person.get("given") or ""
