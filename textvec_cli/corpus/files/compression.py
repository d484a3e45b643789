"""Decompressing a stream, so that every byte of it is either used or refused."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any


def _bz2() -> Any:
    import bz2

    return bz2.BZ2Decompressor()


def _xz() -> Any:
    import lzma

    return lzma.LZMADecompressor()


def _zstd() -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    # Public dumps are made with `zstd --long=31`, whose window is past the default limit.
    largest_window = zstd.DecompressionParameter.window_log_max
    return zstd.ZstdDecompressor(options={largest_window: largest_window.bounds()[1]})


def _gzip_chunks(file: IO[bytes], chunk_bytes: int) -> Iterator[bytes]:
    from isal.igzip import GzipFile  # over twice as fast as Python's own

    return iter(partial(GzipFile(fileobj=file).read, chunk_bytes), b"")


def _stream_after_stream(new_decompressor: Callable[[], Any], file: IO[bytes], chunk_bytes: int) -> Iterator[bytes]:
    """Yields the decompressed chunks of a file that may hold several streams, with NUL padding between them.

    `bz2.open` and `lzma.open` would stop silently at padding or damage after the first stream.
    """
    data = file.read(chunk_bytes)
    while data:
        decompressor = new_decompressor()
        while not decompressor.eof:
            if decompressor.needs_input and not (data := data or file.read(chunk_bytes)):
                raise EOFError("it ends in the middle of a stream")
            yield decompressor.decompress(data, chunk_bytes)
            data = b""
        data = decompressor.unused_data.lstrip(b"\0")
        while not data and (more := file.read(chunk_bytes)):
            data = more.lstrip(b"\0")


#: For each suffix, a function that takes an open file and a size, and yields its content in chunks up to that size.
DECOMPRESSORS: dict[str, Callable[[IO[bytes], int], Iterator[bytes]]] = {
    ".gz": _gzip_chunks,
    ".bz2": partial(_stream_after_stream, _bz2),
    ".xz": partial(_stream_after_stream, _xz),
    ".zst": partial(_stream_after_stream, _zstd),
    ".zstd": partial(_stream_after_stream, _zstd),
}
