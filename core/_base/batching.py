"""Work through many items: in batches, and with signs of progress."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Lists of `size` items, taken lazily."""
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError) or any(word in str(error).lower() for word in ("memory", "bad_alloc"))


def map_batches(
    function: Callable[[list[T]], Iterable[R]], items: Sequence[T], *, size: int, length: Callable[[T], int]
) -> list[R]:
    """Apply `function` to batches of similar length, and return its results in the order of `items`.

    A batch that runs out of memory is tried again in halves.
    """

    def run(batch: list[T]) -> list[R]:
        try:
            return list(function(batch))
        except (MemoryError, RuntimeError) as error:
            if len(batch) == 1 or not is_out_of_memory(error):
                raise
        return run(batch[: len(batch) // 2]) + run(batch[len(batch) // 2 :])

    results: dict[int, R] = {}
    for indices in batched(sorted(range(len(items)), key=lambda index: -length(items[index])), size):
        results.update(zip(indices, run([items[index] for index in indices]), strict=True))
    return [results[index] for index in range(len(items))]


def progress(items: Sequence[T], label: str) -> Iterator[T]:
    """The items, with a line in the log now and then while they are worked through."""
    reported = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - reported > 15:
            logging.getLogger("toolkit").info("%s: %d of %d", label, done, len(items))
            reported = time.monotonic()
        yield item
