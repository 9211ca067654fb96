"""CTranslate2 models that take several batches at once, which on a CPU is faster than each on all the cores."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any


def side_by_side(model_class: Callable[..., Any], folder: Path, settings: Mapping[str, Any], batches: int) -> Any:
    """`settings` are the runtime's. Their threads are shared out between up to so many `batches`."""
    if threads := settings.get("intra_threads"):
        workers = min(batches, threads)
        settings = {**settings, "inter_threads": workers, "intra_threads": threads // workers}
    # Made on this thread, it would lower the thread's OpenMP setting and leave torch with fewer cores too.
    with ThreadPoolExecutor(1) as other_thread:
        return other_thread.submit(model_class, str(folder), **settings).result()
