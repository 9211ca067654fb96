"""Run a pipeline on Ray Data: in several processes, or on several machines."""

import contextlib
import functools
import logging
import os
import pickle
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from .._base.errors import ConfigError, ModelError, ToolkitError, describe

log = logging.getLogger("toolkit")

Function = Callable[[Any], Any]

_WORKER_MEMORY = 2 * 2**30
_MOST_THREADS = 4
_ATTEMPTS = 3  # at a batch whose worker dies, in case the batch is the cause


@dataclass(frozen=True, kw_only=True)
class Ray:
    """An engine for `Pipeline.load`. Without `address` it uses the Ray that is running in this process, or starts one.

    By default there is a worker for each GPU or, if the pipeline uses none, for each core that has 2 GB of memory.
    """

    address: str | None = None
    workers: int | None = None


class _Attempts:
    """Outlives the workers, and counts how often each unfinished batch was begun."""

    def __init__(self) -> None:
        self._counts: Counter[int] = Counter()

    def begin(self, number: int) -> int:
        self._counts[number] += 1
        return self._counts[number]

    def end(self, number: int) -> None:
        del self._counts[number]


class _Worker:
    def __init__(self, start: Callable[[], Function], give_up: Function, attempts: Any, folder: str) -> None:
        self._start, self._give_up, self._attempts = functools.cache(start), give_up, attempts
        with contextlib.suppress(OSError):
            os.chdir(folder)  # so that relative paths mean the same, where the machines share them

    def __call__(self, rows: Any) -> Any:
        import pyarrow

        return pyarrow.table({"batch": [pickle.dumps(self._result(**row)) for row in rows.to_pylist()]})

    def _result(self, number: int, batch: bytes) -> Any:
        import ray

        try:
            hopeless = ray.get(self._attempts.begin.remote(number)) > _ATTEMPTS
            return (self._give_up if hopeless else self._start())(pickle.loads(batch))
        except ToolkitError as error:
            return error
        finally:
            self._attempts.end.remote(number)


def map_on_ray(
    engine: Ray, start: Callable[[], Function], batches: Iterable[Any], *, give_up: Function, device: str
) -> Iterator[Any]:
    """Each worker calls `start` once, and applies the function that it returns. Results come in order.

    The batches wait in Ray's object store, which spills to disk. Ray replaces a worker that dies and repeats its
    batches, of which it passes each result on once. `give_up` gives the result of a batch on which workers keep dying.
    Only what this module pickled is unpickled.
    """
    with _connected(engine.address) as ray:
        import pyarrow

        blocks = [ray.put(pyarrow.table({"number": [n], "batch": [pickle.dumps(b)]})) for n, b in enumerate(batches)]
        if not blocks:
            return
        workers, resources = _placement(ray.cluster_resources(), engine.workers, device, len(blocks))
        log.info("Running on %d Ray worker%s.", workers, "s" if workers > 1 else "")
        attempts = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=-1)(_Attempts).remote()
        data = ray.data.from_arrow_refs(blocks)
        data.context.execution_options.preserve_order = True
        data.context.enable_progress_bars = data.context.print_on_execution_start = False
        results = data.map_batches(
            _Worker,
            fn_constructor_args=(start, give_up, attempts, os.getcwd()),
            batch_size=None,
            batch_format="pyarrow",
            compute=ray.data.ActorPoolStrategy(size=workers, max_tasks_in_flight_per_actor=1),  # batches are long
            **resources,
        )
        try:
            for table in results.iter_batches(batch_size=None, batch_format="pyarrow"):
                for result in map(pickle.loads, table["batch"].to_pylist()):
                    if isinstance(result, ToolkitError):
                        raise result
                    yield result
        except ray.exceptions.RayError as error:
            raise ModelError(f"Ray gave up: {describe(error)} If memory is short, lower --workers.") from error


def _placement(cluster: dict[str, float], asked: int | None, device: str, batches: int) -> tuple[int, dict[str, int]]:
    """The number of workers, and what each takes. Ray limits a worker's threads to its cores."""
    cores, gpus = int(cluster.get("CPU", 0)), int(cluster.get("GPU", 0))
    if device not in ("auto", "cuda") or (
        sys.platform == "darwin" and sum(each.startswith("node:") for each in cluster) < 3
    ):
        gpus = 0  # Ray counts a Mac's own as one, and the decoder cannot use it
    if device.startswith("cuda") and not gpus:
        raise ConfigError("Ray gives each worker a GPU, and has none for this. Use --device auto, cuda or cpu.")
    room = min(gpus or cores, cores)
    if not room or (asked or 0) > room:
        raise ConfigError(f"Ray has room for {room} workers, one to a {'GPU' if gpus else 'core'}. Check --workers.")
    fitting = room if gpus else max(min(room, int(cluster.get("memory", 0) // _WORKER_MEMORY)), 1)
    workers = min(asked or fitting, batches)
    return workers, {"num_gpus": int(bool(gpus)), "num_cpus": max(min(cores // workers, _MOST_THREADS), 1)}


@contextlib.contextmanager
def _connected(address: str | None) -> Iterator[Any]:
    from unittest import mock  # it brings asyncio along, which no other command should wait for

    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if address is None:
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # on any system, this keeps to localhost
    if not log.isEnabledFor(logging.DEBUG):
        os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    try:
        import ray.data
    except ImportError as error:
        raise ConfigError(
            "the engine 'ray' needs this package's extra: in its folder, pip install '.[ray]'."
        ) from error
    if ray.is_initialized():
        yield ray
        return
    if not log.isEnabledFor(logging.DEBUG):
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    local = {} if address else {"include_dashboard": False}
    try:
        # Even with the dashboard and usage statistics off, this server would start and ask cloud providers' metadata
        # addresses where it runs. Ray Data does not need it.
        with mock.patch("ray._private.node.Node.start_api_server"):
            ray.init(address or "local", logging_level=logging.ERROR, log_to_driver=False, **local)
    except Exception as error:
        where = f"reached at {address}" if address else "started"
        raise ConfigError(f"Ray could not be {where}: {describe(error)}") from error
    try:
        yield ray
    finally:
        ray.shutdown()
