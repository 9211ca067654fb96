"""The page of `toolkit run --format html`: one paper to read, or a digest of many."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from .._base.errors import Failure
from .._base.escaping import cell, latex
from .._data.paper import Paper
from .._data.summary import Summary
from .._text.terms import content_terms
from .output import place

_MOST_FULL_TEXTS = 300  # beyond this the page would be too large to open quickly


class Duplicates:
    """Copies of one paper, such as its PDF and its XML, or two versions of a preprint."""

    def __init__(self) -> None:
        self.sources: dict[str, list[str]] = {}  # the id that stays -> where its copies are

    def merged(self, items: Iterable[Paper | Failure]) -> Iterator[Paper | Failure]:
        """The first copy stays, unless only a later one has an abstract. It takes on the details that it lacks."""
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
            main = max(group, key=lambda paper: bool(paper.abstract))
            self.sources[main.paper_id] = [each.source or each.paper_id for each in group if each is not main]
            details: dict[str, Any] = {
                name: next(filter(None, (getattr(each, name) for each in (main, *group))), getattr(main, name))
                for name in ("title", "authors", "year", "doi", "arxiv_id")
            }
            yield replace(main, **details)


def _alike(first: Paper, second: Paper) -> bool:
    """A shared title or identifier is not enough: "Editorial" is a title, and a first page can cite a DOI."""
    a, b = ({term for each in paper.sentences for term in content_terms(each.text)} for paper in (first, second))
    return len(a & b) >= 0.7 * min(len(a), len(b))


def bibtex(paper: Paper, key: str) -> str:
    fields = {
        "title": paper.title and f"{{{latex(paper.title)}}}",
        "author": " and ".join(map(latex, paper.authors)),
        "year": paper.year,
        "doi": re.sub(r"[{}\\%\s]", "", paper.doi or ""),
        "eprint": re.sub(r"[^\w./-]", "", paper.arxiv_id or ""),
        "archiveprefix": paper.arxiv_id and "arXiv",
    }
    # BibTeX counts escaped braces too, so one without a partner would end the field.
    body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@misc{{{key},\n" + body.replace("\\{", r"\textbraceleft{}").replace("\\}", r"\textbraceright{}") + "}\n"


def _csv_row(values: Iterable[object]) -> str:
    out = io.StringIO()
    csv.writer(out).writerow(map(cell, values))
    return out.getvalue()


def digest_page(
    entries: Sequence[tuple[Paper, Summary]], failures: Sequence[Failure], duplicates: Duplicates, query: str | None
) -> str:
    from .pages import render_page

    views = list(entries[0][1].summaries)
    rows, keys = [], set()
    for paper, summary in entries:
        surname = paper.authors[0].split()[-1] if paper.authors else "paper"
        stem = re.sub(r"[^a-z0-9]", "", f"{surname}{paper.year or ''}".lower()) or "paper"
        keys.add(key := next(each for n in itertools.count(1) if (each := stem + f"-{n}" * (n > 1)) not in keys))
        details = [paper.paper_id, paper.title, "; ".join(paper.authors), paper.year, paper.doi, paper.arxiv_id]
        rows.append(
            {
                "paper": paper,
                "summary": summary,
                "copies": duplicates.sources.get(paper.paper_id, []),
                "csv": _csv_row([*details, *summary.summaries.values(), paper.source]),
                "bibtex": bibtex(paper, key),
            }
        )
    return render_page(
        "digest",
        rows=rows,
        failures=failures,
        query=query,
        full_texts=len(rows) <= _MOST_FULL_TEXTS,
        csv_header=_csv_row(["paper_id", "title", "authors", "year", "doi", "arxiv_id", *views, "source"]),
        place=place,
    )
