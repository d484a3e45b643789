"""Worker processes on this machine."""

import multiprocessing
import os
import shutil
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from typing import Any

from textvec_cli.errors import TextvecError

_STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
_KILLED = "A worker process was killed, perhaps for want of memory. Run again, with fewer --jobs if it recurs."


class Processes:
    def __init__(self, count: int, spool_folder: str) -> None:
        self.count = count
        self._strangers = set(multiprocessing.active_children())
        # Forked workers need not import NumPy again. Elsewhere than on Linux, forking is not safe.
        method = os.environ.get("TEXTVEC_START_METHOD") or ("fork" if sys.platform == "linux" else "spawn")
        context = multiprocessing.get_context(method)
        self._executor = ProcessPoolExecutor(count, context, _start_worker, (spool_folder,))

    def submit(self, task: Callable[..., Any], *arguments: Any) -> "Future[Any]":
        # This may start a worker, which inherits the mask and so cannot be interrupted before it is ready.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
        try:
            return self._executor.submit(task, *arguments)
        except BrokenProcessPool as error:
            raise TextvecError(_KILLED) from error
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def result(self, future: "Future[Any]") -> Any:
        try:
            return future.result()
        except BrokenProcessPool as error:
            raise TextvecError(_KILLED) from error

    def stop(self) -> None:
        for worker in set(multiprocessing.active_children()) - self._strangers:
            worker.kill()  # after an error they may be in the middle of long tasks

    def close(self) -> None:
        self.stop()
        self._executor.shutdown()


def _start_worker(spool_folder: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the parent deals with it
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
    threading.Thread(target=_exit_with_parent, args=(spool_folder,), daemon=True).start()


def _exit_with_parent(spool_folder: str) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(spool_folder, ignore_errors=True)  # a parent that was killed outright could not
        os._exit(1)
