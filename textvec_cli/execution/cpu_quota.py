"""The share of the processors that Linux's control groups allow this process, as in a container or a systemd unit."""

import os
from collections.abc import Iterator
from contextlib import suppress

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
