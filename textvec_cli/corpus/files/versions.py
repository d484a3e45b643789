"""Noticing that a file has changed while it is being read."""

import os
from typing import NamedTuple

from textvec_cli.errors import TextvecError


class Version(NamedTuple):
    """What identifies the state of a file. The device number is left out, as it differs across a cluster."""

    inode: int
    size: int
    modified: int

    @classmethod
    def of(cls, path: str) -> Version:
        status = os.stat(path)
        return cls(status.st_ino, status.st_size, status.st_mtime_ns)

    def require_current(self, path: str, place: str) -> None:
        """Raises an error if the file has changed. Call it after reading, so that it covers the bytes just read."""
        if Version.of(path) != self:
            raise TextvecError(f"{place}: it changed while it was being read. Run again once it is complete.")
