"""MuP's JSON Lines: a row for each paper, or the official row for each (paper, summary)."""

from collections.abc import Iterator

from toolkit.core import Failure, Paper, Source

from .._shared.corpora.records import Record, RecordReader, Repeats, convert
from .._shared.corpora.science_parse import is_mup, mup_paper


class Mup(RecordReader):
    def fits(self, record: Record) -> bool:
        return is_mup(record)

    def paper(self, record: Record) -> Paper:
        return mup_paper(record)

    def splits(self, source: Source) -> bool:
        return not any("paper" in record for record in source.first_records)

    def read(self, source: Source) -> Iterator[Paper | Failure]:
        repeats = Repeats()
        for place, record in source.records():
            if (
                isinstance(record, Failure)
                or "paper" not in record
                or not (known := convert(place, record, repeats.has))
            ):
                yield convert(place, record, self.paper)
            elif isinstance(known, Failure):
                yield known
