"""What `toolkit verify` found, as text and as JSON Lines."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, TextIO

from .._data.summary import Summary
from .output import Page, place

_VERDICTS = ("supported", "contradicted", "not-found")


def verdict_row(summary: Summary) -> dict[str, Any]:
    sentences = [{"view": view, **each.to_dict()} for view, items in summary.evidence.items() for each in items]
    return {"paper_id": summary.paper_id, "sentences": sentences}


def verdict_counts(summary: Summary) -> str:
    """Empty if the summary was not verified."""
    counts = Counter(each.verdict for items in summary.evidence.values() for each in items if each.verdict)
    found = ", ".join(f"{counts[verdict]} {verdict.replace('-', ' ')}" for verdict in _VERDICTS)
    return f"{found}. These are a model's judgements: read the evidence." if counts else ""


def write_verdicts(summaries: Iterable[Summary], out: TextIO) -> None:
    page = Page(out)
    for number, summary in enumerate(summaries):
        out.write("\n\n" if number else "")
        page.line(summary.title or summary.paper_id, style="title")
        page.line(verdict_counts(summary) or "The summary is empty.", style="faint")
        for view, items in summary.evidence.items():
            if len(summary.evidence) > 1:
                page.line()
                page.line(view.capitalize(), style="heading")
            for item in items:
                verdict = str(item.verdict)
                page.line()
                page.line(
                    verdict.replace("-", " ").upper() + (f": {item.reason}" if item.reason else ""), style=verdict
                )
                page.line(item.sentence, indent="  ")
                for source in item.sources:
                    page.line(f"[{place(source)}] {source.text}", indent="      ", style="faint")
        out.flush()
