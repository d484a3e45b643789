"""What a worker keeps from one task of a run to the next."""

import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
_this_thread = threading.local()


def kept_for_run(run: str | None, make: Callable[[], T]) -> T:
    """The value that an earlier task of this run made here, or else a new one. With no run, it is always new."""
    if run is None:
        return make()
    if getattr(_this_thread, "run", None) != run:
        _this_thread.run, _this_thread.value = run, make()
    value: T = _this_thread.value
    return value


def forget_run() -> None:
    vars(_this_thread).clear()
