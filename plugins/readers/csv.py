"""A table with a paper in each row: `text`, and optionally `paper_id`, `title` or `paper_name`, and `abstract`."""

from collections.abc import Iterator

from toolkit.core import Failure, Paper, Reader, Source

from .._shared.corpora.records import convert, record_id
from .._shared.documents.plain_text import table_paper


class Csv(Reader):
    suffixes = (".csv", ".tsv")

    def match(self, source: Source) -> float:
        if not source.first_records and {"paper_id", "id", "title", "paper_name"} & set(source.columns("text")):
            return 0.8
        return 0.2 if source.suffix in self.suffixes and source.head_text else 0

    def read(self, source: Source) -> Iterator[Paper | Failure]:
        seen = set()
        for place, row in source.rows(["text"]):
            if not isinstance(row, Failure):
                # MuP repeats a paper for each of its summaries.
                key = (record_id(row), hash(row["text"]))
                if key in seen:
                    continue
                seen.add(key)
            yield convert(place, row, table_paper)
