"""What every plugin has: typed options, a runtime, and a fingerprint."""

import hashlib
import inspect
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

import pydantic

from .._base.cache import cache_key
from .._base.errors import ConfigError, unknown
from .._models.runtime import Runtime


class Options(pydantic.BaseModel):
    """Base of a plugin's options. Values given as text, as `--set` gives them, are converted to the declared types."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, protected_namespaces=(), allow_inf_nan=False)


def parse_options(schema: type[Options], values: Mapping[str, Any], owner: str) -> Any:
    """`schema` filled with `values`, or a one-line error.

    In text, lists take commas and "none" is nothing. "key.entry" sets one entry of an option that is a table.
    """
    parsed: dict[str, Any] = {}
    for dotted, value in values.items():
        key, _, entry = dotted.partition(".")
        field = schema.model_fields.get(key)
        annotation = str(field and field.annotation)
        if field is None or (entry and not annotation.startswith("dict")):
            raise ConfigError(f"{owner}: {unknown('option', dotted, schema.model_fields)}")
        if entry:
            value = {**parsed.get(key, field.get_default(call_default_factory=True)), entry: value}
        elif isinstance(value, str) and "None" in annotation and value.lower() in ("none", ""):
            value = None
        elif isinstance(value, str) and annotation.startswith(("tuple", "list")):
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
    """Declare options in a nested class `Options`. Keep `__init__` cheap, and load models in `load`."""

    Options: ClassVar[type[Options]] = Options
    version: ClassVar[str] = "1"
    options: Any

    def __init__(
        self, options: Mapping[str, Any] | None = None, *, runtime: Runtime | None = None, name: str | None = None
    ) -> None:
        self.name = name or type(self).__name__
        self.runtime = runtime or Runtime()
        self.options = parse_options(self.Options, options or {}, self.name)

    def load(self) -> None:
        """Load models. It is called once, before the first batch."""

    def signature(self) -> str:
        """The settings that a reader needs to reproduce a result."""
        settings = [f"{key}:{value}" for key, value in self.options.model_dump(mode="json").items()]
        return "|".join([self.name, *settings, f"version:{self.version}"])

    def fingerprint(self) -> str:
        """A value that changes whenever the results could, for the cache.

        It covers the version, the options, the plugin's source file and any file or folder that an option names.
        An option declared with `Field(exclude=True)` is left out, here and in the signature.
        """
        try:
            code = hashlib.sha256(Path(inspect.getfile(type(self))).read_bytes()).hexdigest()
        except (OSError, TypeError):
            code = type(self).__qualname__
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
