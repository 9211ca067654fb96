"""One batch of papers through an extractor, a generator and refiners, with a check of what each returns."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from .._base.errors import Failure, InputError, PluginError, ToolkitError, describe
from .._data.extract import Extract
from .._data.paper import Paper
from .._data.quality import SHORT_PAPER
from .._data.summary import Candidate, Draft, Summary
from .._plugin.interfaces import Extractor, Generator, Refiner, Request
from .._plugin.plugin import Plugin
from .perspectives import focus_of, stressed


@dataclass(frozen=True)
class Stages:
    """The plugins are loaded already."""

    extractor: Extractor
    generator: Generator
    refiners: tuple[Refiner, ...] = ()

    def run(self, papers: Sequence[Paper], views: tuple[str, ...], perspectives: int = 0) -> list[Summary | Failure]:
        start = time.perf_counter()
        offered = self.generator.views
        lens = "summary" if offered is None or "summary" in offered else views[0]  # the view of the perspectives
        written = tuple(dict.fromkeys([*views, *[lens] * bool(perspectives)]))
        scored = tuple(dict.fromkeys([*written, *self.generator.needs_scores]))
        extracts = call(self.extractor, "extract", papers, Request(views=scored), Extract)
        rounds = [self._write(extracts, Request(views=written))]
        for number in range(1, perspectives):
            slanted = [_next_angle(each, drafts, lens) for each, *drafts in zip(extracts, *rounds, strict=True)]
            rounds.append(self._write(slanted, Request(views=(lens,), focus=focus_of(number))))
        seconds = (time.perf_counter() - start) / len(papers)
        results: list[Summary | Failure] = []
        for paper, *outcomes in zip(papers, *rounds, strict=True):
            if failed := [each for each in outcomes if isinstance(each, Failure)]:
                results.append(failure(paper, failed[0].message))
            else:
                results.append(replace(_summary(paper, outcomes, views, lens * bool(perspectives)), seconds=seconds))
        return results

    def _write(self, extracts: Sequence[Extract | Failure], request: Request) -> list[Draft | Failure]:
        request = replace(request, candidates=max([1, *(refiner.candidates for refiner in self.refiners)]))
        drafts = generated = call(self.generator, "generate", extracts, request, Draft)
        for refiner in self.refiners:
            drafts = call(refiner, "refine", drafts, request, Draft)

        def finished(draft: Draft | Failure, original: Any) -> Draft | Failure:
            if isinstance(draft, Failure):
                return draft
            if empty := [view for view in request.views if not draft.candidates[view][0].text.strip()]:
                return failure(draft.extract.paper, f"'{self.generator.name}' wrote nothing for the view '{empty[0]}'.")
            return replace(draft, tokens=original.tokens)

        return list(map(finished, drafts, generated))


def _next_angle(extract: Extract | Failure, drafts: Sequence[Draft | Failure], lens: str) -> Extract | Failure:
    earlier = tuple(each.candidates[lens][0].text for each in drafts if isinstance(each, Draft))
    if isinstance(extract, Extract) and len(earlier) == len(drafts):
        return stressed(extract, lens, earlier)
    return next(each for each in (extract, *drafts) if isinstance(each, Failure))


def _summary(paper: Paper, drafts: Sequence[Draft], views: Sequence[str], lens: str) -> Summary:
    """The first draft has the views, and each has one perspective if there is a `lens`."""
    first = drafts[0]
    angles = [draft.candidates[lens][0] for draft in drafts] if lens else []
    warnings = [*paper.warnings, *first.extract.warnings, *first.warnings]
    warnings += [f"Perspective {n}: {text}" for n, draft in enumerate(drafts[1:], 2) for text in draft.warnings]
    if (distinct := len({each.text for each in angles})) < len(angles):
        warnings.append(f"The {len(angles)} perspectives have only {distinct} different text{'s' * (distinct > 1)}.")
    if paper.word_count < SHORT_PAPER:
        warnings.append(f"The paper is too short to summarize ({paper.word_count} words).")
    return Summary(
        paper_id=paper.paper_id,
        title=paper.title,
        summaries={view: first.candidates[view][0].text for view in views},
        evidence={view: tuple(first.candidates[view][0].evidence) for view in views},
        perspectives=tuple(each.text for each in angles),
        perspective_evidence=tuple(tuple(each.evidence) for each in angles),
        warnings=tuple(dict.fromkeys(warnings)),
        source=paper.source,
        saw_abstract=bool(paper.abstract_sentences),
        tokens=dict(sum((Counter(draft.tokens) for draft in drafts), Counter())),
    )


def load_plugin(plugin: Plugin) -> None:
    try:
        plugin.load()
    except ToolkitError:
        raise
    except Exception as error:
        raise PluginError(f"the plugin '{plugin.name}' failed to load: {describe(error)}") from error


def call(plugin: Plugin, method: str, items: Sequence[Any], request: Request, expected: type) -> list[Any]:
    """One result of the `expected` type, or a `Failure`, for each item. Items that have failed are passed over."""
    sound = [item for item in items if not isinstance(item, Failure)]
    try:
        results = getattr(plugin, method)(sound, request) if sound else []
        results = list(results) if isinstance(results, Iterable) else []
    except ToolkitError:
        raise
    except Exception as error:
        raise InputError(f"the plugin '{plugin.name}' failed: {describe(error)}") from error
    if len(results) != len(sound) or not all(isinstance(result, expected | Failure) for result in results):
        raise PluginError(f"the plugin '{plugin.name}' must return one {expected.__name__} for each item of a batch.")
    for result in results:
        for view in request.views:
            if isinstance(result, Extract) and view not in result.scores:
                raise PluginError(f"the plugin '{plugin.name}' gave no scores for the view '{view}'.")
            if isinstance(result, Draft):
                found = result.candidates.get(view)
                if not (isinstance(found, Sequence) and found and all(isinstance(c, Candidate) for c in found)):
                    raise PluginError(f"the plugin '{plugin.name}' gave no list of Candidates for the view '{view}'.")
    fresh = iter(results)
    return [item if isinstance(item, Failure) else next(fresh) for item in items]


def failure(paper: Paper, message: str) -> Failure:
    return Failure(source=paper.source or paper.paper_id, paper_id=paper.paper_id, message=message)
