"""Hayashi et al.'s labelled sentences: sentence, space, position marker, tab, label."""

import re
from collections.abc import Iterator
from pathlib import Path

from toolkit.core import Dataset, Example, InputError, Label, Paper, Source, cache_key, clean

_ROW = re.compile(r"(.*\S) +([`_@])\s*\t\s*([01])\s*")


class Labels(Dataset):
    """Each row is an example of its own, because the order of the rows gives the label away."""

    def examples(self, path: Path) -> Iterator[Example]:
        for number, line in enumerate(Source(path).lines(), 1):
            if not line.strip():
                continue
            if not (row := _ROW.fullmatch(line)):
                raise InputError(f"{path}, line {number}: expected a sentence, one of ` _ @, a tab, and 0 or 1.")
            label = Label(text=clean(row[1]), third="`_@".index(row[2]), contribution=row[3] == "1")
            yield Example(paper=Paper(paper_id=cache_key(label.text)), labels=(label,))
