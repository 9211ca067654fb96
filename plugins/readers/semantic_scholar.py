"""The Semantic Scholar API's `s2orc` and `s2orc_v2`."""

from toolkit.core import Paper

from .._shared.corpora.records import Record, RecordReader
from .._shared.corpora.semantic_scholar import annotated_paper, is_annotated


class SemanticScholar(RecordReader):
    def fits(self, record: Record) -> bool:
        return is_annotated(record)

    def paper(self, record: Record) -> Paper:
        return annotated_paper(record)
