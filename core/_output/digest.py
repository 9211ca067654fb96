"""The page of `toolkit run --format html`: one paper to read, or a digest of many."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from .._base.errors import Failure
from .._base.escaping import cell
from .._data.paper import Paper
from .._data.summary import Summary
from .._text.sentences import split_sentences
from .._text.terms import content_terms
from .library import Keys, bibtex, entry_of
from .output import place
from .verdicts import verdict_counts

_MOST_FULL_TEXTS = 300  # beyond this the page would be too large to open quickly


class Duplicates:
    """Copies of one paper, such as its PDF and its XML, or two versions of a preprint."""

    def __init__(self) -> None:
        self.sources: dict[str, list[str]] = {}  # the id that stays -> where its copies are

    def merged(self, items: Iterable[Paper | Failure]) -> Iterator[Paper | Failure]:
        """The best copy stays, and takes on the details that it lacks."""
        groups: list[list[Paper]] = []
        by_key: dict[str, list[Paper]] = {}
        for item in items:
            if isinstance(item, Failure):
                yield item
                continue
            keys = list(filter(None, [item.digest(), item.doi, item.arxiv_id, re.sub(r"\W", "", item.title.lower())]))
            group = next((by_key[key] for key in keys if key in by_key and _alike(by_key[key][0], item)), [])
            if not group:
                groups.append(group)
            group.append(item)
            by_key.update(dict.fromkeys(keys, group))
        for group in groups:
            main = _best(group)
            self.sources[main.paper_id] = [each.source or each.paper_id for each in group if each is not main]
            details: dict[str, Any] = {
                name: next(filter(None, (getattr(each, name) for each in (main, *group))), getattr(main, name))
                for name in ("title", "authors", "year", "doi", "arxiv_id")
            }
            entry = main.entry or next((each.entry for each in group if each.entry), None)
            yield replace(main, **details, entry=entry)


def _best(copies: Sequence[Paper]) -> Paper:
    """A whole paper goes before a part of it, a later version before an earlier one, and then one with an abstract."""
    longest = max(paper.word_count for paper in copies)

    def rank(paper: Paper) -> tuple[bool, int, int, bool]:
        versions = re.findall(
            r"(?<![a-z])v(?:ersion)?[ _-]?(\d{1,2})(?!\d)", f"{Path(paper.source or '').name} {paper.paper_id}".lower()
        )
        return (
            paper.word_count > 0.6 * longest,
            max(map(int, versions), default=1),
            paper.year or 0,
            bool(paper.abstract),
        )

    return max(copies, key=rank)


def _alike(first: Paper, second: Paper) -> bool:
    """A shared title or identifier is not enough: "Editorial" is a title, and a first page can cite a DOI."""
    a, b = ({term for each in paper.sentences for term in content_terms(each.text)} for paper in (first, second))
    return len(a & b) >= 0.7 * min(len(a), len(b))


def _csv_row(values: Iterable[object]) -> str:
    out = io.StringIO()
    csv.writer(out).writerow(map(cell, values))
    return out.getvalue()


def _finding(summary: Summary) -> str:
    """The last two sentences of the first view: what was found and concluded comes after what was done."""
    return verdict_counts(summary) or " ".join(split_sentences(next(iter(summary.summaries.values()), ""))[-2:])


def digest_page(
    entries: Sequence[tuple[Paper, Summary]],
    failures: Sequence[Failure],
    duplicates: Duplicates,
    query: str | None,
    lists: Mapping[str, Sequence[str]],
) -> str:
    """`lists` are further lines by heading, about all the papers."""
    from .pages import render_page

    first, rows, keys = entries[0][1], [], Keys()
    for paper, summary in entries:
        details = [paper.paper_id, paper.title, "; ".join(paper.authors), paper.year, paper.doi, paper.arxiv_id]
        entry = entry_of(paper)
        rows.append(
            {
                "paper": paper,
                "summary": summary,
                "copies": duplicates.sources.get(paper.paper_id, []),
                "csv": _csv_row([*details, *summary.summaries.values(), paper.source]),
                "bibtex": bibtex(entry, keys.of(entry), summary),
            }
        )
    return render_page(
        "digest",
        rows=rows,
        failures=failures,
        query=query,
        lists=lists,
        columns={view: name for view in first.summaries if (name := first.style(view).column)},
        full_texts=len(rows) <= _MOST_FULL_TEXTS,
        csv_header=_csv_row(["paper_id", "title", "authors", "year", "doi", "arxiv_id", *first.summaries, "source"]),
        place=place,
        finding=_finding,
        verdict_counts=verdict_counts,
    )
