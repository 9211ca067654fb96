"""A paper as every stage sees it: immutable, cleaned and split into sentences."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from .._base.errors import InputError
from .._base.files import check_format
from .._text.abstracts import is_abstract_label
from .._text.cleaning import clean, normalize
from .._text.roles import assign_roles, outline_depths
from .._text.sentences import split_sentences
from .entry import LibraryEntry
from .reference import Reference, completed, listed_references
from .section import PlacedSentence, RawSection, Section, Sentence, from_columns, to_columns
from .splitting import Splitter, lines_of

MAX_TEXT = 16 * 2**20  # characters; a long thesis has one million
# Reading takes plugins, which this layer cannot know. The pipeline layer puts its function here.
text_readers: list[Callable[[str], "Paper"]] = []

_DETAILS = ("source", "field", "authors", "year", "doi", "arxiv_id")


@dataclass(frozen=True, kw_only=True)
class Paper:
    """A paper, cleaned and split into sentences. Make one with `read`, `Paper.from_text` or `Paper.build`."""

    paper_id: str
    title: str = ""
    abstract_sentences: tuple[Sentence, ...] = ()
    sections: tuple[Section, ...] = ()
    source: str | None = None
    field: str | None = None
    authors: tuple[str, ...] = ()
    year: int | None = None
    doi: str | None = None
    arxiv_id: str | None = None
    warnings: tuple[str, ...] = ()
    references: tuple[Reference, ...] = ()
    entry: LibraryEntry | None = None

    @property
    def abstract(self) -> str:
        return " ".join(sentence.text for sentence in self.abstract_sentences)

    @cached_property
    def parts(self) -> tuple[Section, ...]:
        """The abstract as a section, if there is one, and then the sections that have sentences of their own."""
        abstract = Section(heading="Abstract", role="abstract", sentences=self.abstract_sentences)
        return tuple(section for section in (abstract, *self.sections) if section.sentences)

    @cached_property
    def sentences(self) -> tuple[PlacedSentence, ...]:
        """Every sentence in reading order, the abstract's first."""
        placed = ((number, part, each) for number, part in enumerate(self.parts) for each in part.sentences)
        return tuple(
            PlacedSentence(
                text=each.text,
                paragraph=each.paragraph,
                page=each.page,
                cites=each.cites,
                citations=each.citations,
                label=each.label,
                index=index,
                part=number,
                heading=part.heading,
                role=part.role,
            )
            for index, (number, part, each) in enumerate(placed)
        )

    @cached_property
    def word_count(self) -> int:
        return sum(len(sentence.text.split()) for sentence in self.sentences)

    @classmethod
    def build(
        cls,
        *,
        paper_id: str = "",
        title: str = "",
        abstract: str | Sequence[tuple[str, int | None]] = "",
        sections: Iterable[RawSection] = (),
        references: Iterable[Reference] = (),
        **details: Any,
    ) -> Self:
        """Clean raw text, split it and give the sections their roles. `details` are the other fields.

        Boilerplate is dropped. Without `references`, they are taken from a section that is headed so. Without a
        `paper_id` the paper gets a hash of its text. A label such as "Methods:" in the abstract becomes `label`.
        """
        raw = list(sections)
        texts = [abstract, *(section.text for section in raw)]
        if sum(len(text) if isinstance(text, str) else sum(len(part) for part, _ in text) for text in texts) > MAX_TEXT:
            raise InputError(f"its text is over the limit of {MAX_TEXT >> 20} MB.")
        headings = [clean(section.heading) for section in raw]
        outline = [(heading, section.level) for heading, section in zip(headings, raw, strict=True)]
        roles, depths = assign_roles(outline), outline_depths(outline)
        parents = {
            heading for heading, depth, below in zip(headings, depths, depths[1:], strict=False) if below > depth
        }
        lists = (section.text for section, role in zip(raw, roles, strict=True) if role == "references")
        entries = list(references) or listed_references(line for text in lists for line, _ in lines_of(text))
        splitter = Splitter(tuple(map(completed, entries)), texts)
        summary = splitter.abstract(" ".join(abstract.split()) if isinstance(abstract, str) else abstract)
        had_abstract = bool(summary)
        body = []
        for heading, role, section in zip(headings, roles, raw, strict=True):
            if role == "abstract" and not had_abstract:
                summary += splitter.abstract(section.text, heading if is_abstract_label(heading) else "")
            elif role not in ("references", "boilerplate"):
                role = "other" if role == "abstract" else role
                body.append(Section(heading=heading, role=role, sentences=splitter.sentences(section.text)))
        if summary:
            opening = _without_repeats(body[:2], summary)
            repeated = sum(len(old.sentences) - len(new.sentences) for old, new in zip(body, opening, strict=False))
            if repeated >= len(summary) / 2:
                body[:2] = opening
        parents.discard("")
        paper = cls(
            paper_id=paper_id,
            title=clean(title, citations=False),
            abstract_sentences=summary,
            references=splitter.references,
            sections=tuple(section for section in body if section.sentences or section.heading in parents),
            **{**details, "authors": tuple(filter(None, map(normalize, details.get("authors", ()))))},
        )
        return paper if paper_id else replace(paper, paper_id=paper.digest()[:8])

    @classmethod
    def from_text(cls, text: str, *, paper_id: str | None = None, title: str | None = None) -> "Paper":
        """Read one paper from plain text or Markdown. Raises `InputError` if it holds no prose."""
        paper = text_readers[0](text)
        return replace(paper, paper_id=paper_id or paper.paper_id, title=title or paper.title)

    def without_abstract(self) -> Self:
        """The paper with no abstract, and without the body's sentences that repeat it."""
        sections = tuple(_without_repeats(self.sections, self.abstract_sentences))
        return replace(self, abstract_sentences=(), sections=sections)

    def with_abstract(self, text: str) -> Self:
        """The paper with this clean text as its abstract."""
        return replace(self, abstract_sentences=tuple(Sentence(text=each) for each in split_sentences(text)))

    def digest(self) -> str:
        """A hash of the title, headings and sentences: equal for copies of one paper under any name."""
        content = [self.title, [(part.heading, [each.text for each in part.sentences]) for part in self.parts]]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()

    def to_dict(self) -> dict[str, Any]:
        """The row that `toolkit read --format jsonl` prints. `from_dict` restores all of it."""
        row: dict[str, Any] = {"paper_id": self.paper_id, "title": self.title, "abstract": self.abstract}
        row["sections"] = [
            {"heading": section.heading, "role": section.role, **to_columns(section.sentences)}
            for section in self.sections
        ]
        row["abstract_parts"] = to_columns(self.abstract_sentences)
        row.update({name: value for name in _DETAILS if (value := getattr(self, name))})
        row["references"] = [reference.to_dict() for reference in self.references]
        row.update({"entry": self.entry.to_dict()} if self.entry else {})
        row.update(authors=list(self.authors), warnings=list(self.warnings))
        return {**row, "format": "toolkit-paper", "version": 1}

    @classmethod
    def from_dict(cls, row: Mapping[str, Any]) -> Self:
        check_format({"format": "toolkit-paper", "version": 1, **row}, "toolkit-paper", 1)
        details = {name: row[name] for name in _DETAILS if row.get(name)}
        if "year" in details:
            details["year"] = int(found[0]) if (found := re.search(r"\d{4}", str(details["year"]))) else None
        abstract = row.get("abstract_parts") or {"sentences": split_sentences(row.get("abstract") or "")}
        return cls(
            paper_id=str(row["paper_id"]),
            title=normalize(row.get("title") or ""),
            abstract_sentences=from_columns(abstract),
            sections=tuple(
                Section(
                    heading=normalize(each.get("heading") or ""),
                    role=each.get("role") or "other",
                    sentences=from_columns(each),
                )
                for each in row["sections"]
            ),
            entry=LibraryEntry.from_dict(row["entry"]) if row.get("entry") else None,
            warnings=tuple(row.get("warnings", ())),
            references=tuple(Reference(**each) for each in row.get("references", ()) if isinstance(each, Mapping)),
            **{**details, "authors": tuple(row.get("authors", ()))},
        )


def _without_repeats(sections: Sequence[Section], abstract: Sequence[Sentence]) -> list[Section]:
    """Matching is by shared word trigrams, since a repeat often differs by OCR noise or a few words."""

    def trigrams(text: str) -> list[tuple[str, ...]]:
        words = re.findall(r"\w+", text.lower())
        return list(zip(words, words[1:], words[2:], strict=False))

    exact = {sentence.text for sentence in abstract}
    known = set(trigrams(" ".join(sentence.text for sentence in abstract)))

    def repeats(text: str) -> bool:
        own = trigrams(text)
        return text in exact or (len(own) >= 3 and sum(gram in known for gram in own) >= 0.6 * len(own))

    return [
        replace(section, sentences=tuple(each for each in section.sentences if not repeats(each.text)))
        for section in sections
    ]
