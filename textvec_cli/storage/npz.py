"""NumPy's .npz container, written as a stream and the same way every time."""

import io
import threading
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
        self._is_abandoned = False

    def write(self, data: bytes) -> int:
        self._wait()
        size = memoryview(data).nbytes
        if self._is_abandoned:
            return size
        if self._may_block or size < _FEWEST_BYTES_FOR_A_THREAD:
            self._file.write(data)
        else:
            self._thread = threading.Thread(target=self._write_or_keep_error, args=(data,), daemon=True)
            self._thread.start()
        return size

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


class NpzWriter:
    def __init__(self, archive: zipfile.ZipFile, pipe: _BackgroundWriter) -> None:
        self._archive, self._pipe = archive, pipe

    def add(self, name: str, array: Array) -> None:
        self.add_blocks(name, array.dtype, array.shape, [array])

    def add_bytes(self, name: str, chunks: Iterable[bytes], size: int) -> None:
        self.add_blocks(name, np.uint8, (size,), (np.frombuffer(chunk, np.uint8) for chunk in chunks))

    def add_blocks(self, name: str, dtype: Any, shape: tuple[int, ...], blocks: Iterable[Array]) -> None:
        dtype = np.dtype(dtype).newbyteorder("<")
        member = zipfile.ZipInfo(f"{name}.npy")  # dated 1980
        member.create_system, member.compress_type = 3, self._archive.compression
        member._compresslevel = self._archive.compresslevel  # type: ignore[attr-defined]  # public from 3.13
        with self._archive.open(member, "w", force_zip64=True) as stream, self._pipe.abandoned_on_error():
            npy.write_array_header_1_0(stream, {"descr": dtype.str, "fortran_order": False, "shape": shape})
            for block in blocks:
                flat = block.reshape(-1)
                for start in range(0, len(flat), _ELEMENTS_AT_A_TIME):
                    stream.write(np.ascontiguousarray(flat[start : start + _ELEMENTS_AT_A_TIME], dtype).data)


@contextmanager
def npz_writer(file: BinaryIO, compress: bool) -> Iterator[NpzWriter]:
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    pipe: Any = _BackgroundWriter(file)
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
