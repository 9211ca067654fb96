"""Papers in the layouts of S2ORC 20190928, S2ORC 20200705 and CORD-19, which share their paragraphs' form."""

import itertools
import re
from collections.abc import Iterable
from pathlib import Path

from toolkit.core import Paper, RawSection, Reference, cite

from .records import Record, record_id, reference_of, year_of

_NUMERIC_CITATION = re.compile(r"([\[(]?)\d{1,3}(?: ?[,–-] ?\d{1,3})*([\]),]?)")
_DETAILS = ("title", "abstract", "authors", "year", "doi", "arxiv_id", "mag_field_of_study")


def details_of(metadata: Record) -> Record:
    """What a paper takes from a record of metadata."""
    return {key: metadata[key] for key in _DETAILS if metadata.get(key)}


def parse_of(record: Record) -> Record:
    """The part of a record that holds `body_text`."""
    parses = [record.get(key) or {} for key in ("grobid_parse", "latex_parse")]
    return next((parse for parse in parses if parse.get("body_text")), record)


def metadata_beside(parses: Path) -> Path | None:
    """The metadata shard of S2ORC 20200705 that goes with a shard of parses."""
    name = parses.name.replace("pdf_parses", "metadata")
    places = (parses.resolve().parent.parent / "metadata" / name, parses.with_name(name))
    is_shard = name != parses.name or parses.resolve().parent.name == "pdf_parses"  # the sample's have one name
    return next((place for place in places if is_shard and place != parses and place.is_file()), None)


def marked_text(text: str, citations: Iterable[tuple[int, int, str | None]]) -> str:
    """Mark these spans, each with the id of its reference. One that is only numbers is a marker, to be removed."""
    pieces, done = [], 0
    for start, end, reference in citations:
        if start >= done:
            printed, ids = text[start:end], [reference] if reference else []
            numbers = _NUMERIC_CITATION.fullmatch(printed)
            pieces += [text[done:start], numbers[1] + cite(ids) + numbers[2] if numbers else cite(ids, printed)]
            done = end
    return "".join(pieces) + text[done:]


def _text(paragraph: Record) -> str:
    spans = [(int(span["start"]), int(span["end"]), span.get("ref_id")) for span in paragraph.get("cite_spans") or []]
    return marked_text(paragraph.get("text") or "", spans)


def _names(authors: list[Record] | None) -> list[str]:
    names = ([each.get("first"), *(each.get("middle") or []), each.get("last")] for each in authors or [])
    return [" ".join(filter(None, name)) for name in names]


def _references(parse: Record) -> list[Reference]:
    entries = (parse.get("bib_entries") or {}).items()
    return [reference_of(key, {**entry, "authors": _names(entry.get("authors"))}) for key, entry in entries]


def s2orc_paper(record: Record, metadata: Record | None = None) -> Paper:
    metadata = {**record, **(record.get("metadata") or {}), **(metadata or {})}
    parse = parse_of(record)
    abstract = metadata.get("abstract") or parse.get("abstract") or ""
    groups = itertools.groupby(parse.get("body_text") or [], key=lambda paragraph: paragraph.get("section") or "")
    return Paper.build(
        paper_id=record_id(record),
        title=metadata.get("title") or "",
        abstract=abstract if isinstance(abstract, str) else [(_text(each), None) for each in abstract],
        sections=[RawSection(heading, [(_text(each), None) for each in group]) for heading, group in groups],
        field=next(iter(metadata.get("mag_field_of_study") or []), None),
        references=_references(parse),
        authors=_names(metadata.get("authors")),
        year=year_of(metadata.get("year")),
        doi=metadata.get("doi"),
        arxiv_id=metadata.get("arxiv_id"),
    )
