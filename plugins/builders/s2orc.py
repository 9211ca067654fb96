"""Hayashi et al.'s data set from the shards of S2ORC 20200705. Citing sentences are joined in memory."""

import bisect
import functools
import itertools
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from pydantic import Field

from toolkit.core import (
    Builder,
    BuildReport,
    BuildRequest,
    Example,
    Failure,
    InputError,
    Source,
    clean,
    split_sentences,
)

from .._shared.records import Record, convert, record_id
from .._shared.s2orc import metadata_beside, s2orc_paper
from .._shared.silver import AbstractSplitter, SplitterOptions
from .._shared.splits import Splits, write_splits

Mentions = dict[str, list[str]]  # the other paper's id -> the sentences


def citing_sentences(record: Record) -> Mentions:
    """For each paper that the record cites, the sentences that hold the start of a citation's span."""
    found: Mentions = defaultdict(list)
    entries = record.get("bib_entries") or {}
    for paragraph in record.get("body_text") or []:
        spans = [
            span for span in paragraph.get("cite_spans") or [] if (entries.get(span.get("ref_id")) or {}).get("link")
        ]
        sentences = split_sentences(paragraph["text"]) if spans else []
        # Offsets are counted without spaces, which splitting changes.
        ends = list(itertools.accumulate(len(sentence.replace(" ", "")) for sentence in sentences))
        for span in spans:
            index = bisect.bisect(ends, len("".join(paragraph["text"][: span["start"]].split())))
            mentions = found[str(entries[span["ref_id"]]["link"])]
            if index < len(sentences) and (sentence := clean(sentences[index])) not in mentions:
                mentions.append(sentence)
    return {cited: sentences for cited, sentences in found.items() if sentences and cited != record_id(record)}


class S2orc(Builder):
    class Options(SplitterOptions):
        min_citations: int = Field(5, ge=0, description="inbound and outbound, each")
        max_citations: int = Field(20, gt=0)
        seed: int = 0

    options: Options

    def build(self, request: BuildRequest) -> BuildReport:
        files = sorted(request.source.rglob("pdf_parses*.jsonl*")) if request.source.is_dir() else [request.source]
        if not files:
            raise InputError(f"{request.source}: holds no pdf_parses*.jsonl.gz shards of S2ORC 20200705.")
        splits, splitter = Splits(request.splits), AbstractSplitter(self.options.classifier, self.runtime)
        failures: dict[Failure, None] = {}
        dropped: Counter[str] = Counter()

        def records(path: Path | None) -> Iterator[tuple[str, Record]]:
            try:
                for place, record in Source(path).records() if path else ():
                    if isinstance(record, Failure):
                        failures[record] = None
                    else:
                        yield place, record
            except InputError as error:
                failures[Failure(source=str(path), message=str(error))] = None

        inbound: dict[str, Mentions] = defaultdict(dict)
        for place, record in itertools.chain.from_iterable(map(records, files)):
            mentions = convert(place, record, citing_sentences)
            for cited, sentences in () if isinstance(mentions, Failure) else mentions.items():
                inbound[cited][record_id(record)] = sentences

        def example(record: Record, metadata: dict[str, Record]) -> tuple[str, Example] | str:
            """The split and the example, or the reason to drop the paper."""
            paper = s2orc_paper(record, metadata.get(record_id(record)))
            if not 0 < len(paper.abstract_sentences) < len(paper.sentences):
                return "no abstract or no body"
            if not (split := splits.of(paper)):
                return "in no split"
            citing, cited = inbound.get(paper.paper_id, {}), citing_sentences(record)
            # A split of the user's own naming is for evaluation alone, and needs no citations.
            if split in splits.names[:3] and min(len(citing), len(cited)) < self.options.min_citations:
                return "too few citations"
            sampled = (self._sample(mentions, paper.paper_id) for mentions in (citing, cited))
            return split, splitter.split(Example(paper=paper, inbound=next(sampled), outbound=next(sampled)))

        def examples() -> Iterator[tuple[str, Example]]:
            for file in files:
                metadata = {record_id(row): row for _, row in records(metadata_beside(file))}
                for place, record in records(file):
                    result = convert(place, record, functools.partial(example, metadata=metadata))
                    if isinstance(result, Failure):
                        failures[result] = None
                    elif isinstance(result, str):
                        dropped[result] += 1
                    else:
                        yield result

        written = write_splits(request, splits.names, examples())
        return BuildReport(written=written, dropped=dropped, failures=tuple(failures))

    def _sample(self, mentions: Mentions, paper_id: str) -> tuple[str, ...]:
        """A seeded sample of the other papers, the most mentioned first."""
        count = min(len(mentions), self.options.max_citations)
        chosen = random.Random(f"{self.options.seed}:{paper_id}").sample(sorted(mentions), count)
        return tuple(" ".join(mentions[other]) for other in sorted(chosen, key=lambda other: -len(mentions[other])))
