"""The view `tldr`: SciTLDR's abstracts, and built examples with an impact statement or a labelled conclusion."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import Field

from toolkit import core
from toolkit.core import Dataset, Example, Paper, Sentence, Source, clean

from .._shared.corpora.records import Record, convert, require

_OPENING = re.compile(
    r"(?:In (?:conclusion|summary), |(?:Our|These|The|This) (?:\w+ ){1,3}(?:suggest|indicate|show"
    r"|demonstrate)\w* that )+"
)
_LEANS = re.compile(r"(?:This|These|It|They|Our|We|However|Both|The (?:results|findings|present|study|intervention))\b")


class Tldr(Dataset):
    """SciTLDR's titles are left out, since the published systems do not see them."""

    class Options(core.Options):
        conclusions: bool = Field(False, description="for training: take a conclusion where there is no statement")

    options: Options
    metrics = ("rouge", "closest-rouge")

    def examples(self, path: Path) -> Iterator[Example]:
        for place, record in Source(path).records():
            if (example := require(convert(place, record, self._example))).references:
                yield example

    def _example(self, record: Record) -> Example:
        if "target" in record:
            sentences = tuple(Sentence(text=text) for text in map(clean, record["source"]) if text)
            paper = Paper(paper_id=record["paper_id"], abstract_sentences=sentences)
            return Example(paper=paper, references={"tldr": tuple(record["target"])})
        example = Example.from_dict(record)
        found = example.references.get("tldr") or (_conclusion(example) if self.options.conclusions else ())
        return replace(example, references={"tldr": found} if found else {}, targets={}, from_abstract=())


def _conclusion(example: Example) -> tuple[str, ...]:
    """The first sentence under the label, if it stands alone."""
    text = _OPENING.sub("", next((text for text, roles in example.roles.items() if roles == ("conclusion",)), ""), 1)
    return (text[0].upper() + text[1:],) if 10 < len(text.split()) < 36 and not _LEANS.match(text.capitalize()) else ()
