"""What every plugin has: typed options, a runtime, and a fingerprint."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, ClassVar, Union, get_args, get_origin

import pydantic

from .._base.cache import cache_key
from .._base.errors import ConfigError, unknown
from .._models.runtime import Runtime
from .stamps import class_stamp, package_stamp

if TYPE_CHECKING:
    from .registry import Registry


class Options(pydantic.BaseModel):
    """Base of a plugin's options. Values given as text, as `--set` gives them, are converted to the declared types."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, protected_namespaces=(), allow_inf_nan=False)


def _kinds(annotation: Any) -> set[Any]:
    """The types that an option may have, without their parameters: {tuple, NoneType} for `tuple[str, ...] | None`."""
    origin = get_origin(annotation)
    if origin in (Union, UnionType):
        return {kind for each in get_args(annotation) for kind in _kinds(each)}
    return {origin or annotation}


def parse_options(schema: type[Options], values: Mapping[str, Any], owner: str) -> Any:
    """`schema` filled with `values`, or a one-line error.

    In text, lists take commas and "none" is nothing. "key.entry" sets one entry of an option that is a table.
    """
    parsed: dict[str, Any] = {}
    for dotted, value in values.items():
        key, _, entry = dotted.partition(".")
        field = schema.model_fields.get(key)
        kinds = _kinds(field.annotation) if field else set()
        if field is None or (entry and not kinds & {dict, Mapping}):
            raise ConfigError(f"{owner}: {unknown('option', dotted, schema.model_fields)}")
        if entry:
            value = {**parsed.get(key, field.get_default(call_default_factory=True)), entry: value}
        elif isinstance(value, str) and NoneType in kinds and value.lower() in ("none", ""):
            value = None
        elif isinstance(value, str) and kinds & {tuple, list, Sequence} and str not in kinds:
            value = [item.strip() for item in value.split(",") if item.strip()]
        parsed[key] = os.fspath(value) if isinstance(value, os.PathLike) else value
    try:
        return schema.model_validate(parsed)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        key = str(first["loc"][0]) if first["loc"] else ""
        given = f" cannot be {values[key]!r}" if key in values else ""
        raise ConfigError(f"{owner}: the option '{key}'{given}: {first['msg']}.") from None


class Plugin:
    """The base of every plugin. Declare options in a nested class `Options`, and load models in `load`.

    `uses_device` is false if it computes on the CPU in any case. An engine then gives its workers no GPU.
    """

    Options: ClassVar[type[Options]] = Options
    version: ClassVar[str] = "1"
    uses_device: bool = True
    options: Any

    def __init__(
        self, options: Mapping[str, Any] | None = None, *, runtime: Runtime | None = None, name: str | None = None
    ) -> None:
        self.name = name or type(self).__name__
        self.runtime = runtime or Runtime()
        self.options = parse_options(self.Options, options or {}, self.name)

    @cached_property
    def registry(self) -> "Registry":
        """The registry that made this plugin, by which it makes any others that it needs."""
        from .registry import Registry

        return Registry()

    def load(self) -> None:
        """Load models. It is called once, before the first batch."""

    def signature(self) -> str:
        """The settings that a reader needs to reproduce a result."""
        return "|".join([self.name, *(f"{key}:{value}" for key, value in self._settings().items())])

    def _settings(self) -> dict[str, Any]:
        return {**self.options.model_dump(mode="json"), "version": self.version}

    def fingerprint(self) -> str:
        """A value that changes whenever the results could, for the cache.

        It covers the version, the options, the code of the class, of its bases and of the toolkit, and any file or
        folder that an option names. An option with `Field(exclude=True)` is left out, here and in the signature.
        """
        code = [package_stamp(), *map(class_stamp, type(self).__mro__[:-1])]
        options = self.options.model_dump(mode="json")
        files = [_file_stamps(value) for value in options.values() if isinstance(value, str) and value]
        return cache_key(self.name, self.version, code, options, files)


def _file_stamps(value: str) -> list[tuple[str, int, int]]:
    try:
        path = Path(value).expanduser()
        files = sorted(path.iterdir()) if path.is_dir() else [path]
        return [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()]
    except (OSError, ValueError, RuntimeError):  # most options are not paths
        return []
