"""What `toolkit run` does between reading papers and printing: ranking, merging duplicates, and picking a writer."""

import contextlib
import logging
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from .._base.errors import ConfigError, Failure, ModelError
from .._data.entry import UnreadEntry
from .._data.paper import Paper
from .._data.summary import Summary
from .._output.digest import Duplicates, digest_page
from .._output.library import Keys, bibtex, entry_of, ris
from .._output.output import write_csv, write_jsonl, write_lists, write_markdown, write_text
from .._output.shared_works import SharedWorks
from .._pipeline.calling import load_plugin
from .._pipeline.pipeline import Pipeline
from .._pipeline.search import Match, rank
from .._plugin.interfaces import Extractor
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
    duplicates, works = Duplicates(), SharedWorks()
    papers = duplicates.merged(papers) if format == "html" else papers
    matches: dict[int, Match] = {}
    if query is not None:
        items = list(papers)
        ranking = rank((item for item in items if isinstance(item, Paper)), query, meaning=_meaning(pipeline))
        matches = {id(match.paper): match for match in ranking}
        papers = [*(item for item in items if isinstance(item, Failure)), *(match.paper for match in ranking)]
    needs_papers = bool(matches) or format not in ("jsonl", "csv")
    waiting: deque[Paper | Failure | None] = deque()
    done: list[tuple[Paper, Summary]] = []
    keys, entry_writer = Keys(), {"bibtex": bibtex, "ris": ris}.get(format)

    def fed() -> Iterator[Paper | Failure]:
        for item in papers:
            waiting.append(item if needs_papers else None)  # an engine reads far ahead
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
                if result.prior_work is not None:
                    works.add(paper)
            if entry_writer and isinstance(paper, Paper | UnreadEntry):
                entry = entry_of(paper) if isinstance(paper, Paper) else paper.entry
                print(entry_writer(entry, keys.of(entry), result if isinstance(result, Summary) else None), file=out)
            yield result

    summaries = tally.successes(results())
    match format:
        case "jsonl":
            write_jsonl((summary.to_dict() for summary in summaries), out)
        case "csv":
            write_csv(summaries, out)
        case "text" | "markdown":
            (write_text if format == "text" else write_markdown)(summaries, out, evidence=evidence)
            write_lists(works.lists(), out, as_markdown=format == "markdown")
        case _:
            deque(summaries, maxlen=0)
            if format == "html":
                out.write(digest_page(done, tally.failures, duplicates, query, works.lists()))


def _meaning(pipeline: Pipeline) -> Extractor | None:
    registry = pipeline.generator.registry
    for name in registry.used_for("query"):
        try:
            extractor: Extractor = registry.create("extractor", name, runtime=pipeline.generator.runtime)
            load_plugin(extractor)
            return extractor
        except ModelError as error:
            logging.getLogger("toolkit").warning("The query is matched by its words alone: %s", error)
    return None


def shard_size(
    size: int | None, output: Path | None, format: str | None, query: str | None, *, on_ray: bool
) -> int | None:
    """None if the output is no folder of shards. With Ray, one that is named like a folder is."""
    as_lines = format in (None, "jsonl") and query is None
    if size and not (output and as_lines):
        raise ConfigError("shards need --output FOLDER. They are JSON Lines, in order, so without --query.")
    return size or (1000 if on_ray and as_lines and output and not output.suffix and str(output) != "-" else None)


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
