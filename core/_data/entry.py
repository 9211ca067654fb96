"""A paper's record in its reader's library, which is kept so that it can be given back whole."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from .._base.errors import Failure


@dataclass(frozen=True, kw_only=True)
class LibraryEntry:
    """`fields` are as the file of that `format` had them. The rest is plain text, for writing another format.

    `kind` is an entry type of BibTeX, and `common` has its names for fields: title, year, journal, doi and so on.
    Each of `names` is a family name and the given names, which an organization lacks.
    """

    format: str
    key: str
    kind: str
    fields: tuple[tuple[str, str], ...] = ()
    common: Mapping[str, str] = field(default_factory=dict, hash=False)
    names: tuple[tuple[str, str], ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, row: Mapping[str, Any]) -> Self:
        pairs: dict[str, Any] = {
            key: tuple((str(a), str(b)) for a, b in row.get(key, ())) for key in ("fields", "names")
        }
        common = {str(key): str(value) for key, value in row.get("common", {}).items()}
        return cls(format=str(row["format"]), key=str(row["key"]), kind=str(row["kind"]), common=common, **pairs)


@dataclass(frozen=True, kw_only=True)
class UnreadEntry(Failure):
    """An entry with no text to summarize. It is still written back to a library."""

    entry: LibraryEntry
