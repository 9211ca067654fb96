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
from .._evaluation.predictions import SHARDS, read_predictions, without_hash
from .._output.output import write_jsonl
from .._text.cleaning import CLEANING_VERSION
from .console import Tally

log = logging.getLogger("toolkit")


class Shards:
    """A folder of shards. `plugins` has the settings of each plugin, and `request` what is asked of them."""

    def __init__(self, folder: Path, plugins: Mapping[str, Mapping[str, Any]], request: Mapping[str, Any]) -> None:
        texts = {name: {key: str(value) for key, value in each.items()} for name, each in plugins.items()}
        self._folder, self._settings = folder, {**request, **texts}
        self._marker = folder / "shards.json"
        self._files = sorted(folder.glob(SHARDS))
        self._older = 0  # how many of the files are from papers that an earlier release read
        if self._marker.is_file():
            self._check_marker()
        elif self._files or folder.is_file():
            raise InputError(f"{folder}: already exists and is not a run's folder of shards. Name a new folder.")

    def _check_marker(self) -> None:
        try:
            check_format(record := json.loads(self._marker.read_bytes()), "toolkit-shards", 1)
            stored = dict(record.get("settings"))
        except (ValueError, TypeError, AttributeError, InputError) as error:
            raise InputError(f"{self._marker}: {describe(error)}") from error
        self._older = record.get("older_files", 0)
        if record.get("cleaning_version", 1) < CLEANING_VERSION:
            self._older = len(self._files)
            for name in [name for name in stored.get("stages", ()) if self._is_reshipped(name, stored[name])]:
                log.warning("%s: the shards so far are from earlier weights of '%s'.", self._folder, name)
                del stored[name]
        if not same_settings(stored, self._settings):
            raise InputError(f"{self._folder}: holds shards made with other settings. Name a new folder.")

    def _is_reshipped(self, name: str, stored: Mapping[str, str]) -> bool:
        current = self._settings.get(name, {})
        shipped = stored.get("checkpoint", "").startswith("shipped:") and stored["checkpoint"] == current.get(
            "checkpoint"
        )
        return shipped and stored.get("weights") != current.get("weights")

    def pending(self, papers: Iterable[Paper | Failure], tally: Tally) -> Iterator[Paper | Failure]:
        done: Counter[str] = Counter()
        for number, file in enumerate(self._files):
            ids = (summary.paper_id for summary in read_predictions(file))
            done.update(map(without_hash, ids) if number < self._older else ids)
        if done:
            log.info("%d papers are in the shards already.", done.total())
        for paper in papers:
            names = (paper.paper_id, without_hash(paper.paper_id)) if isinstance(paper, Paper) else ()
            if found := next((name for name in names if done[name] > 0), None):
                done[found] -= 1
                tally.done += 1
            else:
                yield paper

    def write(self, summaries: Iterable[Summary], size: int) -> None:
        start = int(self._files[-1].stem.removeprefix("part-")) + 1 if self._files else 0
        for number, shard in enumerate(batched(summaries, size), start):
            if number == start:
                with atomic_text(self._marker) as file:
                    record = {
                        "settings": self._settings,
                        "cleaning_version": CLEANING_VERSION,
                        "older_files": self._older,
                    }
                    json.dump({"format": "toolkit-shards", "version": 1, **record}, file)
            with atomic_text(self._folder / f"part-{number:06}.jsonl") as file:
                write_jsonl((summary.to_dict() for summary in shard), file)
