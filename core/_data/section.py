"""Sentences and sections, and their stored form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .._text.cleaning import normalize


@dataclass(frozen=True, kw_only=True, slots=True)
class Sentence:
    """One sentence. `paragraph` counts from 0 within its section, and `page` from 1.

    `cites` says that a citation stood in it, and `citations` has the ids of those that are in the reference list.
    In a structured abstract, `label` names its part.
    """

    text: str
    paragraph: int = 0
    page: int | None = None
    cites: bool = False
    citations: tuple[str, ...] = ()
    label: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Section:
    heading: str
    role: str
    sentences: tuple[Sentence, ...]


@dataclass(frozen=True, kw_only=True, slots=True)
class PlacedSentence(Sentence):
    """A sentence that knows its place: `paper.sentences[index]`, in `paper.parts[part]`."""

    index: int
    part: int
    heading: str
    role: str


@dataclass(frozen=True, slots=True)
class RawSection:
    """What a reader hands to `Paper.build`.

    `text` has one paragraph a line, or is a sequence of (paragraph, page). `level` is the depth of the heading,
    where the format gives it.
    """

    heading: str
    text: str | Sequence[tuple[str, int | None]]
    level: int | None = None


def to_columns(sentences: Sequence[Sentence]) -> dict[str, Any]:
    columns: dict[str, Any] = {
        "sentences": [sentence.text for sentence in sentences],
        "paragraphs": [sentence.paragraph for sentence in sentences],
        "citations": [list(sentence.citations) for sentence in sentences],
    }
    if any(sentence.cites for sentence in sentences):
        columns["cites"] = [int(sentence.cites) for sentence in sentences]
    if any(sentence.label for sentence in sentences):
        columns["labels"] = [sentence.label for sentence in sentences]
    if any(sentence.page for sentence in sentences):
        columns["pages"] = [sentence.page for sentence in sentences]
    return columns


def from_columns(columns: Mapping[str, Any]) -> tuple[Sentence, ...]:
    texts = columns["sentences"]
    if isinstance(texts, str):
        raise TypeError("'sentences' must be a list")
    paragraphs, pages = columns.get("paragraphs") or [0] * len(texts), columns.get("pages") or [None] * len(texts)
    citations, labels = columns.get("citations") or [()] * len(texts), columns.get("labels") or [""] * len(texts)
    cites = columns.get("cites") or citations
    return tuple(
        Sentence(
            text=normalize(text),
            paragraph=paragraph,
            page=page,
            cites=bool(cited),
            citations=tuple(ids),
            label=normalize(label),
        )
        for text, paragraph, page, cited, ids, label in zip(
            texts, paragraphs, pages, cites, citations, labels, strict=True
        )
    )
