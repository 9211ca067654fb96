"""A key-value store on disk that several processes can share."""

import contextlib
import hashlib
import json
import logging
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

log = logging.getLogger("toolkit")

_TABLE = "entries (key TEXT PRIMARY KEY, value BLOB)"


def cache_key(*parts: Any) -> str:
    """A stable hash of JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


def is_cache(path: Path) -> bool:
    """Whether a `Cache` wrote this file."""
    with path.open("rb") as file:
        return _TABLE.encode() in file.read(2**13)


class Cache:
    """Bytes by key, in SQLite, which makes each write atomic. One that cannot be used costs time, never a result.

    A value that fails its checksum counts as missing, and a file that SQLite cannot read is begun anew.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._warned = False

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        with self._tolerant(), self._connection() as connection:
            for key in keys:
                for (stored,) in connection.execute(
                    "SELECT CAST(value AS BLOB) FROM entries WHERE key = ?", (f"{key}+",)
                ):
                    if stored and stored == _checked(stored[:-4]):
                        found[key] = stored[:-4]
                    else:
                        self._warn("an entry was damaged, and is made again.")
        return found

    def put(self, entries: Mapping[str, bytes]) -> None:
        if entries:
            rows = ((f"{key}+", _checked(value)) for key, value in entries.items())  # "+" marks those with a checksum
            with self._tolerant(), self._connection() as connection:
                connection.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", rows)

    @contextlib.contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.closing(sqlite3.connect(self._path, timeout=60)) as connection, connection:
            connection.execute(f"CREATE TABLE IF NOT EXISTS {_TABLE}")
            yield connection

    @contextlib.contextmanager
    def _tolerant(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorname", "") not in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
                self._warn(f"working without this cache ({error}). It is safe to delete.")
                return
            self._warn("this cache was damaged, and is begun anew.")
            with contextlib.suppress(OSError):
                self._path.unlink()

    def _warn(self, message: str) -> None:
        if not self._warned:
            log.warning("%s: %s", self._path, message)
        self._warned = True


def _checked(value: bytes) -> bytes:
    return bytes(value) + zlib.crc32(value).to_bytes(4)
