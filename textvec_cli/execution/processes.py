"""Worker processes on this machine.

Python's own pools cannot give a task to one worker in particular, which is needed where workers keep something between
tasks: the words that they have counted, or a file that they are reading.
"""

import multiprocessing
import os
import shutil
import threading
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple
lazy import traceback

from textvec_cli import system
from textvec_cli.errors import TextvecError, in_python, named, spelled
from textvec_cli.execution.spool import LARGEST_MESSAGE, Ref, store
from textvec_cli.execution.worker_state import call_as_user

_TASKS_PER_WORKER = 2  # one to run, and one to start while this process is busy
_FILES_PER_WORKER = 3  # its connection, and a pipe each way that shows whether the other process lives
_SECONDS_TO_EXIT = 5


class CannotStart(Exception):
    """Worker processes cannot be started here, for example because this is a daemon process."""


@dataclass
class _Task:
    call: tuple[Any, ...]  # the function and its arguments
    outcome: tuple[Any, BaseException | None] | None = None


class Processes:
    """A pool of worker processes, each with a pipe of its own.

    Calls and results must be small. If a pipe fills up, this process and a worker could each wait for the other.
    """

    def __init__(self, count: int, spool_folder: str) -> None:
        context: Any = multiprocessing.get_context(_start_method())
        # Half of the files that may still be opened are left for the work itself.
        self.count = min(count, system.MOST_WORKERS, system.spare_open_files() // 2 // _FILES_PER_WORKER)
        if self.count < 2:
            raise CannotStart
        self._processes: list[Any] = []
        self._tasks_of: dict[Any, deque[_Task]] = {}  # by the connection to each worker
        self._waiting: deque[_Task] = deque()
        self._have_answered: set[Any] = set()  # connections
        try:
            with system.stop_signals_held_back():
                for _ in range(self.count):
                    ours, theirs = context.Pipe()
                    self._tasks_of[ours] = deque()
                    with theirs:
                        serving = (in_python.get(), _serve, theirs, spool_folder)
                        process = context.Process(target=call_as_user, args=serving, daemon=True)
                        process.start()
                    self._processes.append(process)
        except (OSError, ImportError, AssertionError) as error:  # a daemon process fails an assert
            self.close()
            raise CannotStart from error

    def submit(self, function: Callable[..., Any], *arguments: Any) -> _Task:
        self._waiting.append(task := _Task((function, *arguments)))
        self._exchange(timeout=0)
        return task

    def submit_to(self, worker: int, function: Callable[..., Any], *arguments: Any) -> _Task:
        """Sends a task to one particular worker, ahead of the tasks that are still waiting for any worker."""
        self._send(list(self._tasks_of)[worker % self.count], task := _Task((function, *arguments)))
        return task

    def result(self, task: _Task) -> Any:
        while task.outcome is None:
            self._exchange(timeout=None)
        value, error = task.outcome
        if error is not None:
            raise error
        return value

    def stop(self) -> None:
        for process in self._processes:
            system.end_at_once(process)  # after an error it may be in the middle of a long task

    def close(self) -> None:
        self.stop()
        for process in self._processes:
            process.join()
        for connection in self._tasks_of:
            connection.close()

    def _exchange(self, timeout: float | None) -> None:
        """Takes the results that are ready, and hands out waiting tasks."""
        ready: list[Any] = wait(list(self._tasks_of), timeout)
        for connection in ready:
            try:
                outcome = connection.recv()
            except (EOFError, OSError) as error:
                raise self._why_it_ended(connection) from error
            self._tasks_of[connection].popleft().outcome = outcome
            self._have_answered.add(connection)
        while self._waiting:
            idlest = min(self._tasks_of, key=lambda connection: len(self._tasks_of[connection]))
            if len(self._tasks_of[idlest]) >= _TASKS_PER_WORKER:
                return
            self._send(idlest, self._waiting.popleft())

    def _send(self, connection: Any, task: _Task) -> None:
        self._tasks_of[connection].append(task)
        try:
            connection.send(task.call)
        except OSError as error:
            raise self._why_it_ended(connection) from error

    def _why_it_ended(self, connection: Any) -> TextvecError:
        process = self._processes[list(self._tasks_of).index(connection)]
        process.join(_SECONDS_TO_EXIT)
        has_exited = process.exitcode in (0, 1, 2)  # as Python exits by itself; a signal gives another status
        if has_exited and connection not in self._have_answered and _start_method() != "fork":
            return TextvecError(
                "A worker process failed as it started. Each worker imports the main script again, so a script that "
                'calls textvec must be a file, and must do so under `if __name__ == "__main__":`. '
                f"To do without workers, use {spelled(jobs=1)}."
            )
        return TextvecError(
            "A worker process was killed, perhaps for want of memory. "
            f"Run again, with fewer {named('jobs')} if it recurs."
        )


def _start_method() -> str:
    method, known = os.environ.get("TEXTVEC_START_METHOD"), multiprocessing.get_all_start_methods()
    if method and method not in known:
        raise TextvecError(
            f"TEXTVEC_START_METHOD is {method!r}, which this system does not have. "
            f"Unset it, or set it to one of: {', '.join(known)}."
        )
    return method or system.default_start_method()


def _serve(connection: Connection[Any, Any], spool_folder: str) -> None:
    system.leave_stopping_to_parent()
    watch = threading.Thread(target=_exit_with_parent, args=(spool_folder,), daemon=True)
    watch.start()
    try:
        while True:
            connection.send(_outcome_of(*connection.recv()))
    except EOFError, OSError:
        watch.join()  # the parent is gone


def _outcome_of(function: Callable[..., Any], *arguments: Any) -> tuple[Any, BaseException | None]:
    try:
        return function(*arguments), None
    except Exception as error:
        if not isinstance(error, TextvecError):
            error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return None, error


def _exit_with_parent(spool_folder: str) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(spool_folder, ignore_errors=True)  # a parent that was killed could not clean up
        os._exit(1)


_running: dict[str, Iterator[Any]] = {}  # on a worker: its generators, by name


class _SpooledShard(NamedTuple):
    """A shard whose text waits in the spool. It can be read once."""

    shard: Ref[Any]
    size: int

    def read(self) -> Any:
        return self.shard.take().read()


def stream(processes: Processes, worker: int, generate: Callable[[], Iterator[Any]], folder: str) -> Iterator[Any]:
    """Starts a generator on one worker now, and returns an iterator over its values.

    The worker makes a batch of values at a time between its other tasks, and stays one batch ahead of the reader.
    """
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
