"""The spool, where results wait between stages: in memory while they are small, then in a private temporary folder."""

import errno
import mmap
import os
import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Protocol, TypeVar, overload
from weakref import WeakSet
lazy import shutil
lazy import tempfile

from textvec_cli import system
from textvec_cli.errors import TextvecError

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

MEMORY_BYTES = 48 << 20

#: A larger value goes from one process to another as a file.
LARGEST_MESSAGE = 1 << 12
_ALIGNMENT = 64

# A mapped file stays open while any of its arrays is in use. The rest of the limit is left to workers and inputs.
_mapped_files: WeakSet[mmap.mmap] = WeakSet()
_SHARE_OF_OPEN_FILES = 0.25


class Ref(Protocol[T_co]):
    """A reference to a value that may be in memory or on disk. One on disk is cheap to send to a worker."""

    def load(self) -> T_co:
        """The value. From disk, its arrays are mapped, so only the parts that are used get read."""

    def take(self) -> T_co:
        """The value, read whole. Its disk space is freed, so the reference is used up."""

    def discard(self) -> None:
        """Frees the disk space of a value that will not be needed again."""


class InMemory[T]:
    def __init__(self, value: T) -> None:
        self._value = value

    def load(self) -> T:
        return self._value

    take = load

    def discard(self) -> None:
        pass


class _Pickled[T]:
    """A `Ref` to a small value that is kept as a pickle, so that a process can pass it on without loading it."""

    def __init__(self, pickled: bytes) -> None:
        self._pickled = pickled

    def load(self) -> T:
        value: T = pickle.loads(self._pickled)
        return value

    take = load

    def discard(self) -> None:
        pass


class OnDisk[T]:
    """A `Ref` to a value in a file.

    The file holds a pickle, the bytes of the value's arrays, a list of where those are, and that list's offset.
    """

    def __init__(self, path: str) -> None:
        self._path = path

    def load(self) -> T:
        if len(_mapped_files) >= _SHARE_OF_OPEN_FILES * system.most_open_files():
            return self._read_whole()
        with _naming_tmpdir(self._path), open(self._path, "rb") as file:
            _mapped_files.add(mapped := mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
        return self._unpickled(memoryview(mapped))

    def take(self) -> T:
        value = self._read_whole()
        self.discard()
        return value

    def discard(self) -> None:
        with suppress(OSError):  # it goes with the folder in any case
            os.unlink(self._path)

    def _read_whole(self) -> T:
        with _naming_tmpdir(self._path), open(self._path, "rb") as file:
            file.readinto(data := bytearray(os.fstat(file.fileno()).st_size))
        return self._unpickled(memoryview(data))

    def _unpickled(self, data: memoryview) -> T:
        spans = pickle.loads(data[int.from_bytes(data[-8:], "little") : -8])
        pickled, *arrays = (data[start:end] for start, end in spans)
        value: T = pickle.loads(pickled, buffers=arrays)
        return value


class Loading(Sequence[T]):
    """A list of values that are loaded each time they are asked for, so that it holds none of them."""

    def __init__(self, references: Sequence[Ref[T]]) -> None:
        self._references = references

    def __len__(self) -> int:
        return len(self._references)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[T]: ...
    def __getitem__(self, index: int | slice) -> Any:
        return Loading(self._references[index]) if isinstance(index, slice) else self._references[index].load()


class Spool:
    def __init__(self, in_memory: bool = False) -> None:
        self._folder: str | None = None
        self._memory_left = None if in_memory else MEMORY_BYTES

    @property
    def folder(self) -> str:
        if self._folder is None:
            # Left to itself, tempfile would pass over a full TMPDIR and fill some other disk.
            parent = os.path.abspath(os.environ.get("TMPDIR") or tempfile.gettempdir())
            with _naming_tmpdir(parent):
                self._folder = tempfile.mkdtemp(prefix="textvec-", dir=parent)
        return self._folder

    def hold(self, value: T) -> Ref[T]:
        """Keeps the value in memory while that has room, and after that on disk."""
        if self._memory_left is None or value is None:
            return InMemory(value)
        if self._memory_left >= 0:
            pickled, arrays = _pickled(value)
            self._memory_left -= len(pickled) + sum(map(len, arrays))
        return InMemory(value) if self._memory_left >= 0 else store(value, self.folder)

    def remove(self) -> None:
        if self._folder is not None:
            shutil.rmtree(self._folder, ignore_errors=True)


def store[T](value: T, folder: str, unless_under: int = 0) -> Ref[T]:
    """Writes the value to a new file in the folder, unless it takes under `unless_under` bytes. Workers call it too."""
    pickled, arrays = _pickled(value)
    if len(pickled) + sum(map(len, arrays)) < unless_under:
        return _Pickled(pickle.dumps(value, protocol=5) if arrays else pickled)
    path = os.path.join(folder, os.urandom(8).hex())
    with _naming_tmpdir(path), open(path, "wb") as file:
        spans, end = [], 0
        for part in (memoryview(pickled), *arrays):
            start = end + file.write(bytes(-end % _ALIGNMENT))
            spans.append((start, end := start + file.write(part)))
        file.write(pickle.dumps(spans) + end.to_bytes(8, "little"))
    return OnDisk(path)


def _pickled(value: object) -> tuple[bytes, list[memoryview]]:
    """Returns a pickle of the value without its arrays, and views of those arrays, which are not copied."""
    arrays: list[pickle.PickleBuffer] = []
    return pickle.dumps(value, protocol=5, buffer_callback=arrays.append), [array.raw() for array in arrays]


@contextmanager
def _naming_tmpdir(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if system.is_out_of_open_files(error):
            raise
        if error.errno == errno.ENOMEM:
            raise MemoryError from error
        raise TextvecError(
            f"{path}: cannot use temporary space: {error.strerror or error}. "
            "Set TMPDIR to a folder that you can write to, with enough room."
        ) from error
