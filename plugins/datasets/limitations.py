"""The view `limitations`: Lan et al.'s papers with marked spans. For training, all that the dataset `roles` reads."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import Field

from toolkit.core import Example, Paper, Source, cache_key, clean

from .._shared.corpora.records import Record, convert, require
from .._shared.wording.spans import holds_span
from .roles import Roles


class Limitations(Roles):
    """The papers come in no splits, so the hash of its id puts each in one half."""

    class Options(Roles.Options):
        half: Literal["train", "test"] | None = Field(None, description="none takes all of Lan et al.'s papers")

    options: Options
    metrics = ("limitations",)

    def examples(self, path: Path) -> Iterator[Example]:
        source = Source(path)
        if not any("limitations" in record for record in source.first_records):
            yield from (replace(each, references={}, targets={}) for each in super().examples(path))
            return
        for place, record in source.records():
            example = require(convert(place, record, _example))
            if self.options.half in (None, "train" if cache_key(example.paper.paper_id) < "8" else "test"):
                yield example


def _example(record: Record) -> Example:
    paper = Paper.from_text(record["text"], paper_id=record["paper_id"])
    spans = tuple(clean(each["text"]) for each in record["limitations"])
    roles = {each.text: ("limitation",) for each in paper.sentences if holds_span(each.text, spans)}
    return Example(paper=paper, references={"limitations": spans}, roles=roles)
