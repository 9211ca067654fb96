"""The Semantic Scholar API's `s2orc` and `s2orc_v2`: one text, with annotations that give offsets into it."""

import json

from toolkit.core import Paper, RawSection

from .._shared.records import Record, RecordReader, record_id
from .._shared.s2orc import marked_text


def _spans(annotations: Record, name: str) -> list[Record]:
    """Each annotation is null or a JSON string, and some offsets are strings."""
    found = annotations.get(name) or []
    spans = json.loads(found) if isinstance(found, str) else found
    return sorted(({**s, "start": int(s["start"]), "end": int(s["end"])} for s in spans), key=lambda s: s["start"])


class SemanticScholar(RecordReader):
    def fits(self, record: Record) -> bool:
        return any(isinstance(record.get(key), dict) and "annotations" in record[key] for key in ("content", "body"))

    def paper(self, record: Record) -> Paper:
        content = record.get("content") or record["body"]
        text, annotations = content.get("text") or "", content.get("annotations") or {}

        def texts(name: str) -> list[str]:
            return list(dict.fromkeys(text[span["start"] : span["end"]] for span in _spans(annotations, name)))

        citations = _spans(annotations, "bibref") + _spans(annotations, "bib_ref")
        headers = _spans(annotations, "sectionheader") + _spans(annotations, "section_header")
        events = {span["start"]: (span, False) for span in _spans(annotations, "paragraph")}
        events |= {span["start"]: (span, True) for span in headers}
        sections: list[tuple[str, list[tuple[str, int | None]]]] = [("", [])]
        for start, (span, is_header) in sorted(events.items()):
            piece = text[start : span["end"]]
            if is_header:
                number = (span.get("attributes") or {}).get("n") or ""
                sections.append((piece if piece.startswith(number) else f"{number} {piece}", []))
            else:
                inside = [
                    (c["start"] - start, c["end"] - start) for c in citations if start <= c["start"] < span["end"]
                ]
                sections[-1][1].append((marked_text(piece, inside), None))
        ids = {key.lower(): value for key, value in (record.get("externalids") or {}).items()}
        return Paper.build(
            paper_id=record_id(record),
            title=record.get("title") or next(iter(texts("title")), ""),
            abstract=" ".join(texts("abstract")),
            sections=[RawSection(*section) for section in sections] if events else [RawSection("", text)],
            authors=[each for each in record.get("authors") or [] if isinstance(each, str)],
            doi=ids.get("doi"),
            arxiv_id=ids.get("arxiv"),
        )
