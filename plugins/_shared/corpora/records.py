"""Readers of JSON corpora, where each record is a paper and one bad record does not stop the others."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

from toolkit.core import Failure, InputError, Paper, Reader, Reference, Source, cache_key

Record = dict[str, Any]
T = TypeVar("T")


def convert(place: str, record: Record | Failure, function: Callable[[Record], T]) -> T | Failure:
    """`function(record)`, or a failure that says what is wrong with the record."""
    if isinstance(record, Failure):
        return record
    try:
        return function(record)
    except InputError as error:
        cause = str(error)
    except KeyError as error:
        cause = f"the field {error} is missing."
    except (TypeError, AttributeError, ValueError, IndexError) as error:
        cause = f"a field has the wrong type ({error})."
    return Failure(source=place, paper_id=record_id(record) or None, message=cause)


def require(item: T | Failure) -> T:
    """For data sets, which must be whole."""
    if isinstance(item, Failure):
        raise InputError(str(item))
    return item


def record_id(record: Mapping[str, Any]) -> str:
    found = (record.get(key) for key in ("paper_id", "id", "corpusid", "article_id"))
    return next((str(value).strip() for value in found if value not in (None, "")), "")


def year_of(value: object) -> int | None:
    found = re.search(r"(?<!\d)(?:1[6-9]|20)\d\d(?!\d)", str(value))
    return int(found[0]) if found else None


def reference_of(key: str, entry: Record) -> Reference:
    """From a parsed entry with `authors` (their names), `title`, `venue` and `year`."""
    parts = [", ".join(entry.get("authors") or []), entry.get("title"), entry.get("venue"), entry.get("year")]
    return Reference(
        id=key,
        text=entry.get("raw_text") or " ".join(f"{str(part).rstrip('.')}." for part in parts if part),
        title=entry.get("title") or None,
        year=year_of(entry.get("year")),
        doi=next(iter((entry.get("other_ids") or {}).get("DOI") or []), None),
    )


class RecordReader(Reader):
    suffixes = (".json", ".jsonl", ".ndjson")

    @abstractmethod
    def fits(self, record: Record) -> bool:
        """Whether a record has this layout."""

    @abstractmethod
    def paper(self, record: Record) -> Paper: ...

    def match(self, source: Source) -> float:
        return 0.9 * any(map(self.fits, source.first_records))

    def splits(self, source: Source) -> bool:
        return True

    def read(self, source: Source) -> Iterator[Paper | Failure]:
        return (convert(place, record, self.paper) for place, record in source.records())


class Repeats:
    """The papers that were seen in a layout that repeats a paper in each of its rows."""

    def __init__(self) -> None:
        self._seen: dict[str, str] = {}

    def has(self, row: Record) -> bool:
        """Whether an earlier row had this paper. One with its id and another text raises `InputError`."""
        key, content = record_id(row), cache_key(row.get("paper", row.get("text")))
        if key in self._seen and self._seen[key] != content:
            raise InputError("an earlier row has a different paper under this id. Give each paper an id of its own.")
        known = key in self._seen
        if key:
            self._seen[key] = content
        return known
