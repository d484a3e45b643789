"""Zip archives, whose members are read in place."""

import codecs
import os
import re
import shlex
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import IO, NamedTuple
lazy from zipfile import ZIP_BZIP2, ZIP_LZMA, ZipFile, ZipInfo

from textvec_cli.corpus.files.versions import Version
from textvec_cli.corpus.settings import LARGEST_RECORD
from textvec_cli.errors import TextvecError
from textvec_cli.text.unicode import compose

_IS_ENCRYPTED, _NAME_IS_UTF8 = 0x1, 0x800  # flags of a member
OFFICE_FILE = (
    "it is an office document, and its parts are not texts. "
    "If it is a workbook, give it the suffix .xlsx or .ods. If not, save it as plain text."
)
_STORED_OR_DEFLATED = (0, 8)  # zipfile unpacks other methods in one piece


class Archive(NamedTuple):
    place: str  # in messages
    path: str  # absolute, since a worker may have started elsewhere
    version: Version

    def members(self, encoding: str) -> dict[str, Member]:
        """The files, by the path that unpacking would give them."""
        members: dict[str, Member] = {}
        with self.opened() as archive:
            for number, info in enumerate(archive.infolist()):
                written = _with_slashes(_name_of(info, encoding))
                name = "/".join(part for part in compose(written).split("/") if part not in ("", ".", ".."))
                if written.endswith("/") or not name:
                    continue
                if name in members:
                    raise TextvecError(f"{self.place} holds {name} twice. Make the archive again with one of them.")
                members[name] = Member(self, number, info.file_size)
        if "[Content_Types].xml" in members or {"mimetype", "content.xml"} <= members.keys():
            raise TextvecError(f"{self.place}: {OFFICE_FILE}")
        return members

    @contextmanager
    def opened(self) -> Iterator[ZipFile]:
        try:
            yield _open_zip(self, os.getpid())
        except TextvecError, MemoryError:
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
    return ZipFile(archive.path)


def _obstacle(info: ZipInfo) -> str | None:
    if info.flag_bits & _IS_ENCRYPTED:
        return "is encrypted"
    if stat.S_ISLNK(info.external_attr >> 16):
        return "is a link"
    is_small_enough = info.compress_type in (ZIP_BZIP2, ZIP_LZMA) and info.file_size <= LARGEST_RECORD
    if info.compress_type not in _STORED_OR_DEFLATED and not is_small_enough:
        return "is compressed by a method that cannot be read in place"
    return None


def _name_of(info: ZipInfo, encoding: str) -> str:
    """A name that is not marked as UTF-8 is in the encoding of the computer that made the archive."""
    if info.flag_bits & _NAME_IS_UTF8:
        return info.orig_filename
    if info.filename != ZipInfo(info.orig_filename).filename:  # an extra field repeats the name in UTF-8
        return info.filename
    raw = info.orig_filename.encode("cp437")
    if raw.isascii():
        return info.orig_filename
    # Where Windows writes texts in cp1252, it writes names in cp437, whose letters are these bytes.
    is_western = codecs.lookup(encoding).name in ("cp1252", "iso8859-1") and re.search(rb"[\x80-\xa5]", raw)
    readings = []
    for each in ["utf-8"] if is_western or b"a/".decode(encoding, "ignore") != "a/" else [encoding, "utf-8"]:
        with suppress(UnicodeError):  # macOS and Linux write UTF-8 without saying so
            readings.append(raw.decode(each))
    return min(readings, key=len, default=info.orig_filename)  # UTF-8 comes out longer in any other encoding


def _with_slashes(name: str) -> str:
    """Some Windows programs part folders by backslashes. Beside slashes, one may be half of an undecoded character."""
    return re.sub(r"(?<![^\x00-\x7f])\\" if "/" in name else r"\\", "/", name) if "\\" in name else name
