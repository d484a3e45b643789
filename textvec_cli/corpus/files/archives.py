"""Zip archives, whose members are read in place."""

from __future__ import annotations

import os
import shlex
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import IO, TYPE_CHECKING, NamedTuple

from textvec_cli.corpus.files.versions import Version
from textvec_cli.corpus.settings import LARGEST_RECORD
from textvec_cli.errors import TextvecError
from textvec_cli.text.unicode import compose

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

_IS_ENCRYPTED, _NAME_IS_UTF8 = 0x1, 0x800  # flags of a member
_STORED_OR_DEFLATED = (0, 8)  # zipfile unpacks other methods in one piece


class Archive(NamedTuple):
    place: str  # in messages
    path: str  # absolute, since a worker may have started elsewhere
    version: Version

    def members(self) -> dict[str, Member]:
        """The files, by the path that unpacking would give them."""
        members: dict[str, Member] = {}
        with self.opened() as archive:
            for number, info in enumerate(archive.infolist()):
                if info.filename.endswith(("/", "\\")) or not (name := _path_of(info)):
                    continue
                if name in members:
                    raise TextvecError(f"{self.place} holds {name} twice. Make the archive again with one of them.")
                members[name] = Member(self, number, info.file_size)
        return members

    @contextmanager
    def opened(self) -> Iterator[ZipFile]:
        try:
            yield _open_zip(self, os.getpid())
        except (TextvecError, MemoryError):
            raise
        except Exception as error:  # zipfile and its decompressors raise a dozen kinds
            self.version.require_current(self.path, self.place)
            raise TextvecError(
                f"{self.place}: the zip file is truncated or damaged ({error}). Fetch it again."
            ) from error
        self.version.require_current(self.path, self.place)


class Member(NamedTuple):
    archive: Archive
    number: int
    size: int

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self.archive.opened() as archive:
            info = archive.infolist()[self.number]
            if obstacle := _obstacle(info):
                place = self.archive.place
                raise TextvecError(f"{place}: {info.filename} {obstacle}. Unpack it with `unzip {shlex.quote(place)}`.")
            with archive.open(info) as file:
                yield file

    def read(self) -> bytes:
        with self.open() as file:
            return file.read(self.size + 1)  # a size keeps zipfile from unpacking more than the archive declares


@lru_cache(maxsize=2)
def _open_zip(archive: Archive, process: int) -> ZipFile:
    """Returns the open archive, cached for each process.

    `process` is only a cache key: a forked worker must not share its parent's position in the file.
    """
    from zipfile import ZipFile

    return ZipFile(archive.path)


def _obstacle(info: ZipInfo) -> str | None:
    from zipfile import ZIP_BZIP2, ZIP_LZMA

    if info.flag_bits & _IS_ENCRYPTED:
        return "is encrypted"
    if stat.S_ISLNK(info.external_attr >> 16):
        return "is a link"
    is_small_enough = info.compress_type in (ZIP_BZIP2, ZIP_LZMA) and info.file_size <= LARGEST_RECORD
    if info.compress_type not in _STORED_OR_DEFLATED and not is_small_enough:
        return "is compressed by a method that cannot be read in place"
    return None


def _path_of(info: ZipInfo) -> str:
    name = info.filename
    if not (name.isascii() or info.flag_bits & _NAME_IS_UTF8):
        with suppress(UnicodeError):  # macOS and Linux write UTF-8 without saying so
            name = name.encode("cp437").decode()
    return "/".join(part for part in compose(name).replace("\\", "/").split("/") if part not in ("", ".", ".."))
