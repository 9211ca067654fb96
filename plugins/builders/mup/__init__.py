"""Build a data set like MuP's from OpenReview's reviews and their papers."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from pydantic import Field

from toolkit import core
from toolkit.core import Builder, BuildReport, BuildRequest, Failure, InputError, Paper, Section, Source, read

from ..._shared.corpora.records import convert
from ..._shared.corpora.science_parse import is_mup, mup_paper
from .._splits import Splits, write_splits
from .filters import objection
from .notes import has_notes, reviews_in


class Mup(Builder):
    """A paper is found by its id or, failing that, by its file's name, which must then be its forum's id."""

    class Options(core.Options):
        min_words: int = Field(15, ge=1, description="of a summary")

    options: Options

    def build(self, request: BuildRequest) -> BuildReport:
        splits, failures, dropped = Splits(request.splits), list[Failure](), Counter[str]()
        files, registry = _files(request, splits), self.registry
        exports = [file for file in files if _is_export(file)]
        if not exports:
            raise InputError(f"{request.source}: holds no reviews. Expected OpenReview's notes as JSON or JSON Lines.")
        summaries = self._summaries(exports, failures, dropped)
        if not (summaries or failures):
            raise InputError(
                f"{request.source}: holds notes but no reviews. Note.to_json() leaves out a submission's "
                "replies: export "
                "the reviews too, or add each note's `details` as the API returns them for details=replies."
            )
        is_export = set(exports)
        waiting = set(summaries)

        def rows() -> Iterator[tuple[str, str]]:
            for file in files:
                for paper in _papers_beside_reviews(file) if file in is_export else read(file, registry=registry):
                    if isinstance(paper, Failure):
                        failures.append(paper)
                        continue
                    forum = paper.paper_id if paper.paper_id in summaries else file.name.partition(".")[0]
                    paper = replace(paper, paper_id=forum)
                    if forum not in waiting:
                        dropped["papers seen before" if forum in summaries else "papers without reviews"] += 1
                    elif not (paper.sections and summaries[forum]):
                        dropped["papers with no summary left" if paper.sections else "papers without a body"] += 1
                    elif split := splits.of(paper):
                        yield split, _row(paper, summaries[forum])
                    else:
                        dropped["papers in no split"] += 1
                    waiting.discard(forum)

        written = write_splits(request, splits.names, rows())
        dropped["reviewed papers whose text is missing"] = len(waiting)
        return BuildReport(written=written, dropped=+dropped, failures=tuple(dict.fromkeys(failures)))

    def _summaries(self, exports: list[Path], failures: list[Failure], dropped: Counter[str]) -> dict[str, list[str]]:
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for file in exports:
            try:
                for place, record in Source(file).records():
                    if isinstance(reviews := convert(place, record, reviews_in), Failure):
                        failures.append(reviews)
                        continue
                    for review in reviews:
                        found[review.forum][review.key] = review.summary
            except InputError as error:
                failures.append(Failure(source=str(file), message=str(error)))
        reasons = {text: objection(text, self.options.min_words) for each in found.values() for text in each.values()}
        dropped.update(reason for each in found.values() for text in each.values() if (reason := reasons[text]))
        return {forum: [text for text in each.values() if not reasons[text]] for forum, each in found.items()}


def _files(request: BuildRequest, splits: Splits) -> list[Path]:
    if not request.source.is_dir():
        return [request.source]
    outputs = {(request.output / f"{name}.jsonl").resolve() for name in splits.names}
    others = outputs | {request.splits and request.splits.resolve()}
    files = (path for path in sorted(request.source.rglob("[!.]*")) if path.is_file())
    return [path for path in files if path.resolve() not in others]


def _is_export(file: Path) -> bool:
    return any(map(has_notes, Source(file).first_records))


def _papers_beside_reviews(file: Path) -> Iterator[Paper | Failure]:
    try:
        for place, record in Source(file).records():
            if not isinstance(record, Failure) and is_mup(record):
                yield convert(place, record, mup_paper)
    except InputError as error:
        yield Failure(source=str(file), message=str(error))


def _row(paper: Paper, summaries: list[str]) -> str:
    """MuP's flat layout."""
    sections = [{"heading": section.heading, "text": _text(section)} for section in paper.sections]
    row = {"paper_id": paper.paper_id, "title": paper.title, "abstractText": paper.abstract, "sections": sections}
    return json.dumps({**row, "summaries": summaries}, ensure_ascii=False) + "\n"


def _text(section: Section) -> str:
    paragraphs = groupby(section.sentences, key=lambda each: each.paragraph)
    return "\n".join(" ".join(each.text for each in sentences) for _, sentences in paragraphs)
