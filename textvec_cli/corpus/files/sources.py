"""A file or a pipe as a stream of bytes, decompressed if its name says so."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cached_property, partial
from itertools import chain
from typing import IO, Any
lazy import bz2
lazy import lzma
lazy from compression import zstd

lazy from isal.igzip import GzipFile  # over twice as fast as Python's own

from textvec_cli.corpus.files.archives import Member
from textvec_cli.corpus.files.versions import Version
from textvec_cli.errors import TextvecError
from textvec_cli.text.unicode import compose

STANDARD_STREAM = "-"

_CHUNK_BYTES = 1 << 19


def split_suffixes(name: str) -> tuple[str, str, str]:
    """`Docs.JSONL.gz` gives `Docs`, `.jsonl` and `.gz`."""
    stem, dot, suffix = name.rpartition(".")
    if not stem:
        return name, "", ""
    suffix = dot + suffix.lower()
    return (*split_suffixes(stem)[:2], suffix) if suffix in DECOMPRESSORS else (stem, suffix, "")


def readable_name(name: str) -> str:
    """A file name as text, the same in every locale and on every file system."""
    return name if name.isascii() else compose(os.fsencode(name).decode(errors="backslashreplace"))


def cannot_read(path: str, error: OSError) -> TextvecError:
    remedy = "Check its permissions." if isinstance(error, PermissionError) else "Check the path."
    return TextvecError(f"{path}: cannot read it: {error.strerror or error}. {remedy}")


def is_among(path: str, others: Iterable[str]) -> bool:
    """Whether one of the others is the same file."""
    for other in others:
        with suppress(OSError, ValueError):
            status = os.fstat(sys.stdin.fileno()) if other == STANDARD_STREAM else os.stat(other)
            if os.path.samestat(status, os.stat(path)):
                return True
    return False


class Source:
    def __init__(self, path: str, name: str | None = None, member: Member | None = None) -> None:
        """For a member of an archive, `path` is only what messages call it."""
        self.path, self._member = path, member
        base_name = readable_name(os.path.basename(os.path.abspath(path)))
        self.name = name or ("stdin" if path == STANDARD_STREAM else base_name)  # what ids start with
        self.stem, self.suffix, self.compression = split_suffixes(self.name.rpartition("/")[2])

    def __str__(self) -> str:
        return "standard input" if self.path == STANDARD_STREAM else self.path

    @property
    def place(self) -> str:
        """What stands before a line number, as in `stdin:3`."""
        return "stdin" if self.path == STANDARD_STREAM else readable_name(self.path)

    @cached_property
    def is_folder(self) -> bool:
        return self.path != STANDARD_STREAM and os.path.isdir(self.path)

    @property
    def holds_files(self) -> bool:
        """Whether it is a folder, or a zip archive, which is read as one."""
        return self.is_folder or (self.suffix == ".zip" and self.size is not None)

    @cached_property
    def is_file(self) -> bool:
        """Whether it can be read twice, and by another process."""
        if self._member:
            return True
        is_descriptor = os.path.abspath(self.path).startswith(("/dev/fd/", "/dev/stdin", "/proc/self/fd/"))
        return self.path != STANDARD_STREAM and not is_descriptor and os.path.isfile(self.path)

    @property
    def size(self) -> int | None:
        """The size of a plain file on disk, in which any process can seek. None for anything else."""
        return self.version.size if self.is_file and not (self.compression or self._member) else None

    @cached_property
    def version(self) -> Version:
        """The file's inode, size and modification time, as they were when this was first asked for."""
        return Version.of(self.path)

    def require_unchanged(self) -> None:
        if self.is_file and not self._member:  # an archive checks its own version
            self.version.require_current(self.path, self.path)

    def head(self) -> bytes:
        """The first bytes, which `chunks` will give again."""
        return next(self._read(), b"") if self.is_file else self._pipe[0]

    def chunks(self) -> Iterator[bytes]:
        return self._read() if self.is_file else filter(None, chain([self._pipe[0]], self._pipe[1]))

    def read(self) -> bytes:
        return b"".join(self.chunks())

    @cached_property
    def _pipe(self) -> tuple[bytes, Iterator[bytes]]:
        chunks = self._read()
        return next(chunks, b""), chunks

    def _open(self) -> AbstractContextManager[IO[bytes]]:
        if self._member:
            return self._member.open()
        if self.path != STANDARD_STREAM:
            self.require_unchanged()
            return open(self.path, "rb")
        if sys.stdin is None:
            raise TextvecError("Standard input is closed. Pipe something in, or give a path.")
        return nullcontext(sys.stdin.buffer)

    def _read(self) -> Iterator[bytes]:
        try:
            with self._open() as file:
                yield from self._decompressed(file) if self.compression else iter(partial(file.read, _CHUNK_BYTES), b"")
            self.require_unchanged()
        except Exception as error:  # each decompressor has errors of its own
            if isinstance(error, OSError) and error.errno:
                raise cannot_read(str(self), error) from error
            if not self.compression or isinstance(error, MemoryError | TextvecError):
                raise
            raise TextvecError(
                f"{self}: the {self.compression} file is truncated or damaged ({error}). Fetch or compress it again."
            ) from error

    def _decompressed(self, file: IO[bytes]) -> Iterator[bytes]:
        """In chunks of about the usual size, however short the file's streams are."""
        pending = bytearray()
        for chunk in DECOMPRESSORS[self.compression](file, _CHUNK_BYTES):
            if not pending and len(chunk) == _CHUNK_BYTES:
                yield chunk
                continue
            pending += chunk
            if len(pending) >= _CHUNK_BYTES:
                yield bytes(pending)
                pending.clear()
        if pending:
            yield bytes(pending)
        if self.is_file and not file.tell():
            raise EOFError("it is empty")


def _bz2() -> Any:
    return bz2.BZ2Decompressor()


def _xz() -> Any:
    return lzma.LZMADecompressor()


def _zstd() -> Any:
    # Public dumps are made with `zstd --long=31`, whose window is past the default limit.
    largest_window = zstd.DecompressionParameter.window_log_max
    return zstd.ZstdDecompressor(options={largest_window: largest_window.bounds()[1]})


def _gzip_chunks(file: IO[bytes], chunk_bytes: int) -> Iterator[bytes]:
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
