"""Folders that are made from a model once, such as its conversion. They appear whole, and are checked when used."""

import json
import logging
import shutil
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path

from .._base.errors import ModelError

log = logging.getLogger("toolkit")

_CHECKSUMS = "checksums.json"


def derived(folder: Path, fetched: Path | None, make: Callable[[Path], None]) -> Path:
    """`fetched` is a read-only copy to prefer.

    Else `make` fills `folder`, unless it is sound, also with two runs at once.
    """
    import filelock

    if fetched and fetched.is_dir():
        if not (fetched / _CHECKSUMS).exists() or _is_sound(fetched):
            return fetched
        log.warning("%s: is damaged, and is not used. Fetch the models again.", fetched)
    if _is_sound(folder):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(folder.with_name(f"{folder.name}.lock")):
            if _is_sound(folder):
                return folder
            if (folder / _CHECKSUMS).exists():
                log.warning("%s: was damaged, and is made again.", folder)
            for stale in [folder, *folder.parent.glob(f"{folder.name}.partial*")]:
                shutil.rmtree(stale, ignore_errors=True)
            partial = Path(tempfile.mkdtemp(prefix=f"{folder.name}.partial", dir=folder.parent))
            make(partial)
            (partial / _CHECKSUMS).write_text(json.dumps(_checksums(partial)))
            partial.rename(folder)
    except OSError as error:
        raise ModelError(
            f"{folder.parent}: cannot be written ({error.strerror}). Set TOOLKIT_CACHE to a folder."
        ) from error
    return folder


def _is_sound(folder: Path) -> bool:
    try:
        stored = json.loads((folder / _CHECKSUMS).read_bytes())
        return bool(stored == {name: _checksum(folder / name) for name in stored})
    except (OSError, ValueError, TypeError):
        return False


def _checksums(folder: Path) -> dict[str, int]:
    return {
        path.relative_to(folder).as_posix(): _checksum(path) for path in sorted(folder.rglob("*")) if path.is_file()
    }


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(2**20):
            checksum = zlib.crc32(chunk, checksum)
    return checksum
