"""One batch of papers through an extractor, generators and refiners."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .._base.errors import Failure
from .._data.extract import Extract
from .._data.paper import Paper
from .._data.quality import SHORT_PAPER
from .._data.summary import Draft, Summary
from .._data.view import View
from .._plugin.interfaces import Extractor, Generator, Refiner, Request
from .._text.sentences import split_view
from .calling import call, failure

MOST_PERSPECTIVES = 10


@dataclass(frozen=True)
class Writer:
    """A generator with the refiners that its text passes through."""

    generator: Generator
    refiners: tuple[Refiner, ...] = ()

    @classmethod
    def of(cls, generator: Generator, refiners: Sequence[Refiner] = ()) -> "Writer":
        """The steps that the generator asks for come first, unless they are among the `refiners` already."""
        steps = [
            generator.registry.create("refiner", name, options, runtime=generator.runtime)
            for name, options in generator.mending.items()
            if name not in [refiner.name for refiner in refiners]
        ]
        return cls(generator, (*steps, *refiners))

    def write(self, extracts: Sequence[Extract | Failure], request: Request) -> list[Draft | Failure]:
        request = replace(request, candidates=max([1, *(refiner.candidates for refiner in self.refiners)]))
        for refiner in self.refiners:
            extracts = call(refiner, "prepare", extracts, request, Extract)
        drafts = generated = call(self.generator, "generate", extracts, request, Draft)
        for refiner in self.refiners:
            refined = call(refiner, "refine", drafts, request, Draft)
            drafts = [_noted(new, old, refiner.name, request.views) for new, old in zip(refined, drafts, strict=True)]
        return [self._finished(draft, first, request) for draft, first in zip(drafts, generated, strict=True)]

    def _finished(self, draft: Draft | Failure, first: Any, request: Request) -> Draft | Failure:
        if isinstance(draft, Failure):
            return draft
        empty = [view for view in request.views if not draft.candidates[view][0].text.strip()]
        if empty and not self.generator.may_be_silent:
            return failure(draft.extract.paper, f"'{self.generator.name}' wrote nothing for the view '{empty[0]}'.")
        silences = (f"Nothing was found for the view '{view}'." for view in empty)
        return replace(draft, tokens=first.tokens, prior_work=first.prior_work, warnings=(*draft.warnings, *silences))


def _noted(new: Draft | Failure, old: Any, name: str, views: Sequence[str]) -> Draft | Failure:
    if isinstance(new, Failure):
        return new
    changed = any(new.candidates[v][0].text.split() != old.candidates[v][0].text.split() for v in views)
    return replace(new, mended=(*old.mended, name) if changed else old.mended)


@dataclass(frozen=True)
class Stages:
    """A pipeline's loaded plugins. `writers` has the views that `writer` is not to write, and `steering` is the
    refiner that makes perspectives differ.
    """

    extractor: Extractor
    writer: Writer
    writers: Mapping[str, Writer] = field(default_factory=dict)
    steering: Refiner | None = None

    def run(
        self, papers: Sequence[Paper], views: tuple[str, ...], perspectives: int = 0, varied: str | None = None
    ) -> list[Summary | Failure]:
        start = time.perf_counter()
        offered = self.writer.generator.views
        varied = varied or ("summary" if offered is None or "summary" in offered else views[0])
        tasks: dict[Writer, list[str]] = {}
        for view in dict.fromkeys([*views, varied] if perspectives else views):
            tasks.setdefault(self.writers.get(view, self.writer), []).append(view)
        scored = [view for writer, own in tasks.items() for view in (*own, *writer.generator.needs_scores)]
        extracts = call(self.extractor, "extract", papers, Request(views=tuple(dict.fromkeys(scored))), Extract)
        written: list[list[Draft | Failure]] = []
        for writer, own in sorted(tasks.items(), key=lambda task: not task[0].generator.goes_first):
            told = [_told(extract, drafts) for extract, *drafts in zip(extracts, *written, strict=True)]
            written.append(writer.write(told, Request(views=tuple(own))))
        rounds = [list(map(_merged, zip(*written, strict=True)))]
        focuses = [self.steering.focus(number) if self.steering else None for number in range(1, perspectives)]
        for focus in focuses:
            request = Request(views=(varied,), focus=focus)
            steered = [_after(extract, drafts, varied) for extract, *drafts in zip(extracts, *rounds, strict=True)]
            if self.steering:
                steered = call(self.steering, "prepare", steered, request, Extract)
            rounds.append(self.writers.get(varied, self.writer).write(steered, request))
        seconds = (time.perf_counter() - start) / len(papers)
        styles = {
            f"perspective {n}": View(heading=f"Perspective {n}: {focus}") for n, focus in enumerate(focuses, 2) if focus
        }

        results: list[Summary | Failure] = []
        for paper, *outcomes in zip(papers, *rounds, strict=True):
            if failed := [each for each in outcomes if isinstance(each, Failure)]:
                results.append(failure(paper, failed[0].message))
            else:
                summary = _summary(paper, outcomes, views, varied if perspectives else None)
                results.append(replace(summary, seconds=seconds, styles=styles))
        return results


def _told(extract: Extract | Failure, drafts: Sequence[Draft | Failure]) -> Extract | Failure:
    texts = [each[0].text for draft in drafts if isinstance(draft, Draft) for each in draft.candidates.values()]
    said = tuple(sentence for text in texts for sentence in split_view(text))
    return replace(extract, said=said) if said and isinstance(extract, Extract) else extract


def _merged(drafts: Sequence[Any]) -> Draft | Failure:
    """One paper's drafts from several generators."""
    if failed := [each for each in drafts if isinstance(each, Failure)]:
        return failed[0]
    return Draft(
        drafts[0].extract,
        {view: candidates for draft in drafts for view, candidates in draft.candidates.items()},
        warnings=tuple(warning for draft in drafts for warning in draft.warnings),
        tokens=_token_sums(drafts),
        mended=tuple(name for draft in drafts for name in draft.mended),
        prior_work=next((draft.prior_work for draft in drafts if draft.prior_work is not None), None),
    )


