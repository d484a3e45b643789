"""Running a task on each of many items, in this process or on workers, with results in order."""

import math
import os
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, Protocol, Self, TypeVar

from textvec_cli.execution.spool import InMemory, Ref, Spool, store

T = TypeVar("T")
Kept = TypeVar("Kept")
#: A callback that takes the stage's name, the amount done, and a function for the total. That may be slow or give None.
Progress = Callable[[str, int, Callable[[], int | None]], None]

_FEWEST_SHARDS_FOR_WORKERS = 3
_LARGEST_MESSAGE = 1 << 12
_TASKS_AHEAD_PER_WORKER = 3


def no_progress(stage: str, done: int, total: Callable[[], int | None]) -> None:
    pass


class Workers(Protocol):
    count: int

    def submit(self, task: Callable[..., Any], *arguments: Any) -> Any: ...
    def result(self, future: Any) -> Any: ...
    def stop(self) -> None: ...
    def close(self) -> None: ...


class Runner:
    """Runs tasks in this process or on workers. On exit, it closes the workers and removes the spool."""

    def __init__(
        self,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Progress = no_progress,
        in_memory: bool = False,
    ) -> None:
        self.jobs, self.scheduler = jobs or usable_cores(), scheduler
        self.progress = progress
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
        """Stops local workers to free their memory, without waiting for them. Call it after the last task."""
        if self._workers is not None:
            self._workers.stop()

    def start(self, shards: Iterable[T], paths: Sequence[str] = (), expected: int = 0) -> Iterator[T]:
        """Starts workers if there are enough shards to make that worthwhile, and returns all the shards.

        `expected` is an estimate of their number. If it is too low to decide, the first few shards are read ahead.
        `paths` are the inputs that a cluster's workers must be able to see.
        """
        shards = iter(shards)
        if self.scheduler:
            from textvec_cli.execution.cluster import Cluster

            self._workers = Cluster(self.scheduler, [*map(os.path.abspath, paths), self._spool.folder])
        elif self.jobs > 1:
            enough = max(self.jobs, _FEWEST_SHARDS_FOR_WORKERS)
            first = list(islice(shards, enough if expected < enough else 0))
            if (known := max(expected, len(first))) >= _FEWEST_SHARDS_FOR_WORKERS:
                from textvec_cli.execution.processes import CannotStart, Processes

                with suppress(CannotStart):
                    self._workers = Processes(min(self.jobs, known), self._spool.folder)
            return chain(first, shards)
        return shards

    def share(self, value: T) -> Ref[T]:
        """Makes a large value cheap to pass to every task."""
        return InMemory(value) if self._workers is None else store(value, self._spool.new_path())

    def map(self, task: Callable[..., T], items: Iterable[Any], *common: Any) -> Iterator[T]:
        """`task(item, *common)` for each item."""
        return (result for result, _ in self.map_keeping(_keeping_nothing, items, task, *common))

    def map_keeping(
        self, task: Callable[..., tuple[T, Kept]], items: Iterable[Any], *common: Any
    ) -> Iterator[tuple[T, Ref[Kept]]]:
        """Yields `task(item, *common)` for each item, in order, for a task that returns a pair.

        The first of the pair is yielded as it is. The second, which may be large, is kept in the spool and yielded as a
        `Ref`.
        """
        if self._workers is None:
            for item in items:
                result, kept = task(item, *common)
                yield result, self._spool.hold(kept)
            return
        workers = self._workers
        running: deque[tuple[Any, Ref[bytes]]] = deque()

        def oldest_result() -> tuple[T, Ref[Kept]]:
            future, call = running.popleft()
            result, kept = workers.result(future)
            call.discard()
            return pickle.loads(result.take()), kept

        for item in items:
            call = _as_message((task, item, *common), self._spool.new_path())
            running.append((workers.submit(_call, call, self._spool.new_path(), self._spool.new_path()), call))
            if len(running) > _TASKS_AHEAD_PER_WORKER * workers.count:
                yield oldest_result()
        while running:
            yield oldest_result()

    def with_progress(self, stage: str, results: Iterable[T], total: int) -> Iterator[T]:
        for done, result in enumerate(results, 1):
            yield result
            self.progress(stage, done, lambda: total)


def _as_message(value: object, path: str) -> Ref[bytes]:
    """Pickles a value for another process. A large pickle goes to a file at `path`, and only its `Ref` is sent.

    A process that is killed halfway through sending a large message would hang the pool.
    """
    pickled = pickle.dumps(value, protocol=5)
    return store(pickle.PickleBuffer(pickled), path) if len(pickled) > _LARGEST_MESSAGE else InMemory(pickled)  # type: ignore[arg-type]


def _call(call: Ref[bytes], result_path: str, kept_path: str) -> tuple[Ref[bytes], Ref[Any]]:
    task, *arguments = pickle.loads(call.load())
    result, kept = task(*arguments)
    return _as_message(result, result_path), InMemory(None) if kept is None else store(kept, kept_path)


def _keeping_nothing(item: Any, task: Callable[..., T], *common: Any) -> tuple[T, None]:
    return task(item, *common), None


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError), open("/sys/fs/cgroup/cpu.max") as file:  # a container's quota
        quota, period = map(int, file.read().split())
        cores = min(cores, math.ceil(quota / period))
    return cores
