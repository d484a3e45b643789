"""A progress bar on standard error: only on a terminal, and only once a run has proved slow."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

lazy from rich.console import Console
lazy from rich.progress import BarColumn
lazy from rich.progress import Progress as Bar

from textvec_cli.execution.runner import Progress

_SECONDS_BEFORE_SHOWING = 0.7
_SECONDS_BETWEEN_UPDATES = 0.1


@contextmanager
def progress_bar(is_quiet: bool) -> Iterator[Progress]:
    is_wanted = not is_quiet and sys.stderr is not None and sys.stderr.isatty()
    next_update = time.monotonic() + _SECONDS_BEFORE_SHOWING
    bar: Any = None

    def report(stage: str, done: int, total: Callable[[], int | None]) -> None:
        nonlocal bar, next_update
        if is_wanted and time.monotonic() >= next_update:
            bar = bar or _started_bar()
            size = total()
            amount = f"{min(done / size, 1):.0%}" if size else f"{done / 1e6:,.0f} MB"
            bar.update(bar.task_ids[0], description=stage, completed=done, total=size, amount=amount, refresh=True)
            next_update = time.monotonic() + _SECONDS_BETWEEN_UPDATES

    try:
        yield report
    finally:
        if bar is not None:
            bar.stop()


def _started_bar() -> Any:
    # Refreshed by hand: a thread of rich's would make it unsafe to fork workers later.
    bar = Bar(
        "{task.description}",
        BarColumn(),
        "{task.fields[amount]}",
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("", total=None, amount="")
    bar.start()
    return bar
