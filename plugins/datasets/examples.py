"""The JSON Lines of examples that builders write."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import Field

from toolkit import core
from toolkit.core import Dataset, Example, InputError, Source

from .._shared.corpora.records import convert, require


class Examples(Dataset):
    class Options(core.Options):
        abstract: Literal["hidden", "shown"] = Field(
            "hidden", description="where references are cut from it; shown is for training, and for the metric parts"
        )

    options: Options

    def examples(self, path: Path) -> Iterator[Example]:
        for example in self.built(path):
            yield example.with_abstract_hidden() if self.options.abstract == "hidden" else example

    def built(self, path: Path) -> Iterator[Example]:
        """The examples as they are stored."""
        advice = "Name a file that `toolkit build` wrote, such as test.jsonl."
        if path.is_dir():
            raise InputError(f"{path}: is a folder. {advice}")
        for place, record in Source(path).records():
            if require(record).get("format") != "toolkit-example":
                raise InputError(f"{place}: not a built example. {advice}")
            yield require(convert(place, record, Example.from_dict))


class S2orc(Examples):
    metrics = ("rouge", "purity", "disentanglement")
