"""Send a run's losses to TensorBoard, Weights & Biases or another tracker that accelerate knows."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from .._base.errors import ConfigError, unknown

LOGS = "logs"


@contextlib.contextmanager
def tracking(
    names: Sequence[str], folder: Path, settings: Mapping[str, Any]
) -> Iterator[Callable[[Mapping[str, float]], None]]:
    """A function that logs a row of the history."""
    trackers = [_tracker(name, folder) for name in names]
    for each in trackers:
        each.start()
        each.store_init_configuration(
            {key: value if isinstance(value, int | float) else str(value) for key, value in settings.items()}
        )

    def log(row: Mapping[str, float]) -> None:
        for each in trackers:
            each.log({key: value for key, value in row.items() if key != "step"}, step=int(row["step"]))

    try:
        yield log
    finally:
        for each in trackers:
            each.finish()


def _tracker(name: str, folder: Path) -> Any:
    from accelerate import PartialState
    from accelerate.tracking import LOGGER_TYPE_TO_CLASS, get_available_trackers

    if name not in LOGGER_TYPE_TO_CLASS:
        raise ConfigError(f"train.log_to: {unknown('tracker', name, LOGGER_TYPE_TO_CLASS)}")
    if name not in map(str, get_available_trackers()):
        raise ConfigError(f"train.log_to: the package of '{name}' is not installed.")
    PartialState()  # its trackers ask this which process they are in
    tracker = LOGGER_TYPE_TO_CLASS[name]
    return tracker(folder.name, folder / LOGS) if tracker.requires_logging_directory else tracker(folder.name)
