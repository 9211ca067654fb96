"""The JSON Lines of examples that builders write."""

from collections.abc import Iterator
from pathlib import Path

from toolkit.core import Dataset, Example, InputError, Source

from .._shared.corpora.records import convert, require


class Examples(Dataset):
    def examples(self, path: Path) -> Iterator[Example]:
        advice = "Name a file that `toolkit build` wrote, such as test.jsonl."
        if path.is_dir():
            raise InputError(f"{path}: is a folder. {advice}")
        for place, record in Source(path).records():
            if require(record).get("format") != "toolkit-example":
                raise InputError(f"{place}: not a built example. {advice}")
            yield require(convert(place, record, Example.from_dict))


class S2orc(Examples):
    metrics = ("rouge", "purity", "disentanglement")
