"""Worker processes on this machine."""

import multiprocessing
import os
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from multiprocessing.process import BaseProcess
from typing import Any, cast

from textvec_cli import system
from textvec_cli.errors import TextvecError

_KILLED = "A worker process was killed, perhaps for want of memory. Run again, with fewer --jobs if it recurs."


class CannotStart(Exception):
    """Worker processes cannot be started here, for example because the system has no semaphores."""


class _RecordingContext:
    """A multiprocessing context that records the processes it makes, so that `stop` kills those and no others."""

    def __init__(self, context: Any) -> None:
        self._context = context
        self.made: list[BaseProcess] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def Process(self, *arguments: Any, **options: Any) -> BaseProcess:
        self.made.append(self._context.Process(*arguments, **options))
        return self.made[-1]


class Processes:
    def __init__(self, count: int, spool_folder: str) -> None:
        self.count = count = min(count, system.MOST_WORKERS)
        self._context = cast(Any, _RecordingContext(multiprocessing.get_context(system.start_method())))
        try:
            self._executor = ProcessPoolExecutor(count, self._context, _start_worker, (spool_folder,))
            self.submit(int)  # the first task starts them
        except (OSError, ImportError, NotImplementedError, AssertionError) as error:  # a daemon process fails an assert
            self.stop()
            raise CannotStart from error

    def submit(self, task: Callable[..., Any], *arguments: Any) -> "Future[Any]":
        try:
            with system.stop_signals_held_back():  # submitting may start a worker
                return self._executor.submit(task, *arguments)
        except BrokenProcessPool as error:
            raise TextvecError(_KILLED) from error

    def result(self, future: "Future[Any]") -> Any:
        try:
            return future.result()
        except BrokenProcessPool as error:
            raise TextvecError(_KILLED) from error

    def stop(self) -> None:
        for worker in self._context.made:
            if worker.pid is not None:
                system.end_at_once(worker)  # after an error they may be in the middle of long tasks

    def close(self) -> None:
        self.stop()
        self._executor.shutdown()


def _start_worker(spool_folder: str) -> None:
    system.leave_stopping_to_parent()
    threading.Thread(target=_exit_with_parent, args=(spool_folder,), daemon=True).start()


def _exit_with_parent(spool_folder: str) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(spool_folder, ignore_errors=True)  # a parent that was killed could not clean up
        os._exit(1)
