"""What the toolkit keeps on disk: the cache, and folders of models for use offline."""

import glob
import shutil
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .._base.cache import is_cache
from .runtime import CONVERTED, DOWNLOADS, Runtime, stored_model


@dataclass(frozen=True, kw_only=True)
class Fetching(Runtime):
    """Copies every model that is loaded or converted into `target`, which can then be a `models_dir`."""

    target: Path

    def model_folder(self, model: str, *, option: str) -> Path:
        folder = super().model_folder(model, option=option)
        if folder != Path(model).expanduser():
            _copy(folder, stored_model(self.target, model) / folder.name)
        return folder

    def derived_folder(self, key: str, make: Callable[[Path], None]) -> Path:
        folder = super().derived_folder(key, make)
        _copy(folder, self.target / CONVERTED / key)
        return folder


def _copy(source: Path, target: Path) -> None:
    """Whole or not at all, with links followed, and with the permissions of new files."""
    if target.is_dir():
        return
    partial = target.with_name(f".{uuid.uuid4().hex[:8]}.partial")
    try:
        for file in filter(Path.is_file, source.rglob("*")):
            (copy := partial / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        partial.rename(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _cache_parts(cache: Path) -> dict[str, list[Path]]:
    """Other files are no part of it, since a user may have named a folder that has some."""
    parts = {"converted models": list(cache.glob(f"{CONVERTED}/*"))}
    parts["downloaded papers"] = list(cache.glob(f"{DOWNLOADS}/*"))
    for path in filter(is_cache, sorted(cache.glob("*.sqlite"))):
        parts.setdefault(path.stem.rstrip("-0123456789"), []).extend(cache.glob(f"{glob.escape(path.name)}*"))
    return parts


def cache_sizes(cache: Path) -> dict[str, int]:
    """In bytes, by part."""

    def size(path: Path) -> int:
        return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())

    return {name: sum(map(size, paths)) for name, paths in _cache_parts(cache).items()}


def clear_cache(cache: Path) -> None:
    for path in [path for paths in _cache_parts(cache).values() for path in paths]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
