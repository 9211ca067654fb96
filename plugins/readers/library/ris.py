"""RIS, as Zotero, EndNote, Mendeley and publishers write it."""

import re
from collections.abc import Iterator

from toolkit.core import MAX_TEXT, Failure, LibraryEntry, Source

from .base import Item, Library, split_name

_START = re.compile(r"^\s*TY {1,2}- ", re.M)
_TAG = re.compile(r"^[ \t]*([A-Z][A-Z0-9]) {1,2}-(?: |$)", re.M)
_KINDS = {"JOUR": "article", "EJOUR": "article", "CONF": "inproceedings", "CPAPER": "inproceedings", "BOOK": "book"}
_KINDS |= {"CHAP": "incollection", "THES": "phdthesis", "RPRT": "techreport", "UNPB": "unpublished"}
_COMMON = {
    "title": "TI T1",
    "year": "PY Y1 DA",
    "journal": "JF T2 JO JA",
    "volume": "VL",
    "number": "IS",
    "publisher": "PB",
    "doi": "DO",
    "url": "UR",
    "abstract": "AB N2",
    "issn": "SN",
}


class Ris(Library):
    suffixes = (".ris",)

    def match(self, source: Source) -> float:
        return 0.9 if _START.search(source.head_text[:500]) or (source.suffix == ".ris" and source.head_text) else 0

    def items(self, source: Source) -> Iterator[Item | Failure]:
        import rispy

        for number, text in enumerate(_START.split(source.text(16 * MAX_TEXT))[1:], 1):
            place, text = f"{source.name}, entry {number}", _TAG.sub(r"\1  - ", f"TY  - {text}")
            tags = {tag: tag for tag in _TAG.findall(text)}
            if "ER" not in tags:
                yield Failure(source=place, message="the entry is cut off: it has no line 'ER  - '.")
                continue
            # A wrapped line is joined first, since rispy takes it for one more value of a tag that repeats.
            whole = re.sub(r"\s*\n(?![A-Z][A-Z0-9]  - )\s*", " ", text)
            (record,) = rispy.loads(whole, mapping=tags, list_tags=list(tags), delimiter_tags_mapping={})
            yield _item(place, {tag: [values] if isinstance(values, str) else values for tag, values in record.items()})


def _item(place: str, record: dict[str, list[str]]) -> Item:
    def values(tags: str) -> list[str]:
        return [value for tag in tags.split() for value in record.get(tag, ()) if value]

    common = {name: found[0] for name, tags in _COMMON.items() if (found := values(tags))}
    common |= {"pages": "–".join(values("SP EP")), "keywords": ", ".join(values("KW"))}
    entry = LibraryEntry(
        format="ris",
        key="".join(values("ID")[:1]),
        kind=_KINDS.get(record["TY"][0], "misc"),
        fields=tuple((tag, value) for tag, each in record.items() for value in each),
        common=common,
        names=tuple(map(split_name, values("AU A1"))),
    )
    return Item(place, entry, values("L1 L2 L4"))
