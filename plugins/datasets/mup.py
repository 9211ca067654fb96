"""MuP: papers, each with the summaries that its reviewers wrote."""

from collections.abc import Iterator
from pathlib import Path

from toolkit.core import Dataset, Example, InputError, Paper, Source

from .._shared.corpora.records import Record, Repeats, convert, record_id, require
from .._shared.corpora.science_parse import is_mup, mup_paper
from .._shared.documents.plain_text import table_paper


class Mup(Dataset):
    def examples(self, path: Path) -> Iterator[Example]:
        source = Source(path)
        is_json = source.head_text.startswith(("{", "["))
        repeats = Repeats()
        papers: dict[str, Paper] = {}
        references: dict[str, list[str]] = {}
        for place, item in source.records() if is_json else source.rows(["text", "paper_id"]):
            row = require(item)
            key = record_id(row)
            if not key or (is_json and not is_mup(row)):
                raise InputError(f"{place}: not a MuP row, which has a paper_id and a paper. Check --dataset.")
            if "summaries" in row:  # the flat layout has a paper's references in one row, and so can be streamed
                yield require(convert(place, row, lambda flat: _example(mup_paper(flat), _summaries(flat))))
                continue
            if not require(convert(place, row, repeats.has)):
                papers[key] = require(convert(place, row, mup_paper if is_json else table_paper))
            references.setdefault(key, []).extend(require(convert(place, row, _summaries)))
        yield from (_example(paper, references[key]) for key, paper in papers.items())


def _summaries(row: Record) -> list[str]:
    found = row.get("summaries", row.get("summary"))
    return [text.strip() for text in ([found] if isinstance(found, str) else found or []) if text is not None]


def _example(paper: Paper, summaries: list[str]) -> Example:
    return Example(paper=paper, references={"summary": tuple(summaries)} if any(summaries) else {})
