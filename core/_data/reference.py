"""The entries of a paper's reference list."""

import re
import textwrap
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any

from .._text.cleaning import clean
from .._text.entries import entry_parts

_NUMBER = re.compile(r"(?:[*-] )?(?:\[([\w+ ]{1,12})\]\.?|\((\d{1,3})\)|(\d{1,3})(?:\.(?!\d)|(?= [A-Z])))\s*")
_YEAR = re.compile(r"(?<![\d./:–-])((?:1[6-9]|20)\d\d)[a-z]?(?![\w–-]|\.\d)")
_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"<>]{1,100}[^\s\"<>.,;)]")


@dataclass(frozen=True, kw_only=True, slots=True)
class Reference:
    """A work that the paper cites. `text` is the whole entry, and `id` is how `Sentence.citations` names it."""

    id: str
    text: str
    title: str | None = None
    year: int | None = None
    doi: str | None = None

    def likely_title(self) -> str:
        """`title` if the source gave one, and else what looks like it in the text, which may be nothing."""
        return self.title or entry_parts(self.text)[1]

    def short(self) -> str:
        """Authors, year and title, or the start of the entry if these cannot be told."""
        authors, title = entry_parts(self.text)[0], self.likely_title().rstrip(".")
        if not (authors and title):
            return textwrap.shorten(self.text, 140, placeholder="…").rstrip(".")
        year = f" ({self.year})" if self.year else ""
        return f"{authors}{year}, “{textwrap.shorten(title, 140, placeholder='…')}”"

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value is not None}


def completed(reference: Reference) -> Reference:
    """Cleaned, and with the year and the DOI of its text if it has none."""
    text = clean(reference.text, citations=False)
    year, doi = _YEAR.search(text), _DOI.search(text)
    return replace(
        reference,
        id="".join(reference.id.split()),
        text=text,
        title=clean(reference.title or "", citations=False) or None,
        year=reference.year or (int(year[1]) if year else None),
        doi=reference.doi or (doi[0] if doi else None),
    )


def listed_references(paragraphs: Iterable[str]) -> list[Reference]:
    """From a list with an entry in each paragraph. An entry's id is its printed number or key, else its place."""
    entries: list[tuple[str, str]] = []
    for paragraph in filter(None, map(str.strip, paragraphs)):
        number = _NUMBER.match(paragraph)
        if not number and entries and (entries[-1][0] or len(paragraph) < 30):
            if not re.search(r"\d{4}.*\.$", entries[-1][1]) or len(paragraph) < 60:
                entries[-1] = (entries[-1][0], f"{entries[-1][1]} {paragraph}")
        elif number:
            entries.append((number[number.lastindex or 0], paragraph[number.end() :]))
        else:
            entries.append(("", re.sub(r"^[*-] ", "", paragraph)))
    ids = [number or str(place) for place, (number, _) in enumerate(entries, 1)]
    if len(set(ids)) < len(ids):
        ids = [str(place + 1) for place in range(len(ids))]
    return [Reference(id=each, text=text) for each, (_, text) in zip(ids, entries, strict=True)]
