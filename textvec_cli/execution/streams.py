"""Running a generator of shards on one worker, so that the main process need not read or decompress a file."""

import os
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from textvec_cli.execution.processes import Processes
from textvec_cli.execution.spool import LARGEST_MESSAGE, Ref, store

_running: dict[str, Iterator[Any]] = {}  # on a worker: its generators, by name


class _SpooledShard(NamedTuple):
    """A shard whose text waits in the spool. It can be read once."""

    shard: Ref[Any]
    size: int

    def read(self) -> Any:
        return self.shard.take().read()


def stream(processes: Processes, worker: int, generate: Callable[[], Iterator[Any]], folder: str) -> Iterator[Any]:
    """Starts at once. The worker makes a batch at a time between its other tasks, one batch ahead of the reader."""
    name = os.urandom(8).hex()
    first = processes.submit_to(worker, _next_batch, name, store(generate, folder, LARGEST_MESSAGE), 2, folder)

    def values() -> Iterator[Any]:
        task, size = first, 2  # the batches start small, so that the other workers soon have something to do
        while True:
            batch = processes.result(task).take()
            if len(batch) < size:
                yield from batch
                return
            size = min(2 * size, 3 * processes.count)
            task = processes.submit_to(worker, _next_batch, name, None, size, folder)
            yield from batch

    return values()


def _next_batch(name: str, generate: Ref[Callable[[], Iterator[Any]]] | None, size: int, folder: str) -> Ref[list[Any]]:
    if generate is not None:
        _running[name] = generate.take()()
    batch = [
        _SpooledShard(store(value, folder, LARGEST_MESSAGE // 2), value.size) if hasattr(value, "read") else value
        for value in islice(_running[name], size)
    ]
    if len(batch) < size:
        del _running[name]
    return store(batch, folder, LARGEST_MESSAGE)
