"""What a worker knows of its run, and keeps from one task to the next."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from textvec_cli.errors import in_python

T = TypeVar("T")
_this_thread = threading.local()


def call_as_user[T](is_in_python: bool, task: Callable[..., T], *arguments: Any) -> T:
    """Runs a task so that its messages say `min_df` or `--min-df` as the caller's do. A new process cannot tell."""
    token = in_python.set(is_in_python)
    try:
        return task(*arguments)
    finally:
        in_python.reset(token)


def kept_for_run[T](run: str | None, make: Callable[[], T]) -> T:
    """Returns the value that this thread keeps for the run, from `make` at first. If `run` is None, none is kept."""
    if run is None:
        return make()
    if getattr(_this_thread, "run", None) != run:
        _this_thread.run, _this_thread.value = run, make()
    value: T = _this_thread.value
    return value


def forget_run() -> None:
    vars(_this_thread).clear()
