"""The layout of Science Parse, which MuP's JSON Lines also use: `title`, `abstractText` and `sections`."""

import re
from typing import Any

from toolkit.core import Paper, RawSection

from .records import Record, record_id, reference_of, year_of


def parsed_paper(fields: Record, paper_id: str) -> Paper:
    authors: list[Any] = fields.get("authors") or []
    return Paper.build(
        paper_id=paper_id,
        title=fields.get("title") or "",
        abstract=fields.get("abstractText") or "",
        sections=[
            RawSection(each.get("heading") or "", each.get("text") or "") for each in fields.get("sections") or []
        ],
        references=[
            reference_of(str(place), {**entry, "authors": entry.get("author")})
            for place, entry in enumerate(fields.get("references") or [], 1)
            if isinstance(entry, dict)
        ],
        authors=[author.get("name") or "" if isinstance(author, dict) else author for author in authors],
        year=year_of(fields.get("year")),
    )


def is_mup(record: Record) -> bool:
    fields = record["paper"] if isinstance(record.get("paper"), dict) else record
    return "paper_id" in record and "format" not in record and ("abstractText" in fields or _has_text_sections(fields))


def _has_text_sections(fields: Record) -> bool:
    sections = fields.get("sections")
    return isinstance(sections, list) and any(isinstance(each, dict) and "text" in each for each in sections)


def is_science_parse(record: Record) -> bool:
    fields = record["metadata"] if isinstance(record.get("metadata"), dict) else record
    return "paper_id" not in record and ("abstractText" in fields or _has_text_sections(fields))


def mup_paper(record: Record) -> Paper:
    return parsed_paper(record.get("paper") or record, record_id(record))


def science_parse_paper(record: Record) -> Paper:
    name = record_id(record) or re.sub(r"\.pdf$", "", record.get("name") or "")
    return parsed_paper(record.get("metadata") or record, name if name != "empty" else "")
