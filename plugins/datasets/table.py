"""Any table of texts and summaries: Parquet, CSV, JSON Lines, or a folder from Hugging Face's datasets."""

import re
from collections.abc import Iterator
from pathlib import Path

from toolkit.core import Failure, InputError, Source

from .._shared.corpora.records import Record
from .jsonl import Jsonl

_ENDINGS = (".parquet", ".arrow", ".jsonl", ".csv")


class Table(Jsonl):
    """The options are those of `jsonl`. A folder must hold one split."""

    def rows(self, path: Path) -> Iterator[tuple[str, Record | Failure]]:
        for file in _files(path) if path.is_dir() else [path]:
            source = Source(file)
            if source.head.startswith((b"PAR1", b"ARROW1", b"\xff\xff\xff\xff")):
                yield from _arrow_rows(file, source.head)
            elif source.head_text.startswith(("{", "[")):
                yield from source.records()
            else:
                options = self.options
                named = [
                    options.id,
                    options.text,
                    options.title,
                    options.abstract,
                    options.field,
                    *options.references.values(),
                ]
                columns = {name: re.sub(r"[\s-]+", "_", name.lower()) for name in filter(None, named)}
                for place, row in source.rows([columns[options.text]]):
                    yield (
                        place,
                        row
                        if isinstance(row, Failure)
                        else {**row, **{a: row[b] for a, b in columns.items() if b in row}},
                    )


def _files(folder: Path) -> list[Path]:
    found = (
        sorted(each for each in folder.rglob(f"[!.]*{ending}") if not each.name.startswith("cache-"))
        for ending in _ENDINGS
    )
    files = next(filter(None, found), [])
    splits = {name for each in files for name in re.findall("train|valid|test|dev", str(each.relative_to(folder)))}
    if len(splits) > 1:
        raise InputError(
            f"{folder}: holds several splits ({', '.join(sorted(splits))}). Name the folder or file of one."
        )
    return files


def _arrow_rows(file: Path, head: bytes) -> Iterator[tuple[str, Record]]:
    import pyarrow
    import pyarrow.parquet

    try:
        if head.startswith(b"PAR1"):
            batches = pyarrow.parquet.ParquetFile(file).iter_batches(64)
        elif head.startswith(b"ARROW1"):
            batches = pyarrow.ipc.open_file(file).read_all().to_batches(64)
        else:
            batches = pyarrow.ipc.open_stream(file)
        rows = (row for batch in batches for row in batch.to_pylist())
        yield from ((f"{file}, row {number}", row) for number, row in enumerate(rows, 1))
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{file}: is cut off or damaged ({error}).") from error
