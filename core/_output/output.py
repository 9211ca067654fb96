"""Papers and summaries as text, Markdown, JSON Lines and CSV, written as they come."""

import csv
import itertools
import json
import os
import shutil
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO

from .._base.escaping import cell, markdown, terminal
from .._data.paper import Paper
from .._data.summary import Evidence, Passage, Summary
from .._data.view import View

_STYLES = {
    "title": "1",
    "heading": "1;36",
    "faint": "2",
    "supported": "32",
    "contradicted": "1;31",
    "not-found": "1;33",
}


def place(passage: Passage) -> str:
    return (passage.section or "Body") + (f", p. {passage.page}" if passage.page else "")


def write_jsonl(rows: Iterable[dict[str, Any]], out: TextIO) -> None:
    for row in rows:
        # These two are line ends to some readers of JSON Lines, though not to JSON.
        out.write(json.dumps(row, ensure_ascii=False).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029") + "\n")
        out.flush()


class Page:
    """Wrapped text, styled only on a terminal."""

    def __init__(self, out: TextIO) -> None:
        self._out = out
        self._styled = out.isatty() and not os.environ.get("NO_COLOR")
        self._width = min(shutil.get_terminal_size().columns - 1, 100) if out.isatty() else 100

    def line(self, text: str = "", *, indent: str = "", style: str = "") -> None:
        wrapped = textwrap.fill(
            terminal(text),
            max(self._width, 20),
            initial_indent=indent,
            subsequent_indent=" " * len(indent),
            break_on_hyphens=False,
            break_long_words=False,
        )
        code = _STYLES.get(style) if self._styled else None
        self._out.write(f"\x1b[{code}m{wrapped}\x1b[0m\n" if code else wrapped + "\n")


def write_text(summaries: Iterable[Summary], out: TextIO, *, evidence: bool) -> None:
    page = Page(out)
    for number, summary in enumerate(summaries):
        out.write("\n\n" if number else "")
        page.line(summary.title or summary.paper_id, style="title")
        page.line(summary.paper_id if summary.title else summary.source or "", style="faint")
        if summary.relevance is not None:
            page.line(_match(summary))
        for view, text in summary.summaries.items():
            page.line()
            style = summary.style(view)
            page.line(style.heading, style="heading")
            if not (summary.evidence.get(view) and (evidence or style.listed)):
                page.line(text or style.silence, indent="  ")
                continue
            for item in summary.evidence[view]:
                if _is_listed(style, item, evidence):
                    page.line(_placed(item), indent="  - ")
                    continue
                page.line(f"{item.sentence} (support {item.support:.0%})", indent="  - ")
                for source in item.sources:
                    page.line(f"[{place(source)}] {source.text}", indent="      ", style="faint")
        out.flush()


def write_markdown(summaries: Iterable[Summary], out: TextIO, *, evidence: bool) -> None:
    for summary in summaries:
        out.write(f"## {markdown(summary.title or summary.paper_id)}\n\n")
        out.write(f"{markdown(summary.paper_id)}\n\n" if summary.title else "")
        out.write(f"{markdown(_match(summary))}\n\n" if summary.relevance is not None else "")
        for view, text in summary.summaries.items():
            style = summary.style(view)
            out.write(f"### {markdown(style.heading)}\n\n")
            if not (summary.evidence.get(view) and (evidence or style.listed)):
                out.write(f"{markdown(text or style.silence)}\n\n")
                continue
            for item in summary.evidence[view]:
                if _is_listed(style, item, evidence):
                    out.write(f"- {markdown(_placed(item))}\n")
                    continue
                out.write(f"- {markdown(item.sentence)} (support {item.support:.0%})\n")
                out.writelines(f"  > {markdown(s.text)} (*{markdown(place(s))}*)\n  >\n" for s in item.sources)
            out.write("\n")
        out.writelines(f"**Warning:** {markdown(warning)}\n\n" for warning in summary.warnings)
        out.flush()


def write_lists(lists: Mapping[str, Sequence[str]], out: TextIO, *, as_markdown: bool) -> None:
    """Lines by heading, after the summaries."""
    page = Page(out)
    for heading, lines in lists.items():
        if as_markdown:
            out.write(f"## {heading}\n\n" + "".join(f"- {markdown(line)}\n" for line in lines) + "\n")
            continue
        out.write("\n\n")
        page.line(heading, style="title")
        for line in lines:
            page.line(line, indent="  - ")


def _is_listed(style: View, item: Evidence, evidence: bool) -> bool:
    """A quotation is its own evidence."""
    return style.listed and bool(item.sources) and (not evidence or item.sentence.endswith(item.sources[0].text))


def _placed(item: Evidence) -> str:
    return f"{item.sentence} [{place(item.sources[0])}]"


def write_csv(summaries: Iterable[Summary], out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")
    for number, summary in enumerate(summaries):
        row: list[tuple[str, object]] = [("paper_id", summary.paper_id), ("title", summary.title)]
        row += [*summary.summaries.items(), ("warnings", " ".join(summary.warnings)), ("source", summary.source)]
        if summary.relevance is not None:
            row += [("relevance", summary.relevance), ("passage", summary.passage and summary.passage.text)]
        if not number:
            writer.writerow(cell(name) for name, _ in row)
        writer.writerow(cell(value) for _, value in row)
        out.flush()


def _match(summary: Summary) -> str:
    passage = f" [{place(summary.passage)}] {summary.passage.text}" if summary.passage else ""
    return f"Relevance {summary.relevance:.2f}.{passage}" if summary.relevance else "No match."


def write_papers(papers: Iterable[Paper], out: TextIO) -> None:
    page = Page(out)
    for number, paper in enumerate(papers):
        out.write("\n\n" if number else "")
        page.line(paper.title or "(no title)", style="title")
        details = [paper.paper_id, ", ".join(paper.authors), paper.year, paper.doi, paper.arxiv_id]
        page.line(" | ".join(str(each) for each in details if each), style="faint")
        for part in (*paper.parts[: bool(paper.abstract)], *paper.sections):
            page.line()
            page.line(f"{part.heading} [{part.role}]".strip(), style="heading")
            for (_, label), group in itertools.groupby(part.sentences, key=lambda each: (each.paragraph, each.label)):
                text = " ".join(sentence.text for sentence in group)
                page.line(f"{label}: {text}" if label else text, indent="  ")
        out.flush()
