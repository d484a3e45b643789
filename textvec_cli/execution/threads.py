"""Running long NumPy tasks on a second core, on data that is too large to send to a worker."""

from collections.abc import Callable, Sequence
from functools import partial
lazy from multiprocessing.pool import ThreadPool

from textvec_cli.errors import in_python
from textvec_cli.execution.worker_state import call_as_user


def map_beside[Item, T](task: Callable[[Item], T], items: Sequence[Item], slowest: Item) -> list[T]:
    """Runs the task on the slowest item here, and on the others in a second thread. The results are in order.

    A new thread cannot reuse the memory that this one has freed, so it gets the small tasks.
    """
    with ThreadPool(1) as pool:  # unlike an executor, it does not make Ctrl-C wait for a running task
        others = pool.imap(
            partial(call_as_user, in_python.get(), task), [each for each in items if each is not slowest]
        )
        result = task(slowest)
        return [result if each is slowest else next(others) for each in items]
