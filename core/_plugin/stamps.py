"""Values that change when code does, so that a cache never serves what other code computed."""

import functools
import hashlib
import inspect
import types
from collections.abc import Iterable
from pathlib import Path

LOCAL_MODULE = "toolkit_local_"  # starts the module name of a one-file plugin, which may import the files beside it
PACKAGE = Path(__file__).resolve().parents[2]


@functools.cache
def package_stamp() -> str:
    return _of_files(path for top in ("core", "plugins") for path in (PACKAGE / top).rglob("*.py"))


def class_stamp(owner: type) -> str:
    """Of its module's file, and of its own code, which is all that a class in a notebook has."""
    if owner.__module__.partition(".")[0] in (__name__.partition(".")[0], "abc", "typing"):
        return ""
    try:
        file = Path(inspect.getfile(owner))
        source = _of_files(file.parent.glob("*.py") if owner.__module__.startswith(LOCAL_MODULE) else [file])
    except (OSError, TypeError):
        source = ""
    members = [(name, _described(each)) for name, each in vars(owner).items() if not name.startswith(("__", "_abc"))]
    return source + hashlib.sha256(repr([owner.__qualname__, members]).encode()).hexdigest()


def _of_files(paths: Iterable[Path]) -> str:
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in sorted(paths))).hexdigest()


def _described(thing: object, depth: int = 2) -> object:
    """A function with the constants and functions of its module that it names."""
    thing = getattr(thing, "fget", None) or getattr(thing, "__func__", None) or thing
    if isinstance(thing, types.CodeType):
        return thing.co_code, thing.co_names, [_described(each) for each in thing.co_consts]
    if isinstance(thing, types.FunctionType):
        used = [thing.__globals__.get(name) for name in _names(thing.__code__)] if depth else []
        own = [each for each in used if not callable(each) or getattr(each, "__module__", None) == thing.__module__]
        fixed = [each for each in own if not isinstance(each, list | dict)]  # these may be state, such as a log
        return (
            _described(thing.__code__),
            _described(thing.__defaults__),
            [_described(each, depth - 1) for each in fixed],
        )
    if isinstance(thing, frozenset):
        return sorted(map(repr, thing))
    if isinstance(thing, tuple):
        return [_described(each, 0) for each in thing]
    return thing if isinstance(thing, str | bytes | int | float) else None


def _names(code: types.CodeType) -> list[str]:
    return [
        *code.co_names,
        *(name for each in code.co_consts if isinstance(each, types.CodeType) for name in _names(each)),
    ]