def _token_sums(drafts: Sequence[Draft]) -> dict[str, int]:
    return dict(sum((Counter(draft.tokens) for draft in drafts), Counter()))


def _after(extract: Extract | Failure, drafts: Sequence[Draft | Failure], view: str) -> Extract | Failure:
    """The extract for the perspective that follows these drafts."""
    earlier = tuple(each.candidates[view][0].text for each in drafts if isinstance(each, Draft))
    if isinstance(extract, Extract) and len(earlier) == len(drafts):
        return replace(extract, earlier=earlier)
    return next(each for each in (extract, *drafts) if isinstance(each, Failure))


def _summary(paper: Paper, drafts: Sequence[Draft], views: Sequence[str], varied: str | None) -> Summary:
    """The first draft has the views, and each has one perspective of the view `varied`."""
    first = drafts[0]
    perspectives = [draft.candidates[varied][0] for draft in drafts] if varied else []
    warnings = [*paper.warnings, *first.extract.warnings, *first.warnings]
    warnings += [f"Perspective {n}: {text}" for n, draft in enumerate(drafts[1:], 2) for text in draft.warnings]
    if (distinct := len({each.text for each in perspectives})) < len(perspectives):
        texts = "text" if distinct == 1 else "texts"
        warnings.append(f"The {len(perspectives)} perspectives have only {distinct} different {texts}.")
    if paper.word_count < SHORT_PAPER:
        warnings.append(f"The paper is too short to summarize ({paper.word_count} words).")
    return Summary(
        paper_id=paper.paper_id,
        title=paper.title,
        summaries={view: first.candidates[view][0].text for view in views},
        evidence={view: tuple(first.candidates[view][0].evidence) for view in views},
        perspectives=tuple(each.text for each in perspectives),
        perspective_evidence=tuple(tuple(each.evidence) for each in perspectives),
        warnings=tuple(dict.fromkeys(warnings)),
        source=paper.source,
        saw_abstract=bool(paper.abstract_sentences),
        tokens=_token_sums(drafts),
        mended=tuple(dict.fromkeys(name for draft in drafts for name in draft.mended)),
        prior_work=first.prior_work,
    )
