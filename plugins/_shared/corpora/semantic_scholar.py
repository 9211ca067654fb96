"""The Semantic Scholar API's `s2orc` and `s2orc_v2`: one text, with annotations that give offsets into it."""

import json
from collections.abc import Iterator

from toolkit.core import Paper, RawSection, Reference

from .records import Record, record_id
from .s2orc import marked_text


def is_annotated(record: Record) -> bool:
    return any(isinstance(record.get(key), dict) and "annotations" in record[key] for key in ("content", "body"))


def annotated_text(record: Record) -> tuple[str, Record]:
    content = record.get("content") or record["body"]
    return content.get("text") or "", content.get("annotations") or {}


def spans(annotations: Record, name: str) -> list[Record]:
    """Each annotation is null or a JSON string, and some offsets are strings."""
    found = annotations.get(name) or []
    spans = json.loads(found) if isinstance(found, str) else found
    return sorted(({**s, "start": int(s["start"]), "end": int(s["end"])} for s in spans), key=lambda s: s["start"])


def attributes(span: Record) -> Record:
    return span.get("attributes") or {}


def _references(record: Record) -> Iterator[Reference]:
    """`s2orc` has them in the paper's text, and `s2orc_v2` in a text of their own."""
    apart = record.get("bibliography") or {}
    places = [
        (*annotated_text(record), "bibentry"),
        (apart.get("text") or "", apart.get("annotations") or {}, "bib_entry"),
    ]
    for text, annotations, name in places:
        for place, span in enumerate(spans(annotations, name), 1):
            details = attributes(span)
            yield Reference(
                id=str(details.get("id", place)), text=text[span["start"] : span["end"]], doi=details.get("doi")
            )


def citation_spans(annotations: Record) -> list[Record]:
    return spans(annotations, "bibref") + spans(annotations, "bib_ref")


def annotated_paper(record: Record, details: Record | None = None) -> Paper:
    """`details` may hold a title and an abstract from the API's other data sets."""
    text, annotations = annotated_text(record)
    details = details or {}

    def texts(name: str) -> list[str]:
        return list(dict.fromkeys(text[span["start"] : span["end"]] for span in spans(annotations, name)))

    citations = citation_spans(annotations)
    headers = spans(annotations, "sectionheader") + spans(annotations, "section_header")
    events = {span["start"]: (span, False) for span in spans(annotations, "paragraph")}
    events |= {span["start"]: (span, True) for span in headers}
    sections: list[tuple[str, list[tuple[str, int | None]]]] = [("", [])]
    for start, (span, is_header) in sorted(events.items()):
        piece = text[start : span["end"]]
        if is_header:
            number = attributes(span).get("n") or ""
            sections.append((piece if piece.startswith(number) else f"{number} {piece}", []))
        else:
            inside = [
                (c["start"] - start, c["end"] - start, attributes(c).get("ref_id"))
                for c in citations
                if start <= c["start"] < span["end"]
            ]
            sections[-1][1].append((marked_text(piece, inside), None))
    external = record.get("externalids") or (record.get("openaccessinfo") or {}).get("externalids") or {}
    ids = {key.lower(): value for key, value in external.items()}
    return Paper.build(
        paper_id=record_id(record),
        title=details.get("title") or record.get("title") or next(iter(texts("title")), ""),
        abstract=details.get("abstract") or " ".join(texts("abstract")),
        sections=[RawSection(*section) for section in sections] if events else [RawSection("", text)],
        references=_references(record),
        authors=[each for each in record.get("authors") or [] if isinstance(each, str)],
        doi=ids.get("doi"),
        arxiv_id=ids.get("arxiv"),
    )
