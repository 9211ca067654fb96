"""Bring each paper together with its metadata and the sentences that cite it, in DuckDB and on disk."""

import contextlib
import glob
import hashlib
import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import duckdb

from toolkit.core import ConfigError, Failure, InputError, atomic_path

from ..._shared.corpora.records import Record, convert, record_id
from ..._shared.corpora.s2orc import details_of
from .releases import Mentions, citing_sentences, has_body, is_parse
from .shards import Pass

_LONGEST_FACT = 2**20
_SHARD = 2**40  # a record's place is its shard's number times this, plus its own number

# A fact is a line of JSON values between tabs. `id` is the paper that it is about. By kind:
#   paper     weight: how many papers it cites
#   mention   other: the citing paper; weight: its sentences; text: them
#   details   text: the metadata
_READ = """
INSERT INTO facts SELECT $start + number, kind, id, other, weight, text FROM read_csv(
    $file, delim = '\t', quote = '', escape = '', header = false, auto_detect = false, hive_partitioning = false,
    columns = {number: BIGINT, kind: VARCHAR, id: VARCHAR, other: VARCHAR, weight: INTEGER, text: VARCHAR})
"""
_PAPERS = """
CREATE TABLE papers AS SELECT id, min(place) AS place, arg_min(weight, place) AS cites
FROM facts WHERE kind = 'paper' GROUP BY id
"""
# The sample is drawn on narrow rows, and only the chosen ones get their text.
_SAMPLE = """
CREATE TABLE chosen AS
SELECT fact, place, count(*) OVER (PARTITION BY place) AS total,
    row_number() OVER (PARTITION BY place ORDER BY draw) AS rank
FROM (
    SELECT facts.rowid AS fact, papers.place, left(md5($seed || facts.id || facts.other), 12) AS draw
    FROM facts JOIN papers USING (id) WHERE kind = 'mention' AND facts.place IN (SELECT place FROM papers))
QUALIFY rank <= $most
"""
_JOINED = """
CREATE TABLE joined AS SELECT place, kind, count, text FROM (
    SELECT place, 'paper' AS kind, cites AS count, '' AS text, 0 AS first, 0 AS second FROM papers
    UNION ALL SELECT chosen.place, kind, total, text, -weight, rank FROM chosen JOIN facts ON fact = facts.rowid
    UNION ALL SELECT papers.place, kind, 0, text, facts.place, 0
        FROM papers JOIN facts USING (id) WHERE kind = 'details')
ORDER BY place, first, second;
CREATE TABLE repeats AS SELECT count(*) - (SELECT count(*) FROM papers) FROM facts WHERE kind = 'paper';
DROP TABLE facts; DROP TABLE chosen; DROP TABLE papers;
"""


def write_facts(work: Pass, stream: TextIO) -> None:
    def facts(record: Record) -> list[str] | str:
        """The record's facts, or the reason why it has none."""
        own, rows = record_id(record), list[tuple[str, str, str, int, Any]]()
        if not own or not (is_parse(record) or record.keys() & {"abstract", "title"}):
            return "not a record of S2ORC"
        if not is_parse(record):
            if record.get("has_pdf_parse", True):
                rows.append(("details", own, "", 0, details_of(record)))
        elif not has_body(record):
            return "no body"
        else:
            cited = citing_sentences(record)
            rows.append(("paper", own, "", len(cited), ""))
            rows += [("mention", other, own, len(texts), " ".join(texts)) for other, texts in cited.items()]
        lines = ["\t".join([kind, *map(json.dumps, values)]) for kind, *values in rows]
        if any(len(line) > _LONGEST_FACT for line in lines):
            raise InputError("its metadata or a citing sentence is longer than the limit of 1 MB.")
        return lines

    for number, place, record in work.records():
        if isinstance(found := convert(place, record, facts), Failure):
            work.fail(found)
        elif isinstance(found, str):
            work.dropped[found] += 1
        else:
            stream.writelines(f"{number}\t{line}\n" for line in found)


def sample(mentions: Mentions, paper_id: str, *, seed: int, most: int) -> tuple[str, ...]:
    """A seeded sample of the papers that one cites, the most mentioned first. The join does the same for the citing."""
    chosen = sorted(mentions, key=lambda other: hashlib.sha256(json.dumps([seed, paper_id, other]).encode()).digest())
    return tuple(" ".join(mentions[other]) for other in sorted(chosen[:most], key=lambda other: -len(mentions[other])))


@dataclass(frozen=True)
class Joined:
    """`citing` and `cited` count all such papers, of which `inbound` is a sample."""

    number: int
    citing: int
    cited: int
    inbound: tuple[str, ...]
    details: Record


class Join:
    def __init__(self, file: Path, *, megabytes: int, threads: int) -> None:
        self._file = file
        self._settings: dict[str, Any] = {
            "memory_limit": f"{megabytes}MB",
            "threads": max(1, min(threads, megabytes // 350)),  # each needs its own buffers
            "temp_directory": str(file.with_suffix(".spill")),
            "autoinstall_known_extensions": False,
        }

    @contextlib.contextmanager
    def _connect(self, path: Path) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            with duckdb.connect(str(path), config=self._settings) as database:
                database.execute("SET enable_progress_bar = false")
                yield database
        except duckdb.OutOfMemoryException as error:
            raise ConfigError("the join ran out of memory or disk. Raise builder.memory, and run again.") from error

    def make(self, facts: Sequence[Path], *, seed: int, most: int) -> None:
        if self._file.is_file():
            return
        with atomic_path(self._file) as path:
            path.unlink()  # DuckDB refuses an empty file
            with self._connect(path) as database:
                database.execute("SET preserve_insertion_order = false")
                database.execute(
                    "CREATE TABLE facts (place BIGINT, kind TEXT, id TEXT, other TEXT, weight INT, text TEXT)"
                )
                for shard, file in enumerate(facts):
                    if file.stat().st_size:
                        database.execute(_READ, {"start": shard * _SHARD, "file": glob.escape(str(file.resolve()))})
                database.execute(_PAPERS)
                database.execute(_SAMPLE, {"seed": str(seed), "most": most})
                database.execute("SET preserve_insertion_order = true")
                database.execute(_JOINED)

    def repeats(self) -> int:
        """How many records have the id of an earlier one."""
        with self._connect(self._file) as database:
            return int(database.execute("FROM repeats").fetchall()[0][0])

    def papers(self, shard: int) -> Iterator[Joined]:
        """In the shard's order."""
        with self._connect(self._file) as database:
            database.execute("FROM joined WHERE place >= ? AND place < ?", [shard * _SHARD, (shard + 1) * _SHARD])
            rows = itertools.chain.from_iterable(iter(lambda: database.fetchmany(2048), []))
            for place, group in itertools.groupby(rows, key=lambda row: row[0]):
                counts, inbound, details = {}, [], {}
                for _, kind, count, text in group:
                    counts[kind] = count
                    if kind == "mention":
                        inbound.append(json.loads(text))
                    elif kind == "details":
                        details.update(json.loads(text))
                yield Joined(place % _SHARD, counts.get("mention", 0), counts["paper"], tuple(inbound), details)
