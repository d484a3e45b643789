"""Running a task on each of many items, in this process or on workers, with results in order."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any, Protocol, Self, TypeVar

from textvec_cli.execution.spool import LARGEST_MESSAGE, InMemory, Ref, Spool, store
from textvec_cli.execution.worker_state import forget_run
from textvec_cli.system import quotas_in_cores
lazy from textvec_cli.execution.cluster import Cluster
lazy from textvec_cli.execution.processes import CannotStart, Processes, stream

T = TypeVar("T")
Kept = TypeVar("Kept")
#: A callback that takes the stage's name, the amount done, and a function for the total. That may be slow or give None.
Progress = Callable[[str, int, Callable[[], int | None]], None]

_FEWEST_SHARDS_FOR_WORKERS = 3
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
        self.jobs, self.scheduler = cores_for(jobs), scheduler
        self.progress = progress
        #: The key under which workers keep state between tasks. None on a cluster, which may run a task twice.
        self.run = None if scheduler else os.urandom(8).hex()
        self._spool = Spool(in_memory)
        self._workers: Workers | None = None
        self._processes: Processes | None = None  # the workers, if they are on this machine

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            if self._workers is not None:
                self._workers.close()
        finally:
            forget_run()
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
            self._workers = Cluster(self.scheduler, [*map(os.path.abspath, paths), self._spool.folder])
        elif self.jobs > 1:
            enough = max(self.jobs, _FEWEST_SHARDS_FOR_WORKERS)
            first = list(islice(shards, enough if expected < enough else 0))
            if (known := max(expected, len(first))) >= _FEWEST_SHARDS_FOR_WORKERS:
                with suppress(CannotStart):
                    self._workers = self._processes = Processes(min(self.jobs, known), self._spool.folder)
            return chain(first, shards)
        return shards

    def share(self, value: T) -> Ref[T]:
        """Makes a large value cheap to pass to every task."""
        return InMemory(value) if self._workers is None else store(value, self._spool.folder)

    @property
    def workers(self) -> int:
        return 1 if self._workers is None else self._workers.count

    @property
    def keep(self) -> Callable[[T], Ref[T]]:
        """A function with which a task can put a large value in the spool."""
        return self._spool.hold if self._workers is None else partial(store, folder=self._spool.folder)

    @property
    def has_local_workers(self) -> bool:
        return self._processes is not None

    def on_each_process(self, task: Callable[..., T], *arguments: Any) -> list[T]:
        """Runs the task once in each process of this machine that has run tasks."""
        if (processes := self._processes) is None:
            return [task(*arguments)]
        calls = [processes.submit_to(worker, task, *arguments) for worker in range(processes.count)]
        return list(map(processes.result, calls))

    def streams(self, generate: Callable[[Any], Iterator[Any]], items: Iterable[Any]) -> Iterator[Iterator[Any]]:
        """Yields `generate(item)` for each item. Local workers run the generators, a few ahead of the reader."""
        started: deque[Iterator[Any]] = deque()
        for number, item in enumerate(items):
            if self._processes is None:
                yield generate(item)
                continue
            started.append(stream(self._processes, number, partial(generate, item), self._spool.folder))
            if len(started) > 1 + self.workers // 3:
                yield started.popleft()
        yield from started

    def map(self, task: Callable[..., T], items: Iterable[Any], *common: Any) -> Iterator[T]:
        """Yields `task(item, *common)` for each item, in order."""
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
        running: deque[tuple[Any, Ref[Any]]] = deque()

        def oldest_result() -> tuple[T, Ref[Kept]]:
            future, call = running.popleft()
            result, kept = workers.result(future)
            call.discard()
            return result.take(), kept

        for item in items:
            call = store((task, item, *common), self._spool.folder, LARGEST_MESSAGE)
            running.append((workers.submit(_call, call, self._spool.folder), call))
            if len(running) > _TASKS_AHEAD_PER_WORKER * workers.count:
                yield oldest_result()
        while running:
            yield oldest_result()

    def with_progress(self, stage: str, results: Iterable[T], total: int) -> Iterator[T]:
        for done, result in enumerate(results, 1):
            yield result
            self.progress(stage, done, lambda: total)


def _call(call: Ref[tuple[Any, ...]], folder: str) -> tuple[Ref[Any], Ref[Any]]:
    task, *arguments = call.load()
    result, kept = task(*arguments)
    return store(result, folder, LARGEST_MESSAGE), InMemory(None) if kept is None else store(kept, folder)


def _keeping_nothing[T](item: Any, task: Callable[..., T], *common: Any) -> tuple[T, None]:
    return task(item, *common), None


def cores_for(jobs: int | None) -> int:
    return jobs if jobs and jobs > 0 else usable_cores()


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([cores, *map(math.ceil, quotas_in_cores())])
