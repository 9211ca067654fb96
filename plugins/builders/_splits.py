"""Assign examples to splits and write them."""

import contextlib
import json
import logging
import re
import time
from collections.abc import Iterable
from pathlib import Path

from toolkit.core import BuildRequest, Example, InputError, Paper, Source, atomic_text, cache_key

log = logging.getLogger("toolkit")


class _NothingBuiltError(Exception):
    """Ends the writes before they replace anything."""


class Splits:
    """From a JSON file of ids by split, or else 90/4/6 by a hash of the title, which keeps duplicates together."""

    def __init__(self, path: Path | None) -> None:
        self.names = ["train", "validation", "test"]
        self._by_id: dict[str, str] | None = None
        if path is None:
            return
        try:
            listed = json.loads(Source(path).text())
        except (InputError, ValueError) as error:
            raise InputError(f"{path}: {error}") from error
        if not isinstance(listed, dict) or not all(isinstance(ids, list) for ids in listed.values()):
            raise InputError(f'{path}: expected lists of paper ids by split, as in {{"train": ["id"], "test": []}}.')
        self._by_id = {}
        for name, ids in listed.items():
            if not re.fullmatch(r"\w[\w-]*", name):
                raise InputError(f"{path}: '{name}' cannot name a split. Use letters, digits and hyphens.")
            if name not in self.names:
                self.names.append(name)
            for paper_id in map(str, ids):
                if self._by_id.setdefault(paper_id, name) != name:
                    raise InputError(f"{path}: the paper '{paper_id}' is in both {self._by_id[paper_id]} and {name}.")

    @property
    def key(self) -> str:
        return cache_key(self._by_id)

    def of(self, paper: Paper) -> str | None:
        if self._by_id is not None:
            return self._by_id.get(paper.paper_id)
        percentile = int(cache_key(re.sub(r"\W+", "", paper.title.lower()) or paper.paper_id), 16) % 100
        return "train" if percentile < 90 else "validation" if percentile < 94 else "test"


def line_of(example: Example) -> str:
    return json.dumps(example.to_dict(), ensure_ascii=False) + "\n"


def write_splits(request: BuildRequest, names: Iterable[str], lines: Iterable[tuple[str, str]]) -> dict[str, int]:
    """Write each line to its split's NAME.jsonl, and return the counts. No file is replaced before all are finished.

    A build that writes nothing leaves the folder as it was.
    """
    counts = dict.fromkeys(names, 0)
    paths = {name: request.output / f"{name}.jsonl" for name in counts}
    if request.source.resolve() in [path.resolve() for path in paths.values()]:
        raise InputError(f"{request.source}: would be overwritten. Name another folder with --output.")
    reported = time.monotonic()
    with contextlib.suppress(_NothingBuiltError), contextlib.ExitStack() as stack:
        files = {name: stack.enter_context(atomic_text(path)) for name, path in paths.items()}
        for name, line in lines:
            files[name].write(line)
            counts[name] += 1
            if time.monotonic() - reported > 15:
                log.info("%d examples written.", sum(counts.values()))
                reported = time.monotonic()
        if not any(counts.values()):
            raise _NothingBuiltError
    return counts
