"""Read predictions from a file, and line them up with a data set's examples."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from .._base.errors import Failure, InputError
from .._data.example import Example
from .._data.paper import Paper
from .._data.source import Source
from .._data.summary import CitedWork, Summary

Predictions = str | os.PathLike[str] | Mapping[str, Any] | Iterable[Summary | Failure | Mapping[str, Any]]

SHARDS = f"part-{'[0-9]' * 6}.jsonl"


def read_predictions(path: Path) -> list[Summary]:
    """JSON Lines with `paper_id` and `summaries`, from this toolkit or from anywhere, or a folder of shards."""
    if shards := sorted(path.glob(SHARDS)):
        return [summary for shard in shards for summary in read_predictions(shard)]
    if not path.is_file():
        raise InputError(f"{path}: no such file. Check the path.")
    try:
        records = list(Source(path).records()) if path.stat().st_size else []
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return _from_rows(records)


def summaries_of(predictions: Predictions) -> list[Summary]:
    """From a file, from rows like a file's, from a pipeline's results, or from texts by paper id and view."""
    if isinstance(predictions, str | os.PathLike):
        return read_predictions(Path(predictions))
    if isinstance(predictions, Mapping):
        texts = ((key, {"summary": each} if isinstance(each, str) else each) for key, each in predictions.items())
        predictions = [{"paper_id": key, "summaries": each} for key, each in texts]
    rows = (
        (f"predictions, row {number}", each)
        for number, each in enumerate(predictions, 1)
        if not isinstance(each, Failure)
    )
    return [row if isinstance(row, Summary) else _from_rows([(place, row)])[0] for place, row in rows]


def _from_rows(records: Iterable[tuple[str, Any]]) -> list[Summary]:
    summaries = []
    for place, row in records:
        if isinstance(row, Failure):
            raise InputError(str(row))
        texts = row.get("summaries")
        if not isinstance(row.get("paper_id"), str | int) or not isinstance(texts, dict):
            raise InputError(f'{place}: expected {{"paper_id": ID, "summaries": {{VIEW: TEXT}}}}.')
        if not all(isinstance(text, str | None) for text in texts.values()):
            raise InputError(f"{place}: each view's summary must be one text.")
        perspectives = row.get("perspectives") or []
        if not (isinstance(perspectives, list) and all(isinstance(text, str) for text in perspectives)):
            raise InputError(f"{place}: the perspectives must be a list of texts.")
        try:
            works = tuple(CitedWork(**each) for each in row["prior_work"]) if "prior_work" in row else None
        except TypeError:
            raise InputError(
                f'{place}: prior_work must be a list of {{"reference": TEXT, "sentence": TEXT}}.'
            ) from None
        summaries.append(
            Summary(
                paper_id=str(row["paper_id"]).strip(),
                title=str(row.get("title") or ""),
                summaries={view: text or "" for view, text in texts.items()},
                perspectives=tuple(perspectives),
                saw_abstract=row.get("saw_abstract"),
                prior_work=works,
                warnings=_texts(row.get("warnings")),
                mended=_texts(row.get("mended")),
            )
        )
    return summaries


def _texts(value: object) -> tuple[str, ...]:
    return tuple(map(str, value)) if isinstance(value, list) else ()


def some(ids: Iterable[str]) -> str:
    ids = list(ids)
    return ", ".join(f"'{each}'" for each in ids[:8]) + (f" and {len(ids) - 8} more" if len(ids) > 8 else "")


def without_hash(paper_id: str) -> str:
    """An id that was made of a file's name and a hash of its text, less the hash, which changes as reading improves."""
    return re.sub(r"(^|-)[0-9a-f]{8}(?:-\d+)?$", r"\1#", paper_id)


def _renamed(summaries: Sequence[Summary], examples: Sequence[Example], spare: Collection[str]) -> list[Summary]:
    """Summaries whose ids differ from their papers' by such a hash get those ids, if the name or the title tells."""
    given = {summary.paper_id for summary in summaries}
    open_papers: dict[str, list[Paper]] = {}
    for example in examples:
        if example.paper.paper_id not in given:
            open_papers.setdefault(without_hash(example.paper.paper_id), []).append(example.paper)
    known = {*spare, *(example.paper.paper_id for example in examples)}
    renamed = []
    for summary in summaries:
        name = without_hash(summary.paper_id)
        rivals = open_papers.get(name, []) if summary.paper_id not in known and name != summary.paper_id else []
        if len(rivals) > 1 or name == "#":
            rivals = [paper for paper in rivals if paper.title and _letters(paper.title) == _letters(summary.title)]
        renamed.append(replace(summary, paper_id=rivals[0].paper_id) if len(rivals) == 1 else summary)
    return renamed


def _letters(title: str) -> str:
    return re.sub("[^a-z]", "", title.lower())


def line_up(
    name: str, summaries: Sequence[Summary], examples: Sequence[Example], spare: Collection[str]
) -> list[Summary]:
    """One summary for each example, in their order. `spare` are the data set's other ids, which a limit left out."""
    summaries = _renamed(summaries, examples, spare)
    counts = Counter(summary.paper_id for summary in summaries)
    wanted = dict.fromkeys(example.paper.paper_id for example in examples)
    problems = {
        "repeated": [paper_id for paper_id, count in counts.items() if count > 1],
        "unknown to the data set": [
            paper_id for paper_id in counts if paper_id not in wanted and paper_id not in spare
        ],
        "missing": [paper_id for paper_id in wanted if paper_id not in counts],
    }
    if any(problems.values()):
        found = "; ".join(f"{problem}: {some(ids)}" for problem, ids in problems.items() if ids)
        raise InputError(
            f"{name}: scores need each paper of the data once (--limit takes the first ones). Ids {found}."
        )
    by_id = {summary.paper_id: summary for summary in summaries}
    if unfair := [e.paper.paper_id for e in examples if e.hidden_abstract and by_id[e.paper.paper_id].saw_abstract]:
        raise InputError(
            f"{name}: made from papers with their abstracts ({some(unfair)}), which this data set hides because its "
            "references are cut from them. Run the pipeline on the built examples."
        )
    return [by_id[paper_id] for paper_id in wanted]
