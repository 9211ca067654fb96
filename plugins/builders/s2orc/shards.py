"""Find a corpus's shards, and keep what a pass over one of them made, so that it is done only once."""

import contextlib
import json
import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TextIO

from toolkit.core import Failure, InputError, Source, atomic_text, cache_key

from ..._shared.corpora.records import Record
from ..._shared.corpora.s2orc import metadata_beside

log = logging.getLogger("toolkit")

_MOST_NAMED = 20  # bad records of one shard; the rest are counted
UNREADABLE = "unreadable"


def find_shards(source: Path, output: Path) -> list[Path]:
    if not source.is_dir():
        return list(filter(None, [source, metadata_beside(source)]))
    shards = [
        path
        for path in sorted(source.rglob("*"))
        if path.suffix.lower() in (".jsonl", ".ndjson", ".gz")
        and not any(part.startswith(".") for part in path.relative_to(source).parts)
        and not path.is_dir()
        and not (path.suffix == ".jsonl" and path.parent.resolve() == output.resolve() and _is_built(path))
    ]
    if not shards:
        raise InputError(f"{source}: holds no shards of S2ORC, which are files that end in .jsonl or .gz.")
    return shards


def _is_built(path: Path) -> bool:
    return all(record.get("format") == "toolkit-example" for record in Source(path).first_records)


def shard_key(path: Path) -> str:
    stamp = (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None
    return cache_key(str(path.resolve()), stamp)


class Pass:
    """One pass over one shard. It writes lines to `file`, and beside it what it dropped and could not read."""

    def __init__(self, shard: Path, file: Path) -> None:
        self.shard, self.file, self._notes = shard, file, file.with_suffix(".notes")
        self.dropped: Counter[str] = Counter()
        self.failures: list[Failure] = []

    def run(self, write: "Callable[[Pass, TextIO], None]") -> "Pass":
        with contextlib.suppress(OSError, ValueError):
            notes = json.loads(self._notes.read_bytes())
            if self.file.is_file():
                self.dropped, self.failures = Counter(notes["dropped"]), [Failure(**row) for row in notes["failures"]]
                return self
        with atomic_text(self.file) as stream:
            write(self, stream)
        with atomic_text(self._notes) as stream:
            json.dump({"dropped": self.dropped, "failures": list(map(asdict, self.failures))}, stream)
        return self

    def fail(self, failure: Failure) -> None:
        self.dropped[UNREADABLE] += 1
        if len(self.failures) < _MOST_NAMED:
            self.failures.append(failure)

    def records(self) -> Iterator[tuple[int, str, Record | Failure]]:
        """The number, place and content of each record, as far as the shard can be read."""
        reported = time.monotonic()
        try:
            for number, (place, record) in enumerate(Source(self.shard).records()):
                yield number, place, record
                if time.monotonic() - reported > 30:
                    log.info("%s: %d records.", self.shard, number)
                    reported = time.monotonic()
        except InputError as error:
            self.failures.append(Failure(source=str(self.shard), message=str(error)))
