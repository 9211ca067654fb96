"""Writes that either finish or leave the old file as it was, and the version stamps of stored formats."""

import contextlib
import io
import os
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TextIO

from .errors import InputError


@contextlib.contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A temporary path that replaces `path` when the block ends without an error."""
    target = Path(path).resolve()
    if target.is_dir():
        raise InputError(f"{path}: is a folder; name a file to write.")
    partial = target.with_name(f".{target.name[:100]}.{uuid.uuid4().hex[:8]}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        partial.touch()
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}).") from error
    try:
        yield partial
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextlib.contextmanager
def atomic_text(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """`atomic_path`, opened for UTF-8 text. A device or a pipe is written directly, since it cannot be replaced."""
    special = Path(path).exists() and not (Path(path).is_file() or Path(path).is_dir())
    with (
        contextlib.nullcontext(path) if special else atomic_path(path) as target,
        io.TextIOWrapper(open(target, "wb"), encoding="utf-8", errors="replace", newline="") as stream,
    ):
        yield stream


def check_format(record: Mapping[str, Any], name: str, newest: int) -> None:
    """Refuse a record of another format, or of a version that this release does not know."""
    version = record.get("version")
    if record.get("format") != name or not isinstance(version, int) or version < 1:
        raise InputError(f"not in the format '{name}'.")
    if version > newest:
        raise InputError(f"'{name}' version {version} is newer than this release reads. Upgrade toolkit.")


def same_settings(stored: Any, current: Any) -> bool:
    """Whether all that was stored still holds. A later release may have added options."""
    if isinstance(stored, Mapping) and isinstance(current, Mapping):
        return all(key in current and same_settings(value, current[key]) for key, value in stored.items())
    return bool(stored == current)
