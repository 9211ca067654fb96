"""Hayashi et al.'s data set from the shards of S2ORC: a pass for the citations, a join, and a pass for the examples."""

import logging
import multiprocessing
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import TextIO

import filelock
from pydantic import Field

from toolkit.core import Builder, BuildReport, BuildRequest, Example, Failure, InputError, Paper, cache_key

from ..._shared.corpora.records import Record, convert, record_id
from .._silver import UNLABELLED, AbstractSplitter, SplitterOptions
from .._splits import Splits, line_of, write_splits
from .join import Join, Joined, sample, write_facts
from .releases import citing_sentences, paper_of
from .shards import Pass, find_shards, shard_key

log = logging.getLogger("toolkit")

_WORK = ".unfinished"
_WORK_VERSION = 2  # raise it when the facts change, as they do with the text cleaning; older work is then redone


class S2orc(Builder):
    """The work folder stays after an interruption or a failure, so that the next run reads only what has changed."""

    class Options(SplitterOptions):
        min_citations: int = Field(5, ge=0, description="inbound and outbound, each")
        max_citations: int = Field(20, gt=0)
        seed: int = 0
        memory: int = Field(700, ge=300, exclude=True, description="MB for the join, which goes on on disk")
        workers: int = Field(1, gt=0, exclude=True, description="processes that read shards for their citations")

    options: Options

    def build(self, request: BuildRequest) -> BuildReport:
        shards = find_shards(request.source, request.output)
        self._splits, self._splitter = (
            Splits(request.splits),
            AbstractSplitter(self.options, self.registry, self.runtime),
        )
        work = request.output / _WORK
        try:
            work.mkdir(parents=True, exist_ok=True)
            lock = filelock.FileLock(work / "lock").acquire(timeout=0)
        except filelock.Timeout as error:
            raise InputError(f"{request.output}: another build is writing to it.") from error
        except OSError as error:
            raise InputError(f"{request.output}: cannot be written ({error.strerror}).") from error
        with lock:
            report = self._build(request, shards, work)
            if not report.failures:
                shutil.rmtree(work, ignore_errors=True)
        return report

    def _build(self, request: BuildRequest, shards: Sequence[Path], work: Path) -> BuildReport:
        options = self.options
        first = [Pass(shard, work / f"{cache_key(_WORK_VERSION, shard_key(shard))}.facts") for shard in shards]
        join_key = cache_key([each.file.name for each in first], options.seed, options.max_citations)
        key = cache_key(join_key, options.min_citations, self._splitter.origin, self._splits.key)
        second = [Pass(shard, work / f"{key}-{number}.examples") for number, shard in enumerate(shards)]
        _remove_all_but(work, {"lock", join_key, *(each.file.stem for each in first + second)})

        first = list(self._read_citations(first))
        log.info("Joining the citations.")
        join = Join(work / f"{join_key}.duckdb", megabytes=options.memory, threads=self.runtime.threads)
        join.make([each.file for each in first], seed=options.seed, most=options.max_citations)
        for number, each in enumerate(second):
            log.info("Making examples of shard %d of %d.", number + 1, len(second))
            each.run(partial(self._write_examples, papers=join.papers(number)))
        written = write_splits(request, self._splits.names, _lines(second))
        dropped = sum((each.dropped for each in first + second), Counter({"repeated id": join.repeats()}))
        failures = dict.fromkeys(failure for each in first + second for failure in each.failures)
        return BuildReport(written=written, dropped=dict(dropped), failures=tuple(failures))

    def _read_citations(self, passes: Sequence[Pass]) -> Iterator[Pass]:
        read, workers = partial(Pass.run, write=write_facts), self.options.workers
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) if workers > 1 else None
        try:
            for number, done in enumerate(pool.map(read, passes) if pool else map(read, passes), 1):
                log.info("Read the citations of shard %d of %d.", number, len(passes))
                yield done
        finally:
            if pool:
                pool.shutdown(cancel_futures=True)

    def _write_examples(self, work: Pass, stream: TextIO, papers: Iterator[Joined]) -> None:
        records = work.records()
        for joined in papers:
            found = next(((place, record) for number, place, record in records if number == joined.number), None)
            if found is None:
                raise InputError(f"{work.shard}: changed while it was read. Run the command again.")
            result = convert(*found, partial(self._example, joined=joined))
            if isinstance(result, Failure):
                work.fail(result)
            elif isinstance(result, str):
                work.dropped[result] += 1
            else:
                stream.write(f"{result[0]}\t{line_of(result[1])}")

    def _example(self, record: Record, joined: Joined) -> tuple[str, Example] | str:
        """The split and the example, or the reason to drop the paper."""
        options, splits = self.options, self._splits
        if not (split := splits.of(Paper(paper_id=record_id(record)))):
            return "in no split"
        # A split of the user's own naming is for evaluation alone, and needs no citations.
        if split in splits.names[:3] and min(joined.citing, joined.cited) < options.min_citations:
            return "too few citations"
        paper = paper_of(record, joined.details)
        if not paper.abstract_sentences:
            return "no abstract"
        outbound = sample(citing_sentences(record), paper.paper_id, seed=options.seed, most=options.max_citations)
        example = self._splitter.split(Example(paper=paper, inbound=joined.inbound, outbound=outbound))
        if example is None:
            return UNLABELLED
        return (splits.of(paper) or split, example) if example.paper.sentences else "no body"


def _remove_all_but(work: Path, stems: set[str]) -> None:
    for path in work.iterdir():
        if path.is_dir():
            shutil.rmtree(path)
        elif path.stem not in stems:
            path.unlink()


def _lines(passes: Sequence[Pass]) -> Iterator[tuple[str, str]]:
    for each in passes:
        with each.file.open(encoding="utf-8", newline="\n") as stream:
            for line in stream:
                split, _, example = line.partition("\t")
                yield split, example
