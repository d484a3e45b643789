"""A file or a pipe as a stream of bytes, decompressed if its name says so."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cached_property
from importlib import import_module
from itertools import chain
from typing import BinaryIO

from textvec_cli.errors import TextvecError
from textvec_cli.text.unicode import compose

STANDARD_STREAM = "-"

_CHUNK_BYTES = 1 << 19
_DECOMPRESSORS = {
    ".gz": "gzip",
    ".bz2": "bz2",
    ".xz": "lzma",
    ".zst": "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
}


def split_suffixes(name: str) -> tuple[str, str, str]:
    """`Docs.JSONL.gz` gives `Docs`, `.jsonl` and `.gz`."""
    stem, dot, suffix = name.rpartition(".")
    if not stem:
        return name, "", ""
    suffix = dot + suffix.lower()
    return (*split_suffixes(stem)[:2], suffix) if suffix in _DECOMPRESSORS else (stem, suffix, "")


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
    def __init__(self, path: str, name: str | None = None) -> None:
        self.path = path
        base_name = readable_name(os.path.basename(os.path.abspath(path)))
        self.name = name or ("stdin" if path == STANDARD_STREAM else base_name)  # what ids start with
        self.stem, self.suffix, self.compression = split_suffixes(self.name.rpartition("/")[2])

    def __str__(self) -> str:
        return "standard input" if self.path == STANDARD_STREAM else self.path

    @cached_property
    def is_folder(self) -> bool:
        return self.path != STANDARD_STREAM and os.path.isdir(self.path)

    @cached_property
    def is_file(self) -> bool:
        """Whether it can be read twice, and by another process."""
        is_descriptor = os.path.abspath(self.path).startswith(("/dev/fd/", "/dev/stdin", "/proc/self/fd/"))
        return self.path != STANDARD_STREAM and not is_descriptor and os.path.isfile(self.path)

    @property
    def size(self) -> int | None:
        return os.path.getsize(self.path) if self.is_file and not self.compression else None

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

    def _open(self) -> AbstractContextManager[BinaryIO]:
        if self.path != STANDARD_STREAM:
            opener = import_module(_DECOMPRESSORS[self.compression]).open if self.compression else open
            return opener(self.path, "rb")
        if sys.stdin is None:
            raise TextvecError("Standard input is closed. Pipe something in, or give a path.")
        return nullcontext(sys.stdin.buffer)

    def _read(self) -> Iterator[bytes]:
        try:
            if self.compression and self.is_file and not os.path.getsize(self.path):
                raise EOFError("it is empty")
            with self._open() as file:
                while chunk := file.read(_CHUNK_BYTES):
                    yield chunk
        except Exception as error:  # each decompressor has errors of its own
            if isinstance(error, OSError) and error.errno:
                raise cannot_read(str(self), error) from error
            if not self.compression or isinstance(error, MemoryError):
                raise
            raise TextvecError(
                f"{self}: the {self.compression} file is truncated or damaged ({error}). Fetch or compress it again."
            ) from error
