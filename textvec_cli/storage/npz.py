"""NumPy's .npz container, written as a stream and the same way every time."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy
from numpy.lib.npyio import NpzFile

from textvec_cli.model.arrays import Array
from textvec_cli.storage.schema import Damaged

_ELEMENTS_AT_A_TIME = 1 << 18  # converted, checksummed and written while they are in the cache
_UNIX = 3  # the zip format's number for the system that made a member


class _ForwardOnly:
    """Hides a file's `seek` from zipfile, which would write other bytes to a file than to a pipe."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._is_abandoned = False

    def write(self, data: bytes) -> int:
        if not self._is_abandoned:
            self._file.write(data)
        return memoryview(data).nbytes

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


class NpzWriter:
    def __init__(self, archive: zipfile.ZipFile, pipe: _ForwardOnly) -> None:
        self._archive, self._pipe = archive, pipe

    def add(self, name: str, array: Array) -> None:
        self.add_blocks(name, array.dtype, array.shape, [array])

    def add_bytes(self, name: str, chunks: Iterable[bytes], size: int) -> None:
        self.add_blocks(name, np.uint8, (size,), (np.frombuffer(chunk, np.uint8) for chunk in chunks))

    def add_blocks(self, name: str, dtype: Any, shape: tuple[int, ...], blocks: Iterable[Array]) -> None:
        """Writes one array, which is given as its blocks in order."""
        dtype, member = np.dtype(dtype).newbyteorder("<"), f"{name}.npy"
        with self._archive.open(member, "w", force_zip64=True) as stream, self._pipe.abandoned_on_error():
            npy.write_array_header_1_0(stream, {"descr": dtype.str, "fortran_order": False, "shape": shape})
            for block in blocks:
                for data in _in_cached_pieces(block, dtype):
                    stream.write(data)
        self._archive.getinfo(member).create_system = _UNIX  # so that Windows writes the same bytes


def _in_cached_pieces(values: Array, dtype: Any) -> Iterator[memoryview]:
    flat = values.reshape(-1)
    for start in range(0, len(flat), _ELEMENTS_AT_A_TIME):
        yield np.ascontiguousarray(flat[start : start + _ELEMENTS_AT_A_TIME], dtype).data


@contextmanager
def npz_writer(file: BinaryIO, compress: bool) -> Iterator[NpzWriter]:
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    pipe: Any = _ForwardOnly(file)
    with zipfile.ZipFile(pipe, "w", method, compresslevel=1) as archive, pipe.abandoned_on_error():
        yield NpzWriter(archive, pipe)


def read_npz(file: str | bytes, only: tuple[str, ...] | None = None) -> dict[str, Array]:
    """The members of an archive, given its path or its bytes. Reading them checks their CRCs."""
    try:
        with open(file, "rb") if isinstance(file, str) else io.BytesIO(file) as stream, NpzFile(stream) as archive:
            members = {name: archive[name] for name in archive.files if only is None or name in only}
    except Exception as error:  # zipfile, zlib and NumPy's header parser raise a dozen kinds between them
        raise Damaged(f"it is not a whole .npz archive ({error})") from error
    return {name: member for name, member in members.items() if isinstance(member, np.ndarray)}
