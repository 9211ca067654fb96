"""Sentences whose roles people labelled, in the layouts of CSAbstruct, ACLSum and Kilicoglu et al.'s limitations."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from pydantic import Field

from toolkit import core
from toolkit.core import Dataset, Example, InputError, Paper, Section, Sentence, Source, cache_key, clean
from toolkit.plugins.kit import SENTENCE_ROLES

from .._shared.corpora.records import Record, convert, require
from .._shared.corpora.science_parse import is_mup, mup_paper

_CSABSTRUCT = {"objective": ("aim", "method"), "method": ("aim", "method"), "result": ("result", "conclusion")}
_ACLSUM = {"challenge": ("background",), "approach": ("aim", "method"), "outcome": ("result", "conclusion")}
_NO_LIMITATION = tuple(role for role in SENTENCE_ROLES if role != "limitation")


class Roles(Dataset):
    """Tells the layout of each record by its keys. Built examples and MuP's papers pass too, with their abstracts."""

    class Options(core.Options):
        without: str | None = Field(None, description="a JSON file of ids by split, whose papers are left out")

    options: Options
    metrics = ("parts",)

    def examples(self, path: Path) -> Iterator[Example]:
        listed = json.loads(Source(Path(self.options.without)).text()) if self.options.without else {}
        left_out = {str(each) for ids in listed.values() for each in ids}
        records = ((place, require(record)) for place, record in Source(path).records())
        for paper_id, group in groupby(records, key=lambda pair: "limitation" in pair[1] and pair[1].get("paper_id")):
            if not paper_id:
                examples = (require(convert(place, record, _example)) for place, record in group)
                yield from (each for each in examples if each.paper.paper_id not in left_out)
            elif rows := [row for _, row in group if row.get("split") != "test"]:
                yield _limitations(rows)


def _example(record: Record) -> Example:
    if record.get("format") == "toolkit-example":
        return Example.from_dict(record)
    if is_mup(record):
        return Example(paper=mup_paper(record))
    if "highlights" in record:
        return _aclsum(record)
    if "labels" not in record:
        raise InputError("in none of the layouts of CSAbstruct, ACLSum, limitation sentences and built examples.")
    texts = list(map(clean, record["sentences"]))
    roles = {text: _CSABSTRUCT.get(label, (label,)) for text, label in zip(texts, record["labels"], strict=True)}
    return Example(paper=Paper(paper_id=cache_key(texts), abstract_sentences=_sentences(texts)), roles=roles)


def _aclsum(record: Record) -> Example:
    parts = {name: list(map(_untokenized, texts)) for name, texts in record["sentences"].items()}
    roles: dict[str, tuple[str, ...]] = {}
    for aspect, marks in record["highlights"].items():
        for name, texts in parts.items():
            for text, marked in zip(texts, marks[name], strict=True):
                if marked:
                    roles[text] = (*roles.get(text, ()), *_ACLSUM[aspect])
    abstract = _sentences(parts.pop("abstract"))
    paper = Paper(
        paper_id=record["id"],
        title=record.get("title") or "",
        abstract_sentences=abstract,
        sections=tuple(Section(heading=n.title(), role=n, sentences=_sentences(texts)) for n, texts in parts.items()),
    )
    summary = record["summary"]
    references = {"contribution": (f"{summary['approach']} {summary['outcome']}",), "context": (summary["challenge"],)}
    return Example(paper=paper, references=references, roles=roles)


def _limitations(rows: list[Record]) -> Example:
    texts = [clean(row["text"]) for row in rows]
    roles = {
        text: ("limitation",) if row["limitation"] else _NO_LIMITATION for text, row in zip(texts, rows, strict=True)
    }
    section = Section(heading="Discussion", role="discussion", sentences=_sentences(texts))
    return Example(paper=Paper(paper_id=cache_key(texts), sections=(section,)), roles=roles)


def _untokenized(text: str) -> str:
    return clean(re.sub(r" (?=[.,;:?!%)\]]|'s\b|n't\b)|(?<=[(\[]) ", "", text))


def _sentences(texts: list[str]) -> tuple[Sentence, ...]:
    return tuple(Sentence(text=text) for text in texts if text)
