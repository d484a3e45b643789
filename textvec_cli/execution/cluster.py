"""Workers on a Dask cluster that shares this machine's files."""

import logging
import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, wait
from typing import Any

lazy import distributed

import textvec_cli
from textvec_cli.errors import TextvecError, in_python, named, require_extra
from textvec_cli.execution.worker_state import call_as_user

_PATIENCE_SECONDS = 5


class Cluster:
    def __init__(self, address: str, paths: Sequence[str]) -> None:
        require_extra("dask", named("scheduler"))
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self._address = address
        self._cluster_errors = (CancelledError, OSError, distributed.KilledWorker)
        try:
            self._client = distributed.Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise TextvecError(
                f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give its address."
            ) from error
        try:
            self.count = self._require_workers()
            self._require_shared(paths)
        except BaseException:
            self._client.close()
            raise
        self._executor = self._client.get_executor(pure=False)

    def submit(self, task: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future: Future[Any] = self._executor.submit(call_as_user, in_python.get(), task, *arguments)
        return future

    def result(self, future: Future[Any]) -> Any:
        try:
            # Dask runs a dead worker's tasks again elsewhere, but would wait for ever if none were left.
            while not wait([future], timeout=1).done:
                self._require_workers()
            return future.result()
        except self._cluster_errors as error:
            raise TextvecError(
                f"The cluster at {self._address} failed ({type(error).__name__}). Check its logs and run again."
            ) from error

    def stop(self) -> None:
        """Does nothing, since the cluster's workers belong to the user and must keep running."""

    def close(self) -> None:
        self._client.close()

    def _require_workers(self) -> int:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not (threads := sum(self._client.nthreads().values())):
            if time.monotonic() > deadline:
                raise TextvecError(
                    f"The scheduler at {self._address} has no workers. Start some with `dask worker {self._address}`."
                )
            time.sleep(0.1)
        return int(threads)

    def _require_shared(self, paths: Sequence[str]) -> None:
        for worker, answer in self._client.run(_version_and_unreadable, paths, on_error="return").items():
            if isinstance(answer, BaseException) or answer[0] != textvec_cli.__version__:
                raise TextvecError(f"The worker at {worker} needs textvec {textvec_cli.__version__}. Install it there.")
            if answer[1]:
                raise TextvecError(
                    f"The worker at {worker} cannot see {answer[1][0]}. The corpus and TMPDIR must be on a file "
                    "system that every worker has at the same path, and workers must run as the same user."
                )


def _version_and_unreadable(paths: Sequence[str]) -> tuple[str, list[str]]:
    return textvec_cli.__version__, [path for path in paths if not os.access(path, os.R_OK)]
