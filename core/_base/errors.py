"""What can go wrong: exceptions that stop a call, and the record of one paper that failed."""

import difflib
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any


class ToolkitError(Exception):
    """An error whose one-line message is meant for the user."""


class InputError(ToolkitError):
    """A file or record cannot be used."""


class ConfigError(ToolkitError):
    """A name, option or registry entry is wrong."""


class ModelError(ToolkitError):
    """A model or checkpoint is missing or unusable."""


class PluginError(ToolkitError):
    """A plugin cannot be loaded, or broke its interface."""


@dataclass(frozen=True, kw_only=True)
class Failure:
    """A paper or file that could not be handled. It stands in the stream where its result would."""

    source: str
    message: str
    paper_id: str | None = None

    def __str__(self) -> str:
        paper = f" (paper {self.paper_id})" if self.paper_id and self.paper_id != self.source else ""
        return f"{self.source}{paper}: {self.message}"

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def describe(error: BaseException) -> str:
    """One line for any exception. Foreign ones keep their type, which is often half the message."""
    text = " ".join(str(error).split())
    if isinstance(error, ToolkitError):
        return text
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"{type(error).__name__}: {text[:300]}" if text else type(error).__name__


def unknown(what: str, name: str, known: Iterable[str]) -> ConfigError:
    """The error for a name that does not exist, with the names that do."""
    names = sorted(known)
    close = difflib.get_close_matches(name, names, n=1)
    hint = f" Did you mean '{close[0]}'?" if close else ""
    return ConfigError(f"unknown {what} '{name}'.{hint} Choose from: {', '.join(names) or '(there are none)'}.")
