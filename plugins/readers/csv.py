"""A table with a paper in each row: `text`, and optionally `paper_id`, `title` or `paper_name`, and `abstract`."""

from collections.abc import Iterator

from toolkit.core import Failure, Paper, Reader, Source

from .._shared.records import convert, record_id
from .._shared.tables import find_header, table_paper, table_rows


class Csv(Reader):
    suffixes = (".csv", ".tsv")

    def match(self, source: Source) -> float:
        header = None if source.first_records else find_header(source, "text")
        if header and {"paper_id", "id", "title", "paper_name"} & set(header[2]):
            return 0.8
        return 0.2 if source.suffix in self.suffixes and source.head_text else 0

    def read(self, source: Source) -> Iterator[Paper | Failure]:
        seen = set()
        for place, row in table_rows(source, ["text"]):
            if not isinstance(row, Failure):
                # MuP repeats a paper for each of its summaries.
                key = (record_id(row), hash(row["text"]))
                if key in seen:
                    continue
                seen.add(key)
            yield convert(place, row, table_paper)
