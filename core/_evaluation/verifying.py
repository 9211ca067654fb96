"""Check summaries from anywhere against their papers, sentence by sentence."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from .._base.errors import Failure, InputError
from .._data.extract import Extract
from .._data.paper import Paper
from .._data.summary import Candidate, Draft, Summary
from .._models.runtime import Runtime
from .._pipeline.calling import call, failure, load_plugin
from .._plugin.interfaces import Refiner, Request
from .._plugin.registry import Registry, split_settings, stage_options
from .._text.cleaning import clean
from .predictions import Predictions, summaries_of, without_hash

_LIST_MARK = re.compile(r"^\s*(?:[-*+•>]|\(?\d{1,2}[.)])\s+")
_HEADING = re.compile(r"\s*(?:#{1,6} .*|\*\*[^*.]*\*\*:?|[^.]{0,60}:|[-*_=]{3,})\s*")
_LABEL = re.compile(r"^\*\*[^*.]{1,40}(?::\*\*|\*\*:) ")


def verify(
    papers: Paper | Iterable[Paper | Failure],
    summary: str | None = None,
    *,
    predictions: Predictions | None = None,
    options: Mapping[str, Any] | None = None,
    registry: Registry | str | os.PathLike[str] | None = None,
    runtime: Runtime | None = None,
) -> Iterator[Summary | Failure]:
    """For each paper, a `Summary` whose `evidence` has a verdict on each sentence.

    `summary` is one text, which may be Markdown, to check against every paper. `predictions` are matched to the
    papers by id, in any form that `score` takes. One that has no paper, or a paper that has none, is a `Failure`.
    """
    for _, result in verified(papers, summary, predictions, options, Registry.of(registry), runtime or Runtime()):
        yield result


def verified(
    papers: Paper | Iterable[Paper | Failure],
    summary: str | None,
    predictions: Predictions | None,
    options: Mapping[str, Any] | None,
    registry: Registry,
    runtime: Runtime,
) -> Iterator[tuple[Paper | None, Summary | Failure]]:
    """The same, beside the papers."""
    if (summary is None) == (predictions is None):
        raise InputError("give either a summary or predictions to verify (--summary or --predictions).")
    if summary is not None and not _prose(summary):
        raise InputError("the summary has no sentence to verify.")
    waiting = _Waiting(summaries_of(predictions) if predictions is not None else ())
    name = registry.used_for("verify")[0]
    settings = stage_options("verify", name, split_settings(options, ["verify", name]))
    load_plugin(refiner := registry.create("refiner", name, settings, runtime=runtime))
    for paper in [papers] if isinstance(papers, Paper) else papers:
        if isinstance(paper, Failure):
            yield None, paper
            continue
        found = [{"summary": summary}] if summary is not None else waiting.take(paper)
        if not found:
            yield paper, failure(paper, f"the predictions have no summary with the id '{paper.paper_id}'.")
        for texts in found:
            yield paper, _verified(refiner, paper, texts)
    for paper_id in waiting.left:
        yield None, Failure(source=paper_id, paper_id=paper_id, message="its summary is of no paper that was given.")


class _Waiting:
    """Predictions by id. An id that ends in a hash of the text also matches by its name alone, if that is its own."""

    def __init__(self, summaries: Sequence[Summary]) -> None:
        self.left: dict[str, list[Mapping[str, str]]] = defaultdict(list)
        self._names: dict[str, set[str]] = defaultdict(set)
        for each in summaries:
            self.left[each.paper_id].append(each.summaries)
            self._names[without_hash(each.paper_id)].add(each.paper_id)

    def take(self, paper: Paper) -> list[Mapping[str, str]]:
        name = without_hash(paper.paper_id)
        alike = self._names[name] | self._names[name.removesuffix("-#")] if name != "#" else set()
        return self.left.pop(paper.paper_id if paper.paper_id in self.left or len(alike) != 1 else min(alike), [])


def _prose(text: str) -> str:
    """A paragraph or list item to a line, without the headings and marks that a chat model puts in."""
    paragraphs = [""]
    for line in text.splitlines():
        is_heading = _HEADING.fullmatch(_LIST_MARK.sub("", line))
        if is_heading or not line.strip() or _LIST_MARK.match(line) or _LABEL.match(line):
            paragraphs.append("")
        if not is_heading:
            paragraphs[-1] += " " + re.sub(r"\*\*|`", "", _LABEL.sub("", _LIST_MARK.sub("", line)))
    return "\n".join(filter(None, (clean(each.strip()) for each in paragraphs)))


def _verified(refiner: Refiner, paper: Paper, texts: Mapping[str, str]) -> Summary | Failure:
    if not paper.sentences:
        return failure(paper, "no prose was found in it.")
    prose = {view: _prose(text) for view, text in texts.items()}
    extract = Extract(paper, {view: [0.0] * len(paper.sentences) for view in prose})
    draft = Draft(extract, {view: [Candidate(text)] for view, text in prose.items()})
    (judged,) = call(refiner, "refine", [draft], Request(views=tuple(prose)), Draft)
    if isinstance(judged, Failure):
        return judged
    return Summary(
        paper_id=paper.paper_id,
        title=paper.title,
        summaries=prose,
        evidence={view: judged.candidates[view][0].evidence for view in prose},
        warnings=(*paper.warnings, *judged.warnings),
        source=paper.source,
    )
