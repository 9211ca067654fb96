"""Any JSON Lines of texts and summaries, with its columns named in the options."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import Field

from toolkit import core
from toolkit.core import Dataset, Example, Failure, InputError, Paper, RawSection, Source

from .._shared.corpora.records import Record, convert, record_id, require
from .._shared.documents.plain_text import parse_text


class Jsonl(Dataset):
    """A dotted column name reaches into nested objects."""

    class Options(core.Options):
        id: str | None = Field(None, description="by default paper_id, id or article_id, else the row's number")
        text: str = Field("text", description="text, a list of sentences, or a list of sections' sentences")
        headings: str | None = Field(None, description="a list that names the sections of `text`")
        title: str = "title"
        abstract: str | None = Field(None, description="only if a pipeline may see it")
        field: str = "field"
        references: dict[str, str] = Field({}, description="by view, as in references.tldr=target; else summary")
        join: bool = Field(False, description="a list of references is one reference's sentences")

    options: Options

    def examples(self, path: Path) -> Iterator[Example]:
        for number, (place, record) in enumerate(self.rows(path), 1):
            yield require(convert(place, record, partial(self._example, number=number)))

    def rows(self, path: Path) -> Iterator[tuple[str, Record | Failure]]:
        return Source(path).records()

    def _example(self, row: Record, number: int) -> Example:
        options = self.options
        text = _column(row, options.text, "text")
        details: dict[str, Any] = {
            "paper_id": str(_column(row, options.id, "id")) if options.id else record_id(row) or str(number),
            "title": _find(row, options.title) or "",
            "abstract": _joined(_column(row, options.abstract, "abstract") or "") if options.abstract else "",
            "field": _find(row, options.field),
        }
        if isinstance(text, str):
            paper = parse_text(text, **details)
        else:
            nested = options.headings or any(isinstance(each, list) for each in text)
            bodies = text if nested else [text]
            headings = _column(row, options.headings, "headings") if options.headings else [""] * len(bodies)
            sections = [RawSection(name, _joined(body)) for name, body in zip(headings, bodies, strict=True)]
            paper = Paper.build(sections=sections, **details)
        references = {}
        for view, column in (options.references or {"summary": "summary"}).items():
            found = _column(row, column, f"references.{view}") or []
            references[view] = tuple(map(_joined, [found] if isinstance(found, str) or options.join else found))
        return Example(paper=paper, references=references)


def _find(row: Any, column: str, default: Any = None) -> Any:
    for key in [column] if column in row else column.split("."):
        if not isinstance(row, dict) or key not in row:
            return default
        row = row[key]
    return row


def _column(row: Record, column: str, option: str) -> Any:
    if (value := _find(row, column, ...)) is ...:
        raise InputError(f"no column '{column}'. Name one with --set dataset.{option}=COLUMN, from: {', '.join(row)}.")
    return value


def _joined(value: str | list[str]) -> str:
    """The arXiv and PubMed sets wrap each sentence of an abstract in <S> and </S>."""
    return " ".join(re.sub(r"</?S>", " ", value if isinstance(value, str) else " ".join(value)).split())
