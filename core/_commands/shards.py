"""Summaries in a folder of JSON Lines files, each written whole. The same run goes on after its last shard."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from .._base.batching import batched
from .._base.errors import Failure, InputError, describe
from .._base.files import atomic_path, atomic_text, check_format, same_settings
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
        self._notes: dict[str, tuple[str, str]] = {}  # of the papers that are being summarized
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
        """The papers that the shards lack. One that was edited since loses its old summary, and is among them."""
        done: dict[str, list[_Row]] = defaultdict(list)
        for number, file in enumerate(self._files):
            notes = _notes(file)
            for summary in read_predictions(file):
                name = without_hash(summary.paper_id) if number < self._older else summary.paper_id
                done[name].append(_Row(file, summary.paper_id, *notes.get(summary.paper_id, ())))
        by_file = {(row.source, without_hash(name)): name for name, rows in done.items() for row in rows if row.source}
        if done:
            log.info("%d papers are in the shards already.", sum(map(len, done.values())))
        for paper in papers:
            if isinstance(paper, Paper):
                names = [paper.paper_id, without_hash(paper.paper_id)]
                if Path(paper.source or "").name.startswith(names[1].removesuffix("-#")):  # a file with one paper
                    names.append(by_file.get((paper.source or "", names[1]), ""))
                row = next((done[name].pop(0) for name in names if done.get(name)), None)
                if row and row.digest in ("", paper.digest()[:16]):
                    tally.done += 1
                    continue
                if row:
                    log.info("%s has changed, and is summarized again.", paper.paper_id)
                    row.remove()
                self._notes[paper.paper_id] = paper.digest()[:16], paper.source or ""
            yield paper

    def write(self, summaries: Iterable[Summary], size: int) -> None:
        start = int(self._files[-1].stem.removeprefix("part-")) + 1 if self._files else 0
        for number, shard in enumerate(batched(summaries, size), start):
            if number == start:
                record = {"settings": self._settings, "cleaning_version": CLEANING_VERSION, "older_files": self._older}
                with atomic_text(self._marker) as file:
                    json.dump({"format": "toolkit-shards", "version": 1, **record}, file)
            path = self._folder / f"part-{number:06}.jsonl"
            with atomic_text(_notes_file(path)) as file:
                json.dump({each.paper_id: self._notes.pop(each.paper_id, ()) for each in shard}, file)
            with atomic_text(path) as file:
                write_jsonl((summary.to_dict() for summary in shard), file)


class _Row(NamedTuple):
    """A summary in a shard, with the digest and the file of its paper, where the shard has notes."""

    file: Path
    paper_id: str
    digest: str = ""
    source: str = ""

    def remove(self) -> None:
        lines = self.file.read_bytes().splitlines(keepends=True)
        del lines[[json.loads(line)["paper_id"] for line in lines].index(self.paper_id)]
        with atomic_path(self.file) as path:
            path.write_bytes(b"".join(lines))


def _notes_file(shard: Path) -> Path:
    return shard.with_name(f".{shard.stem}.papers")


def _notes(shard: Path) -> dict[str, list[str]]:
    try:
        return dict(json.loads(_notes_file(shard).read_bytes()))
    except (OSError, ValueError):
        return {}
