"""What textvec needs to know of the operating system. Each part asks what the system has, not what it is called."""

import errno
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
lazy from multiprocessing.process import BaseProcess

#: The signals that ask a process to stop.
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
CLOSED_PIPE_SIGNAL: int = getattr(signal, "SIGPIPE", 13)
#: For `os.open`, which on Windows would otherwise change line endings.
READ_BYTES: int = os.O_RDONLY | getattr(os, "O_BINARY", 0)
MOST_WORKERS = 61 if sys.platform == "win32" else 1024  # Windows can wait for only so many at once

_WAITS_BEFORE_REPLACING = (0.05, 0.2, 0.5, 1)


def default_start_method() -> str:
    """Forked workers need not import NumPy again. Elsewhere than on Linux, forking is not safe."""
    return "fork" if sys.platform == "linux" and hasattr(os, "fork") else "spawn"


def most_open_files() -> int:
    """The limit that `ulimit -n` shows. Windows has none for pipes and mapped files."""
    limit = os.sysconf("SC_OPEN_MAX") if hasattr(os, "sysconf") else -1
    return limit if limit > 0 else sys.maxsize


def spare_open_files() -> int:
    """How many more files this process may open."""
    return most_open_files() - (len(os.listdir("/dev/fd")) if os.path.isdir("/dev/fd") else 0)


def is_out_of_open_files(error: BaseException | None) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.EMFILE, errno.ENFILE)


def relative_path(path: str) -> str:
    """The path from the current folder, spelled the same on every system. No such path leads to another drive."""
    is_on_this_drive = (
        os.path.splitdrive(os.path.abspath(path))[0].lower() == os.path.splitdrive(os.getcwd())[0].lower()
    )
    return (os.path.relpath(path) if is_on_this_drive else os.path.abspath(path)).replace(os.sep, "/")


@contextmanager
def stop_signals_held_back() -> Iterator[None]:
    """A process that starts meanwhile inherits this, so it is not interrupted before `leave_stopping_to_parent`."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def leave_stopping_to_parent() -> None:
    """For a worker. Ctrl-C reaches every process of the terminal, and only the parent should act on it."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN if number == signal.SIGINT else signal.SIG_DFL)
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)


def end_at_once(process: BaseProcess) -> None:
    if hasattr(signal, "SIGKILL"):
        process.kill()
    else:
        process.terminate()


def replace_file(new: str, target: str) -> None:
    """Windows cannot rename over an open file. A virus scanner or an indexer soon lets go, so it is worth waiting."""
    for seconds in _WAITS_BEFORE_REPLACING if os.path.exists(target) else ():
        try:
            return os.replace(new, target)
        except PermissionError:
            time.sleep(seconds)
    return os.replace(new, target)


_OWN_PROCESS = "/proc/self"
#: By the type of the file system: the files that hold the quota and then its period, in microseconds.
_QUOTA_FILES = {"cgroup2": ["cpu.max"], "cgroup": ["cpu.cfs_quota_us", "cpu.cfs_period_us"]}


def quotas_in_cores() -> Iterator[float]:
    """Yields every quota that binds this process. A group's quota also binds the groups inside it."""
    with suppress(OSError, ValueError):  # there are no control groups here
        for kind, folder in _group_folders():
            with suppress(OSError, ValueError):  # the group has no such files, or its quota is "max"
                quota, period = map(int, " ".join(_read(folder, name) for name in _QUOTA_FILES[kind]).split())
                if quota > 0:
                    yield quota / period


def _group_folders() -> Iterator[tuple[str, str]]:
    """Yields the type and the folder of this process's group, and of each group above it that can be seen."""
    own_groups = {}
    for line in _read(_OWN_PROCESS, "cgroup").splitlines():  # "4:cpu,cpuacct:/a/b" in version 1, "0::/a/b" in 2
        _, controllers, group = line.split(":", 2)
        if not controllers or "cpu" in controllers.split(","):
            own_groups["cgroup" if controllers else "cgroup2"] = group
    for line in _read(_OWN_PROCESS, "mountinfo").splitlines():
        mount, _, file_system = line.partition(" - ")
        if (kind := file_system.partition(" ")[0]) in own_groups:
            # A container's mount starts at the container's own group, not at the top.
            top_group, folder = mount.split()[3:5]
            yield kind, folder
            for name in filter(None, f"{own_groups[kind]}/".removeprefix(f"{top_group}/").split("/")):
                yield kind, (folder := os.path.join(folder, name))


def _read(folder: str, name: str) -> str:
    with open(os.path.join(folder, name), encoding="utf-8", errors="surrogateescape") as file:
        return file.read()


def reserve_space(descriptor: int, offset: int, size: int) -> None:
    """Has the file system set space aside, where it can. Several processes then write to the file far faster."""
    if size and hasattr(os, "posix_fallocate"):
        with suppress(OSError):  # if the disk is full, writing will say so
            os.posix_fallocate(descriptor, offset, size)
