"""NumPy's .npz container, written as a stream and the same way every time."""

import io
import os
import struct
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import IO, Any, BinaryIO, NamedTuple

import numpy as np
from numpy.lib import format as npy
from numpy.lib.npyio import NpzFile
lazy from isal.isal_zlib import crc32, crc32_combine

from textvec_cli import system
from textvec_cli.model.arrays import Array
from textvec_cli.storage.schema import Damaged

_ELEMENTS_AT_A_TIME = 1 << 18  # converted, checksummed and written while they are in the cache
_UNIX = 3  # the zip format's number for the system that made a member


class _ForwardOnly:
    """Hides a file's `seek` from zipfile, which would write other bytes to a file than to a pipe."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._is_abandoned, self._written = False, 0

    def write(self, data: bytes) -> int:
        if not self._is_abandoned:
            self._file.write(data)
        self._written += (size := memoryview(data).nbytes)
        return size

    def tell(self) -> int:
        return self._written

    def skip(self, size: int) -> None:
        """Passes over a stretch of the file that other processes write."""
        system.reserve_space(self._file.fileno(), self._written, size)
        self._written += size
        self._file.seek(size, os.SEEK_CUR)

    def overwrite_the_end(self, data: bytes) -> None:
        self._file.seek(-len(data), os.SEEK_CUR)
        self._file.write(data)

    def flush(self) -> None:
        """The file's owner flushes it."""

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


class Stretch(NamedTuple):
    """The place in an archive's file for one block of a member. Any process can fill it."""

    path: str
    offset: int
    dtype: str

    def fill(self, values: Array) -> int:
        """Returns the checksum of what it wrote."""
        checksum = 0
        with open(self.path, "r+b") as file:
            file.seek(self.offset)
            for data in _in_cached_pieces(values, self.dtype):
                checksum = crc32(data, checksum)
                file.write(data)
        return checksum


class NpzWriter:
    def __init__(self, archive: zipfile.ZipFile, pipe: _ForwardOnly, path: str | None) -> None:
        self._archive, self._pipe = archive, pipe
        self.path = path  # only if other processes can write parts of the file

    def add(self, name: str, array: Array) -> None:
        self.add_blocks(name, array.dtype, array.shape, [array])

    def add_bytes(self, name: str, chunks: Iterable[bytes], size: int) -> None:
        self.add_blocks(name, np.uint8, (size,), (np.frombuffer(chunk, np.uint8) for chunk in chunks))

    def add_blocks(self, name: str, dtype: Any, shape: tuple[int, ...], blocks: Iterable[Array]) -> None:
        """Writes one array, which is given as its blocks in order."""
        with self._member(name, dtype := np.dtype(dtype).newbyteorder("<"), shape) as stream:
            for block in blocks:
                for data in _in_cached_pieces(block, dtype):
                    stream.write(data)

    def add_stretches(
        self, name: str, dtype: Any, lengths: list[int], fill_each: Callable[[list[Stretch]], Iterable[int]]
    ) -> None:
        """Leaves room for blocks of these lengths, and has `fill_each` write them. The bytes equal `add_blocks`'s."""
        assert self.path is not None
        with self._member(name, dtype := np.dtype(dtype).newbyteorder("<"), (sum(lengths),)):
            sizes = [length * dtype.itemsize for length in lengths]
            starts = accumulate(sizes[:-1], initial=self._pipe.tell())
            self._pipe.skip(sum(sizes))
            checksums = list(fill_each([Stretch(self.path, start, dtype.str) for start in starts]))
        # zipfile has seen only the array's header. So mend its entry for the directory, and the one after the data.
        member = self._archive.infolist()[-1]
        for size, checksum in zip(sizes, checksums, strict=True):
            member.CRC = crc32_combine(member.CRC, checksum, size)
        member.file_size = member.compress_size = member.file_size + sum(sizes)
        self._pipe.overwrite_the_end(struct.pack("<LQQ", member.CRC, member.compress_size, member.file_size))

    @contextmanager
    def _member(self, name: str, dtype: Any, shape: tuple[int, ...]) -> Iterator[Any]:
        with self._archive.open(f"{name}.npy", "w", force_zip64=True) as stream, self._pipe.abandoned_on_error():
            npy.write_array_header_1_0(stream, {"descr": dtype.str, "fortran_order": False, "shape": shape})
            yield stream
        self._archive.infolist()[-1].create_system = _UNIX  # so that Windows writes the same bytes


def _in_cached_pieces(values: Array, dtype: Any) -> Iterator[memoryview]:
    flat = values.reshape(-1)
    for start in range(0, len(flat), _ELEMENTS_AT_A_TIME):
        yield np.ascontiguousarray(flat[start : start + _ELEMENTS_AT_A_TIME], dtype).data


@contextmanager
def npz_writer(file: BinaryIO, compress: bool) -> Iterator[NpzWriter]:
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    pipe: Any = _ForwardOnly(file)
    with zipfile.ZipFile(pipe, "w", method, compresslevel=1) as archive, pipe.abandoned_on_error():
        is_a_new_file = getattr(file, "mode", "") == "xb"  # so not a pipe, nor a file that is appended to
        yield NpzWriter(archive, pipe, file.name if is_a_new_file and not compress else None)


def read_npz(file: str | bytes, only: tuple[str, ...] | None = None) -> dict[str, Array]:
    """The members of an archive, given its path or its bytes. Reading them checks their CRCs."""
    with (
        _as_damage(),
        open(file, "rb") if isinstance(file, str) else io.BytesIO(file) as stream,
        NpzFile(stream) as archive,
    ):
        members = {name: archive[name] for name in archive.files if only is None or name in only}
    return {name: member for name, member in members.items() if isinstance(member, np.ndarray)}


@contextmanager
def member_of(path: str, name: str) -> Iterator[IO[bytes]]:
    """Opens a member that `NpzWriter` wrote, at the start of its array's bytes."""
    with _as_damage(), zipfile.ZipFile(path) as archive, archive.open(f"{name}.npy") as member:
        npy.read_magic(member)
        npy.read_array_header_1_0(member)
        yield member


@contextmanager
def _as_damage() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # zipfile, zlib and NumPy's header parser raise a dozen kinds between them
        raise Damaged(f"it is not a whole .npz archive ({error})") from error
