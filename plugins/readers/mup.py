"""MuP's JSON Lines: a row for each paper, or the official row for each (paper, summary)."""

from collections.abc import Iterator

from toolkit.core import Failure, Paper, Source

from .._shared.corpora.records import Record, RecordReader, convert, record_id
from .._shared.corpora.science_parse import is_mup, mup_paper


class Mup(RecordReader):
    def fits(self, record: Record) -> bool:
        return is_mup(record)

    def paper(self, record: Record) -> Paper:
        return mup_paper(record)

    def read(self, source: Source) -> Iterator[Paper | Failure]:
        seen: set[str] = set()
        for place, record in source.records():
            if isinstance(record, Failure) or "paper" not in record or record_id(record) not in seen:
                paper = convert(place, record, self.paper)
                if isinstance(paper, Paper):
                    seen.add(paper.paper_id)
                yield paper
