"""What `toolkit run` does between reading papers and printing: ranking, merging duplicates, and picking a writer."""

import contextlib
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from .._base.errors import Failure
from .._data.paper import Paper
from .._data.summary import Summary
from .._output import output as _output
from .._output.digest import Duplicates, digest_page
from .._pipeline.pipeline import Pipeline
from .._pipeline.search import Match, rank
from .console import Tally
from .shards import Shards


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
    waiting: deque[Paper | Failure | None] = deque()
    done: list[tuple[Paper, Summary]] = []

    def fed() -> Iterator[Paper | Failure]:
        for item in papers:
            waiting.append(item if matches or format == "html" else None)  # an engine reads far ahead
            yield item

    def results() -> Iterator[Summary | Failure]:
        for result in pipeline.summarize(fed(), views=views, perspectives=perspectives):
            paper = waiting.popleft()
            if isinstance(result, Summary) and format != "jsonl":
                result = _perspectives_as_views(result)
            if isinstance(result, Summary) and isinstance(paper, Paper):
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


def run_into_shards(
    pipeline: Pipeline,
    papers: Iterable[Paper | Failure],
    folder: Path,
    *,
    size: int,
    views: Sequence[str],
    perspectives: int,
    tally: Tally,
) -> None:
    plugins = {plugin.name: plugin._settings() for plugin in pipeline._plugins(views or pipeline.views)}
    shards = Shards(folder, plugins, {"stages": list(plugins), "views": list(views), "perspectives": perspectives})
    results = pipeline.summarize(shards.pending(papers, tally), views=views, perspectives=perspectives)
    with contextlib.redirect_stdout(sys.stderr):
        shards.write(tally.successes(results), size)


def _perspectives_as_views(summary: Summary) -> Summary:
    names = [f"perspective {number + 1}" for number in range(len(summary.perspectives))]
    return replace(
        summary,
        summaries={**summary.summaries, **dict(zip(names, summary.perspectives, strict=True))},
        evidence={**summary.evidence, **dict(zip(names, summary.perspective_evidence, strict=True))},
    )
