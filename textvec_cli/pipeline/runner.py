"""Running a task on each of many items, in this process or on workers, with results in order."""

import math
import os
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, Protocol, Self, TypeVar

from textvec_cli.storage.spool import Spool, Spooled, discard, store

T = TypeVar("T")
#: Told the stage, how much of it is done, and a way to learn the total, which may be slow or unknown.
Progress = Callable[[str, int, Callable[[], int | None]], None]

_FEWEST_SHARDS_FOR_WORKERS = 3
_LARGEST_MESSAGE = 1 << 12
_TASKS_AHEAD_PER_WORKER = 3


class Workers(Protocol):
    count: int

    def submit(self, task: Callable[..., Any], *arguments: Any) -> Any: ...
    def result(self, future: Any) -> Any: ...
    def stop(self) -> None: ...
    def close(self) -> None: ...


class Runner:
    """Owns the workers and the spool, and leaves neither behind."""

    def __init__(
        self,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
        in_memory: bool = False,
    ) -> None:
        self.jobs, self.scheduler = jobs or usable_cores(), scheduler
        self.progress: Progress = progress or (lambda stage, done, total: None)
        self._spool = Spool(in_memory)
        self._workers: Workers | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            if self._workers is not None:
                self._workers.close()
        finally:
            self._spool.remove()

    @property
    def has_workers(self) -> bool:
        return self._workers is not None

    def stop_workers(self) -> None:
        """Gives their memory back once the last task is done, without waiting for them."""
        if self._workers is not None:
            self._workers.stop()

    def start(self, shards: Iterable[T], paths: Sequence[str] = (), expected: int = 0) -> Iterator[T]:
        """Starts workers if there are enough shards to repay it, and gives the shards back.

        Unless that many are `expected`, it has to make the first few to find out.
        """
        shards = iter(shards)
        if self.scheduler:
            from textvec_cli.pipeline.cluster import Cluster

            self._workers = Cluster(self.scheduler, [*map(os.path.abspath, paths), self._spool.folder])
        elif self.jobs > 1:
            enough = max(self.jobs, _FEWEST_SHARDS_FOR_WORKERS)
            first = list(islice(shards, enough if expected < enough else 0))
            if (known := max(expected, len(first))) >= _FEWEST_SHARDS_FOR_WORKERS:
                from textvec_cli.pipeline.workers import CannotStart, Processes

                with suppress(CannotStart):
                    self._workers = Processes(min(self.jobs, known), self._spool.folder)
            return chain(first, shards)
        return shards

    def share(self, value: T) -> T:
        """Makes a large dataclass or dict cheap to pass to every task."""
        return value if self._workers is None else store(value, self._spool.new_path())

    def map(self, task: Callable[..., T], items: Iterable[Any], *common: Any) -> Iterator[T]:
        """`task(item, *common)` for each item. A result may be a stand-in for a value in the spool."""
        if self._workers is None:
            for item in items:
                yield self._spool.hold(task(item, *common))
            return
        workers = self._workers
        running: deque[tuple[Any, object]] = deque()

        def oldest_result() -> Any:
            future, call = running.popleft()
            result = workers.result(future)
            discard(call)
            return result

        for item in items:
            # Only small messages cross the pipes: a process killed halfway through a large one hangs the pool.
            call = [pickle.dumps((task, item, *common), protocol=5)]
            call = store(call, self._spool.new_path()) if len(call[0]) > _LARGEST_MESSAGE else call
            running.append((workers.submit(_call, call, self._spool.new_path()), call))
            if len(running) > _TASKS_AHEAD_PER_WORKER * workers.count:
                yield oldest_result()
        while running:
            yield oldest_result()

    def map_all(self, stage: str, task: Callable[..., T], items: Sequence[Any], *common: Any) -> list[T]:
        results = []
        for result in self.map(task, items, *common):
            results.append(result)
            self.progress(stage, len(results), items.__len__)
        return results


def _call(call: list[bytes] | Spooled, result_path: str) -> Any:
    task, *arguments = pickle.loads(call[0])
    return store(task(*arguments), result_path)


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError), open("/sys/fs/cgroup/cpu.max") as file:  # a container's quota
        quota, period = map(int, file.read().split())
        cores = min(cores, math.ceil(quota / period))
    return cores
