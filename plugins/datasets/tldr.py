"""The view `tldr`: SciTLDR's abstracts, and examples that were built with their impact statements."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import Field

from toolkit import core
from toolkit.core import Dataset, Example, Paper, Sentence, Source, clean

from .._shared.corpora.records import Record, convert, require


class Tldr(Dataset):
    """SciTLDR's titles are left out, since the published systems do not see them."""

    class Options(core.Options):
        conclusions: bool = Field(False, description="for training: else take the first sentence labelled conclusion")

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
        concluded = [text for text, roles in example.roles.items() if roles == ("conclusion",)]
        found = example.references.get("tldr") or (tuple(concluded[:1]) if self.options.conclusions else ())
        return replace(example, references={"tldr": found} if found else {}, targets={}, from_abstract=())
