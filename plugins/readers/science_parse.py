"""Science Parse JSON."""

from toolkit.core import Paper

from .._shared.corpora.records import Record, RecordReader
from .._shared.corpora.science_parse import is_science_parse, science_parse_paper


class ScienceParse(RecordReader):
    def fits(self, record: Record) -> bool:
        return is_science_parse(record)

    def paper(self, record: Record) -> Paper:
        return science_parse_paper(record)
