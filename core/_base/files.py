"""Writes that either finish or leave the old file as it was, and the version stamps of stored formats."""

import contextlib
import glob
import io
import os
import platform
import shutil
import stat
import uuid
import zlib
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
    writer = f".{target.name[:100]}.{zlib.crc32(platform.node().encode()):x}"
    partial = target.with_name(f"{writer}.{os.getpid()}.{uuid.uuid4().hex[:8]}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(target.parent, writer)
        partial.touch()
        if target.exists():
            partial.chmod(stat.S_IMODE(target.stat().st_mode) | stat.S_IWUSR)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}).") from error
    try:
        yield partial
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _remove_abandoned(folder: Path, writer: str) -> None:
    """What a process on this machine began for the same file, and left when it was killed."""
    for path in folder.glob(f"{glob.escape(writer)}.*.partial"):
        import psutil

        process = path.name.split(".")[-3]
        if process.isdecimal() and not psutil.pid_exists(int(process)):
            path.unlink(missing_ok=True)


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
