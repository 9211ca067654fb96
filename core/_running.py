"""What `toolkit run` does between reading papers and printing: ranking, merging duplicates, and picking a writer."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TextIO

from . import _output
from ._console import Tally
from ._digest import Duplicates, digest_page
from ._errors import Failure
from ._paper import Paper
from ._pipeline import Pipeline
from ._search import Match, rank
from ._summary import Summary


def run_and_write(
    pipeline: Pipeline,
    papers: Iterable[Paper | Failure],
    out: TextIO,
    *,
    format: str,
    views: Sequence[str],
    perspectives: int,
    query: str | None,
    evidence: bool,
    tally: Tally,
) -> None:
    """Output is written as it comes, except that a query and a page need all the papers first."""
    duplicates = Duplicates()
    papers = duplicates.merged(papers) if format == "html" else papers
    matches: dict[int, Match] = {}
    if query is not None:
        items = list(papers)
        matches = {id(m.paper): m for m in rank((item for item in items if isinstance(item, Paper)), query)}
        papers = [*(item for item in items if isinstance(item, Failure)), *(m.paper for m in matches.values())]
    waiting: deque[Paper | Failure] = deque()
    done: list[tuple[Paper, Summary]] = []

    def fed() -> Iterator[Paper | Failure]:
        for item in papers:
            waiting.append(item)
            yield item

    def results() -> Iterator[Summary | Failure]:
        for result in pipeline.summarize(fed(), views=views, perspectives=perspectives):
            paper = waiting.popleft()
            if isinstance(result, Summary) and isinstance(paper, Paper):
                result = result if format == "jsonl" else _perspectives_as_views(result)
                if match := matches.get(id(paper)):
                    result = replace(result, relevance=match.relevance, passage=match.passage)
                if format == "html":
                    done.append((paper, result))
            yield result

    summaries = tally.successes(results())
    match format:
        case "jsonl":
            _output.write_jsonl((summary.to_dict() for summary in summaries), out)
        case "csv":
            _output.write_csv(summaries, out)
        case "markdown":
            _output.write_markdown(summaries, out, evidence=evidence)
        case "html":
            deque(summaries, maxlen=0)
            out.write(digest_page(done, tally.failures, duplicates, query))
        case _:
            _output.write_text(summaries, out, evidence=evidence)


def _perspectives_as_views(summary: Summary) -> Summary:
    names = [f"perspective {number + 1}" for number in range(len(summary.perspectives))]
    return replace(
        summary,
        summaries={**summary.summaries, **dict(zip(names, summary.perspectives, strict=True))},
        evidence={**summary.evidence, **dict(zip(names, summary.perspective_evidence, strict=True))},
    )
