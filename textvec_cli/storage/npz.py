"""NumPy's .npz container, written as a stream and the same way every time."""

import io
import os
import threading
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.lib import format as npy
from numpy.lib.npyio import NpzFile

from textvec_cli import system
from textvec_cli.model.arrays import Array
from textvec_cli.storage.schema import Damaged

_ELEMENTS_AT_A_TIME = 1 << 18  # converted, checksummed and written while they are in the cache
_FEWEST_BYTES_FOR_A_THREAD = 1 << 18


class _BackgroundWriter:
    """Writes to a file on another thread, while the next block is converted and checksummed.

    It has no `seek`, on purpose. zipfile writes other bytes when it can seek, and the output must be the same for a
    file as for a pipe.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._thread = threading.Thread()
        self._error: OSError | None = None
        self._may_block = not file.seekable()  # then write on this thread, which a signal can interrupt
        self._is_abandoned, self._written = False, 0

    def write(self, data: bytes) -> int:
        self._wait()
        self._written += (size := memoryview(data).nbytes)
        if self._is_abandoned:
            return size
        if self._may_block or size < _FEWEST_BYTES_FOR_A_THREAD:
            self._file.write(data)
        else:
            self._thread = threading.Thread(target=self._write_or_keep_error, args=(data,), daemon=True)
            self._thread.start()
        return size

    def tell(self) -> int:
        return self._written

    def skip(self, size: int) -> None:
        """Passes over a stretch of the file that others write."""
        self._wait()
        system.reserve_space(self._file.fileno(), self._written, size)
        self._written += size
        self._file.seek(size, os.SEEK_CUR)

    def flush(self) -> None:
        self._wait()

    @contextmanager
    def abandoned_on_error(self) -> Iterator[None]:
        """Discards all further writes if the block raises.

        Otherwise zipfile would still finish the archive, and a reader might take it for complete.
        """
        try:
            yield
        except BaseException:
            self._is_abandoned = True
            raise

    def _write_or_keep_error(self, data: bytes) -> None:
        try:
            self._file.write(data)
        except OSError as error:
            self._error = error

    def _wait(self) -> None:
        if self._thread.is_alive():
            self._thread.join()
        if self._error:
            raise self._error


class Stretch(NamedTuple):
    """A place in an archive's file for a part of a member. Any process can fill it."""

    path: str
    offset: int
    dtype: str

    def fill(self, values: Array) -> int:
        """Returns the checksum of what it wrote."""
        from isal.isal_zlib import crc32

        checksum = 0
        with open(self.path, "r+b") as file:
            file.seek(self.offset)
            for data in _in_cached_pieces(values, self.dtype):
                checksum = crc32(data, checksum)
                file.write(data)
        return checksum


class NpzWriter:
    def __init__(self, archive: zipfile.ZipFile, pipe: _BackgroundWriter, path: str | None) -> None:
        self._archive, self._pipe = archive, pipe
        self.path = path  # if other processes can write parts of the file

    def add(self, name: str, array: Array) -> None:
        self.add_blocks(name, array.dtype, array.shape, [array])

    def add_bytes(self, name: str, chunks: Iterable[bytes], size: int) -> None:
        self.add_blocks(name, np.uint8, (size,), (np.frombuffer(chunk, np.uint8) for chunk in chunks))

    def add_blocks(self, name: str, dtype: Any, shape: tuple[int, ...], blocks: Iterable[Array]) -> None:
        with self._member(name, dtype := np.dtype(dtype).newbyteorder("<"), shape) as stream:
            for block in blocks:
                for data in _in_cached_pieces(block, dtype):
                    stream.write(data)

    def add_stretches(
        self, name: str, dtype: Any, lengths: list[int], fill_each: Callable[[list[Stretch]], Iterable[int]]
    ) -> None:
        """Leaves room for blocks of these lengths, and has them written elsewhere. The bytes are `add_blocks`'s."""
        from isal.isal_zlib import crc32_combine

        assert self.path is not None
        with self._member(name, dtype := np.dtype(dtype).newbyteorder("<"), (sum(lengths),)) as stream:
            sizes = [length * dtype.itemsize for length in lengths]
            starts = accumulate(sizes[:-1], initial=self._pipe.tell())
            self._pipe.skip(sum(sizes))
            checksums = fill_each([Stretch(self.path, start, dtype.str) for start in starts])
            # zipfile has no public way to hear of bytes that it did not write. A renamed attribute would fail here.
            for size, checksum in zip(sizes, checksums, strict=True):
                stream._crc = crc32_combine(stream._crc, checksum, size)
                stream._file_size += size

    @contextmanager
    def _member(self, name: str, dtype: Any, shape: tuple[int, ...]) -> Iterator[Any]:
        member = zipfile.ZipInfo(f"{name}.npy")  # dated 1980
        member.create_system, member.compress_type = 3, self._archive.compression
        member._compresslevel = self._archive.compresslevel  # type: ignore[attr-defined]  # public from 3.13
        with self._archive.open(member, "w", force_zip64=True) as stream, self._pipe.abandoned_on_error():
            npy.write_array_header_1_0(stream, {"descr": dtype.str, "fortran_order": False, "shape": shape})
            yield stream


def _in_cached_pieces(values: Array, dtype: Any) -> Iterator[memoryview]:
    flat = values.reshape(-1)
    for start in range(0, len(flat), _ELEMENTS_AT_A_TIME):
        yield np.ascontiguousarray(flat[start : start + _ELEMENTS_AT_A_TIME], dtype).data


@contextmanager
def npz_writer(file: BinaryIO, compress: bool) -> Iterator[NpzWriter]:
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    pipe: Any = _BackgroundWriter(file)
    with zipfile.ZipFile(pipe, "w", method, compresslevel=1) as archive, pipe.abandoned_on_error():
        is_a_new_file = getattr(file, "mode", "") == "xb"  # so not a pipe, nor a file that is appended to
        yield NpzWriter(archive, pipe, file.name if is_a_new_file and not compress else None)


def read_npz(file: str | bytes, only: tuple[str, ...] | None = None) -> dict[str, Array]:
    """The members of an archive, given its path or its bytes. Reading them checks their CRCs."""
    try:
        with open(file, "rb") if isinstance(file, str) else io.BytesIO(file) as stream, NpzFile(stream) as archive:
            members = {name: archive[name] for name in archive.files if only is None or name in only}
    except Exception as error:  # zipfile, zlib and NumPy's header parser raise a dozen kinds between them
        raise Damaged(f"it is not a whole .npz archive ({error})") from error
    return {name: member for name, member in members.items() if isinstance(member, np.ndarray)}
