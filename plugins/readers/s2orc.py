"""S2ORC 20190928, S2ORC 20200705 and CORD-19."""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path

from toolkit.core import Failure, Paper, Source

from .._shared.corpora.records import Record, RecordReader, convert, record_id
from .._shared.corpora.s2orc import details_of, metadata_beside, s2orc_paper


class S2orc(RecordReader):
    def fits(self, record: Record) -> bool:
        return any(key in record for key in ("body_text", "grobid_parse", "latex_parse", "inbound_citations"))

    def paper(self, record: Record) -> Paper:
        return s2orc_paper(record)

    def companions(self, files: Sequence[Path]) -> Iterator[Path]:
        return filter(None, map(metadata_beside, files))

    def read(self, source: Source) -> Iterator[Paper | Failure]:
        path = metadata_beside(source.path) if source.path else None
        details, failures = _metadata(path, path.stat().st_mtime_ns) if path else ({}, [])
        yield from failures
        for place, record in source.records():
            yield convert(place, record, lambda row: s2orc_paper(row, details.get(record_id(row))))


@functools.lru_cache(maxsize=1)
def _metadata(path: Path, _changed: int) -> tuple[dict[str, Record], list[Failure]]:
    """Kept, since an engine's worker reads many parts of one shard."""
    details, failures = {}, []
    for _, row in Source(path).records():
        if isinstance(row, Failure):
            failures.append(row)
        elif row.get("has_pdf_parse", True):
            details[record_id(row)] = details_of(row)
    return details, failures
