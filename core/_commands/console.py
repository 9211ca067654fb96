"""How a command talks: results on standard output, all else on standard error, and the exit code."""

import io
import logging
import signal
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from .._base.errors import ConfigError, Failure
from .._base.escaping import terminal
from .._data.paper import Paper
from .._data.summary import Summary

log = logging.getLogger("toolkit")

Result = TypeVar("Result", Paper, Summary)


class NothingDoneError(Exception):
    """Every paper failed, and each has been named."""


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        label = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        print(terminal(label + self.format(record)), file=sys.stderr)


def set_up(*, debug: bool) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that unfinished files are removed
    log.handlers[:] = [_Handler()]
    log.setLevel(logging.DEBUG if debug else logging.INFO)
    log.propagate = False


def parse_pairs(pairs: Sequence[str] | None, form: str) -> dict[str, str]:
    """["a=b"] as {"a": "b"}. `form` shows the user how to write one."""
    for pair in pairs or ():
        if "=" not in pair[1:]:
            raise ConfigError(f"'{pair}' is not of the form {form}.")
    return dict(pair.split("=", 1) for pair in pairs or ())


class Tally:
    """Reports failures and warnings as results go by, and knows the exit code."""

    def __init__(self) -> None:
        self.done = 0
        self.failures: list[Failure] = []

    def successes(self, results: Iterable[Result | Failure]) -> Iterator[Result]:
        reported = time.monotonic()
        for result in results:
            if isinstance(result, Failure):
                self.failures.append(result)
                log.error("%s", result)
                continue
            self.done += 1
            for warning in result.warnings:
                log.warning("%s: %s", result.paper_id, warning)
            yield result
            if time.monotonic() - reported > 15:
                log.info("%d papers done.", self.done)
                reported = time.monotonic()
        if not self.done:
            raise NothingDoneError
        if self.failures:
            log.info("%d done, %d failed.", self.done, len(self.failures))

    @property
    def exit_code(self) -> int:
        return 1 if self.failures else 0
