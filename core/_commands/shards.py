"""Summaries in a folder of JSON Lines files, each written whole. The same run goes on after its last shard."""

import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from .._base.batching import batched
from .._base.errors import Failure, InputError, describe
from .._base.files import atomic_text, check_format, same_settings
from .._data.paper import Paper
from .._data.summary import Summary
from .._evaluation.predictions import SHARDS, read_predictions
from .._output.output import write_jsonl
from .console import Tally

log = logging.getLogger("toolkit")


class Shards:
    """`settings` describe the pipeline and what is asked of it."""

    def __init__(self, folder: Path, settings: Mapping[str, Any]) -> None:
        self._folder, self._settings = folder, settings
        self._marker = folder / "shards.json"
        self._files = sorted(folder.glob(SHARDS))
        if self._marker.is_file():
            try:
                check_format(record := json.loads(self._marker.read_bytes()), "toolkit-shards", 1)
            except (ValueError, AttributeError, InputError) as error:
                raise InputError(f"{self._marker}: {describe(error)}") from error
            if not same_settings(record.get("settings"), settings):
                raise InputError(f"{folder}: holds shards made with other settings. Name a new folder.")
        elif self._files or folder.is_file():
            raise InputError(f"{folder}: already exists and is not a run's folder of shards. Name a new folder.")

    def pending(self, papers: Iterable[Paper | Failure], tally: Tally) -> Iterator[Paper | Failure]:
        done = Counter(summary.paper_id for file in self._files for summary in read_predictions(file))
        if done:
            log.info("%d papers are in the shards already.", done.total())
        for paper in papers:
            if isinstance(paper, Paper) and done[paper.paper_id] > 0:
                done[paper.paper_id] -= 1
                tally.done += 1
            else:
                yield paper

    def write(self, summaries: Iterable[Summary], size: int) -> None:
        start = int(self._files[-1].stem.removeprefix("part-")) + 1 if self._files else 0
        for number, shard in enumerate(batched(summaries, size), start):
            if number == start:
                with atomic_text(self._marker) as file:
                    json.dump({"format": "toolkit-shards", "version": 1, "settings": self._settings}, file)
            with atomic_text(self._folder / f"part-{number:06}.jsonl") as file:
                write_jsonl((summary.to_dict() for summary in shard), file)
