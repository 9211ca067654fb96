"""From paths, bytes and streams to papers: walk folders, pick a reader, name what fails."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any

from .._base.batching import batched
from .._base.errors import Failure, InputError, ToolkitError, describe
from .._data.own_output import is_own_output
from .._data.paper import Paper, text_readers
from .._data.quality import reading_warnings
from .._data.source import MAX_BYTES, Source
from .._plugin.interfaces import Reader
from .._plugin.registry import Registry
from .._text.cleaning import normalize
from .ray import Ray, map_on_ray

log = logging.getLogger("toolkit")

Input = str | os.PathLike[str] | bytes | IO[bytes] | IO[str]

EXAMPLE_PAPER = Path(__file__).with_name("example.md")
MAX_SENTENCES = 100_000
_RECORDS = 16  # in a part of a corpus


def read(
    *inputs: Input, registry: Registry | str | os.PathLike[str] | None = None, engine: Ray | None = None
) -> Iterator[Paper | Failure]:
    """The papers in files, folders (with their subfolders), bytes or streams, read as they are needed.

    A string is a path; for text, use `Paper.from_text`. What cannot be read comes as a `Failure` in its place, and
    the rest goes on. Only a single path that does not exist raises `InputError`. With an `engine`, its workers read.
    """
    if len(inputs) == 1 and isinstance(inputs[0], str | os.PathLike) and (problem := _missing(inputs[0])):
        raise InputError(str(problem))
    return _read_on(engine, inputs, Registry.of(registry)) if engine else _read_all(inputs, Registry.of(registry))


def paper_from_text(text: str) -> Paper:
    registry = Registry()
    readers = [registry.create("reader", name) for name in registry.used_for("text")]
    paper = next(_read_source(Source(text.encode(errors="replace"), "text"), readers, Counter()))
    if isinstance(paper, Failure):
        raise InputError(str(paper))
    return replace(paper, source=None)


text_readers.append(paper_from_text)


def _missing(path: str | os.PathLike[str]) -> Failure | None:
    if os.path.exists(os.path.expanduser(path)):
        return None
    cause = "a link that is broken or loops" if os.path.lexists(path) else "no such file or folder"
    return Failure(source=normalize(str(path))[:300], message=f"{cause}. Check the path.")


def _readers(registry: Registry) -> list[Reader]:
    readers = []
    for name in dict.fromkeys(spec.name for spec in registry.plugins if spec.kind == "reader"):
        try:
            reader = registry.create("reader", name)
            reader.load()
            readers.append(reader)
        except Exception as error:
            log.warning("Going on without the reader '%s': %s", name, describe(error))
    return readers


def _read_all(inputs: Sequence[Input], registry: Registry) -> Iterator[Paper | Failure]:
    given: Counter[str] = Counter()
    readers = _readers(registry)
    for source in _sources(inputs, readers, registry):
        yield from [source] if isinstance(source, Failure) else _read_source(source, readers, given)


def _read_on(engine: Ray, inputs: Sequence[Input], registry: Registry) -> Iterator[Paper | Failure]:
    """The workers read files, and parts of corpora. What they cannot reach is read here."""
    readers, given = _readers(registry), Counter[str]()

    def parts() -> Iterator[Source | Failure]:
        for source in _sources(inputs, readers, registry):
            reader = None if isinstance(source, Failure) else _best_reader(source, readers)[1]
            yield from (
                source.parts(_RECORDS) if reader and isinstance(source, Source) and reader.splits(source) else [source]
            )

    start = partial(_start_reading, registry.path)
    for results in map_on_ray(engine, start, batched(parts(), 4), give_up=list, device="cpu"):
        for each in results:
            for item in _read_source(each, readers, Counter()) if isinstance(each, Source) else [each]:
                derived = isinstance(item, Paper) and item.paper_id.endswith(f"-{item.digest()[:8]}")
                yield replace(item, paper_id=_numbered(str(item.paper_id), given)) if derived else item


def _start_reading(registry: Path | None) -> Callable[[list[Any]], list[Any]]:
    readers = _readers(Registry(registry))

    def papers(source: Source | Failure) -> Iterable[Paper | Failure | Source]:
        if isinstance(source, Failure) or (source.path and not source.path.is_file()):
            return [source]
        return _read_source(source, readers, Counter())

    return lambda sources: [each for source in sources for each in papers(source)]


def _sources(inputs: Sequence[Input], readers: list[Reader], registry: Registry) -> Iterator[Source | Failure]:
    for item in inputs:
        if not isinstance(item, str | os.PathLike):
            yield _from_memory(item)
        elif problem := _missing(item):
            yield problem
        elif (path := Path(item).expanduser()).is_dir():
            yield from _in_folder(path, readers, [view.heading for view in registry.views.values()])
        elif path.is_file():
            yield Source(path)
        else:  # a pipe, which can be read only once
            with path.open("rb") as stream:
                yield _from_memory(stream)


def _from_memory(item: bytes | IO[bytes] | IO[str]) -> Source:
    if isinstance(item, bytes | bytearray):
        return Source(bytes(item))
    content, name = item.read(MAX_BYTES + 1), getattr(item, "name", None)
    if len(content) > MAX_BYTES:
        raise InputError(f"a stream may hold {MAX_BYTES >> 20} MB at most. Save it as a file, which has no such limit.")
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return Source(data, name.strip("<>") if isinstance(name, str) else None)


def _in_folder(folder: Path, readers: list[Reader], headings: Sequence[str]) -> Iterator[Source | Failure]:
    files: list[Path] = []
    errors: list[OSError] = []
    visited = set()
    for parent, folders, names in os.walk(folder, onerror=errors.append, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        files += [Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$"))]
    for error in errors:
        yield Failure(source=str(error.filename), message=f"cannot be opened ({error.strerror}).")
    regular = [file for file in files if os.path.isfile(file)]
    companions = {file.resolve() for reader in readers for file in reader.companions(regular)}
    expected = {suffix for reader in readers for suffix in reader.suffixes}
    skipped, tried = [], False
    for file in files:
        source = Source(file)
        if problem := _missing(file):
            yield problem
        elif not file.is_file() or file.resolve() in companions or is_own_output(file, headings):
            continue
        elif source.suffix in expected or _best_reader(source, readers)[0] >= 0.5:
            tried = True
            yield source
        else:
            skipped.append(str(file.relative_to(folder)))
    if skipped:
        more = f" and {len(skipped) - 5} more" if len(skipped) > 5 else ""
        log.warning("%s: passed over files that are not papers: %s%s", folder, ", ".join(skipped[:5]), more)
    if not tried:
        yield Failure(source=str(folder), message="the folder holds no papers.")


def _best_reader(source: Source, readers: list[Reader]) -> tuple[float, Reader | None]:
    best: tuple[float, Reader | None] = (0, None)
    for reader in readers:
        try:
            best = max(best, (reader.match(source), reader), key=lambda pair: pair[0])
        except ToolkitError:
            continue  # reading it will say why
        except Exception as error:
            log.warning("%s: the reader '%s' failed: %s", source.name, reader.name, describe(error))
    return best


def _read_source(source: Source, readers: list[Reader], given: Counter[str]) -> Iterator[Paper | Failure]:
    try:
        if not source.head.strip(b" \t\r\n\xef\xbb\xbf\xff\xfe"):
            raise InputError("the file is empty.")
        reader = _best_reader(source, readers)[1]
        if reader is None:
            raise InputError(_why_unknown(source))
        count = 0
        for count, item in enumerate(reader.read(source), 1):  # noqa: B007
            if not isinstance(item, Paper | Failure):
                raise InputError(f"the reader '{reader.name}' gave a {type(item).__name__}, not a Paper.")
            yield item if isinstance(item, Failure) else _finish(item, source, given)
        if not count:
            raise InputError("it holds no papers.")
    except Exception as error:
        log.debug("%s", source.name, exc_info=True)
        yield Failure(source=source.name, message=describe(error))


def _why_unknown(source: Source) -> str:
    if not source.head_text:
        return "a binary file, in no format that can be read."
    if source.first_records:
        return f"JSON in no known layout. Its keys are: {', '.join(list(source.first_records[0])[:12])}."
    if source.head_text.startswith(("{", "[")):
        first = next((record for _, record in source.records()), None)
        return first.message if isinstance(first, Failure) else "it holds no papers."
    return "in no format that can be read."


def _finish(paper: Paper, source: Source, given: Counter[str]) -> Paper | Failure:
    paper_id = paper.paper_id
    nameless = len(paper_id) == 8 and paper_id == paper.digest()[:8]
    if not 0 < len(paper.sentences) <= MAX_SENTENCES:
        cause = f"over the limit of {MAX_SENTENCES:,} sentences." if paper.sentences else "no prose was found in it."
        return Failure(source=source.name, paper_id=None if nameless else paper_id, message=cause)
    if nameless:
        paper_id = _numbered(f"{normalize(Path(source.name.removesuffix('.gz')).stem)}-{paper_id}", given)
    warnings = tuple(dict.fromkeys(paper.warnings + reading_warnings(paper)))
    return replace(paper, paper_id=paper_id, source=source.name, warnings=warnings)


def _numbered(paper_id: str, given: Counter[str]) -> str:
    given[paper_id] += 1
    return f"{paper_id}-{given[paper_id]}" if given[paper_id] > 1 else paper_id
