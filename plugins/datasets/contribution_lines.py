"""Papers as tokenized `lines` with their 0-based `contribution_lines`, as NLPContributionGraph's labels give them."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from toolkit.core import Dataset, Example, InputError, Label, Paper, Source, clean, ends_sentence

from .._shared.corpora.records import Record, convert, record_id, require
from .._shared.corpora.thirds import third


class ContributionLines(Dataset):
    def examples(self, path: Path) -> Iterator[Example]:
        return (require(convert(place, record, _example)) for place, record in Source(path).records())


def _example(record: Record) -> Example:
    """Lines that end no sentence, which are mostly headings, divide the paper into sections."""
    marked = set(record["contribution_lines"])
    if isinstance(record["lines"], str) or not marked <= set(range(len(record["lines"]))):
        raise InputError("`lines` must be a list, and `contribution_lines` places in it.")
    lines = list(enumerate(map(_untokenized, record["lines"])))
    labels = []
    for is_prose, group in groupby(lines, key=lambda line: ends_sentence(line[1]) or len(line[1].split()) > 12):
        section = list(group) if is_prose else []
        for index, (number, text) in enumerate(section):
            labels.append(Label(text=text, third=third(index, len(section)), contribution=number in marked))
    return Example(paper=Paper(paper_id=record_id(record) or str(record["paper_id"])), labels=tuple(labels))


def _untokenized(line: str) -> str:
    return clean(re.sub(r" (?=[.,;:?!%)\]]|'s\b)|(?<=[(\[]) ", "", line.replace(" - ", "-")))
