"""Where results wait between stages: in memory while they are small, then in a private temporary folder."""

import os
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import is_dataclass
from itertools import count
from typing import Any, TypeVar, cast

from textvec_cli.errors import TextvecError

T = TypeVar("T")

MEMORY_BYTES = 48 << 20


class Spool:
    def __init__(self, in_memory: bool = False) -> None:
        self._folder: str | None = None
        self._numbers = count()
        self._memory_left = float("inf") if in_memory else MEMORY_BYTES

    @property
    def folder(self) -> str:
        if self._folder is None:
            import tempfile

            # Left to itself, tempfile would pass over a full TMPDIR and fill some other disk.
            parent = os.path.abspath(os.environ.get("TMPDIR") or tempfile.gettempdir())
            with _naming_tmpdir(parent):
                self._folder = tempfile.mkdtemp(prefix="textvec-", dir=parent)
        return self._folder

    def new_path(self) -> str:
        return os.path.join(self.folder, str(next(self._numbers)))

    def hold(self, value: T) -> T:
        """The value itself while memory has room, and after that a stand-in for it on disk."""
        if self._memory_left >= 0:
            arrays: list[pickle.PickleBuffer] = []  # measured where they are, not copied
            self._memory_left -= len(pickle.dumps(value, protocol=5, buffer_callback=arrays.append))
            self._memory_left -= sum(array.raw().nbytes for array in arrays)
        return value if self._memory_left >= 0 else store(value, self.new_path())

    def remove(self) -> None:
        if self._folder is not None:
            import shutil

            shutil.rmtree(self._folder, ignore_errors=True)


class Spooled:
    """Stands in for a dataclass, dict or list on disk. Each field or item is read when asked for, and not kept.

    The file is the items' pickles, then a pickled index of their offsets, then the index's own offset.
    """

    def __init__(self, path: str) -> None:
        self._path = path

    def __reduce__(self) -> tuple[Any, ...]:
        return Spooled, (self._path,)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]

    def __getitem__(self, key: str | int) -> Any:
        with _naming_tmpdir(self._path), open(self._path, "rb") as file:
            file.seek(-8, os.SEEK_END)
            file.seek(int.from_bytes(file.read(), "little"))
            file.seek(pickle.load(file)[key])
            return pickle.load(file)


def store(value: T, path: str) -> T:
    """Writes a dataclass, dict or list to `path`, and gives a stand-in for it."""
    items = (
        vars(value) if is_dataclass(value) else value if isinstance(value, dict) else dict(enumerate(cast(Any, value)))
    )
    draft = f"{path}.{os.urandom(4).hex()}"  # a cluster may run a task twice
    with _naming_tmpdir(path):
        with open(draft, "wb") as file:
            offsets = {}
            for key, item in items.items():
                offsets[key] = file.tell()
                pickle.dump(item, file, protocol=5)
            index_offset = file.tell()
            pickle.dump(offsets, file)
            file.write(index_offset.to_bytes(8, "little"))
        os.replace(draft, path)
    return cast(T, Spooled(path))


def discard(value: object) -> None:
    """Frees the disk space of a value that will not be read again."""
    if isinstance(value, Spooled):
        os.unlink(value._path)


@contextmanager
def _naming_tmpdir(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TextvecError(
            f"{path}: cannot use temporary space: {error.strerror or error}. Set TMPDIR to a folder with more room."
        ) from error
