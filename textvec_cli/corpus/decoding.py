"""From bytes to text and to blocks of whole lines, with errors that say where. The encoding is never guessed."""

import codecs
import io
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, repeat

import numpy as np

from textvec_cli.corpus.files.sources import Source, cannot_read
from textvec_cli.corpus.files.versions import Version
from textvec_cli.corpus.settings import LARGEST_RECORD, Reading, too_large
from textvec_cli.errors import TextvecError, spelled
from textvec_cli.text.unicode import utf8

_CARRIAGE_RETURN = ord("\r")
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

#: A way of handling errors for Python's decoders. It leaves the mark in place of the bad bytes.
MARK_BAD_BYTES = "textvec-mark"
BAD_BYTES_MARK = "\ufdd0\ufdef"  # Unicode sets these two aside for a program's own use
UNDECODABLE = "it holds bytes that are not text in its encoding"

codecs.register_error(MARK_BAD_BYTES, lambda error: (BAD_BYTES_MARK, getattr(error, "end", 0)))


class Undecodable(TextvecError):
    """Bytes that are not valid in the encoding. A remedy is added later, as it depends on the whole corpus."""


def utf8_evidence(data: bytes) -> tuple[int, int]:
    """Returns the number of non-ASCII characters in the lines that are valid UTF-8, and the number of invalid bytes.

    Whole lines are judged, since many pairs of bytes in GBK or Shift-JIS happen to be valid UTF-8.
    """
    lines = data.decode(errors="surrogateescape").split("\n")
    text = "".join(line for line in lines if not re.search("[\udc80-\udcff]", line))
    return len(text) - len(text.encode("ascii", "ignore")), len(data) - len(data.decode(errors="ignore").encode())


def decode(
    data: bytes, place: str, reading: Reading, offset: int = 0, decoder: codecs.IncrementalDecoder | None = None
) -> str:
    """Decodes bytes that lie at `offset` in a file. With a `decoder`, empty `data` marks the end."""
    try:
        text = decoder.decode(data, not data) if decoder else data.decode(reading.encoding, reading.decode_error)
    except UnicodeDecodeError as error:
        at = offset + len(data) - len(error.object) + error.start
        cause = f"byte 0x{error.object[error.start]:02x} at offset {at} is not {reading.encoding}"
        remedy = ""
    else:
        if reading.decode_error == MARK_BAD_BYTES:
            text = text.replace("\0", BAD_BYTES_MARK)
        has_nul = 0 in data and "\0" in text
        if not has_nul or (reading.decode_error != "strict" and not data.startswith(_UTF16_MARKS)):
            return text if offset else text.removeprefix("\ufeff")
        cause = f"there is a NUL byte at offset {offset + max(data.find(0), 0)}, so it is binary or UTF-16"
        remedy = (
            f"If it is UTF-16, use {spelled(encoding='utf-16-le')}. "
            f"To read it as it is, use {spelled(decode_error='ignore')}."
        )
    if not offset:
        remedy = _remedy_by_first_bytes(data) or remedy
    raise TextvecError(f"{place}: {cause}. {remedy}") if remedy else Undecodable(f"{place}: {cause}.")


def _remedy_by_first_bytes(data: bytes) -> str | None:
    remedies = {
        codecs.BOM_UTF32_LE: f"It starts as UTF-32 does: use {spelled(encoding='utf-32')}.",
        **dict.fromkeys(_UTF16_MARKS, f"It starts as UTF-16 does: use {spelled(encoding='utf-16')}."),
        b"\x1f\x8b": "It starts as gzip data does: give it the suffix .gz, or pipe it through zcat.",
        b"PK\x03\x04": _remedy_for_a_zip(data),
        b"\xd0\xcf\x11\xe0": f"If it is an old workbook, use {spelled(input_format='excel')}. If not, save it as text.",
        b"%PDF-": "It is a PDF: save its text as plain text.",
        b"PAR1": f"It starts as Parquet does: use {spelled(input_format='parquet')}.",
        **dict.fromkeys([b"ARROW1", b"\xff" * 4], f"It starts as Arrow does: use {spelled(input_format='arrow')}."),
    }
    return next((remedy for start, remedy in remedies.items() if data.startswith(start)), None)


def _remedy_for_a_zip(data: bytes) -> str:
    if b"xl/workbook" in data or b"xl/worksheets/" in data or b"opendocument.spreadsheet" in data:
        return f"It is a workbook: use {spelled(input_format='excel')}."
    if b"[Content_Types].xml" in data or b"word/document.xml" in data or b"mimetypeapplication/" in data:
        return "It is an office document: save it as plain text."
    return "It starts as a zip archive does: save it as a file with the suffix .zip."


def as_utf8(data: bytes, place: str, reading: Reading, offset: int = 0) -> bytes:
    """Checks the bytes as `decode` does, and returns them in UTF-8, without a byte-order mark at the file's start."""
    if reading.is_utf8 and data.isascii() and 0 not in data:
        return data
    text = decode(data, place, reading, offset)
    if reading.is_utf8 and reading.decode_error == "strict":
        return data if offset else data.removeprefix(codecs.BOM_UTF8)
    return utf8(text)


def decoded_chunks(source: Source, reading: Reading) -> Iterator[str]:
    decoder, offset = codecs.getincrementaldecoder(reading.encoding)(reading.decode_error), 0
    for chunk in chain(source.chunks(), [b""]):
        yield decode(chunk, str(source), reading, offset, decoder)
        offset += len(chunk)


def with_unix_newlines(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n") if _CARRIAGE_RETURN in text else text


SAMPLE_LINES = 200
_MANY_BLOCKS = 64
MOST_LINES = 1 << 16  # for each block, since memory use grows with documents as well as with bytes


@dataclass
class Lines:
    """A block of whole lines. For a plain file it holds only a byte range, which the worker reads for itself."""

    place: str
    reading: Reading
    first_line: int
    offset: int
    size: int
    newline: bytes
    data: bytes | None
    path: str
    version: Version | None  # of a plain file
    line_endings: int
    is_blank: bool
    lone_returns: int = 0  # in a `part`: carriage returns with no line feed after them

    def part(self, raw: bytes, start: int, end: int) -> Lines:
        """The lines between two places of the block's `raw` bytes."""
        data = np.frombuffer(raw, np.uint8)[start:end]
        returns = (data == ord("\r")).nonzero()[0] if raw.find(b"\r", start, end) >= 0 else np.zeros(0, np.int64)
        return replace(
            self,
            offset=self.offset + start,
            size=end - start,
            data=self.data and raw[start:end],
            line_endings=_count(raw[start:end], self.newline)
            if start
            else self.line_endings - _count(raw[end:], self.newline),
            lone_returns=int(np.count_nonzero(data.take(returns + 1, mode="clip") != ord("\n"))),
        )

    @staticmethod
    def joined(parts: list[Lines]) -> Lines:
        """Neighbouring parts as one."""
        return replace(
            parts[0],
            size=sum(part.size for part in parts),
            data=parts[0].data and b"".join(part.data or b"" for part in parts),
            line_endings=sum(part.line_endings for part in parts),
            lone_returns=sum(part.lone_returns for part in parts),
        )

    def raw(self) -> bytes:
        """The bytes, which are meant to be UTF-8 but have not been checked."""
        return self._read_range() if self.data is None else self.data

    def utf8(self) -> bytes:
        data = self.raw()
        if self.reading.is_utf8:  # any other encoding was converted when the lines were cut
            data = as_utf8(data, self.place, self.reading, self.offset)
        return data if self.newline == b"\n" else data.replace(self.newline, b"\n")

    def split(self, most: int | None = None) -> list[bytes]:
        """The lines with their endings. Unlike `str.splitlines`, this does not cut at U+2028 or U+0085."""
        stream = io.BytesIO(self.utf8())
        return list(islice(stream, most))

    def _read_range(self) -> bytes:
        try:
            with open(self.path, "rb") as file:
                file.seek(self.offset)
                data = file.read(self.size)
            if self.version:
                self.version.require_current(self.path, self.place)
        except OSError as error:
            raise cannot_read(self.place, error) from error
        return data


def line_blocks(source: Source, reading: Reading) -> Iterator[Lines]:
    chunks = source.chunks() if reading.is_utf8 else map(utf8, decoded_chunks(source, reading))
    is_plain = reading.is_utf8 and source.size is not None
    version = source.version if is_plain else None
    # Larger blocks have less overhead, and in a large file they still keep the workers evenly busy.
    block_bytes = reading.shard_bytes * (2 if (source.size or 0) > _MANY_BLOCKS * reading.shard_bytes else 1)
    pending: list[bytes] = []
    size = lines = offset = 0
    first_line, newline = 1, b""

    def block() -> Lines:
        data, path = None if is_plain else b"".join(pending), os.path.abspath(source.path)
        is_blank = all(map(bytes.isspace, filter(None, pending)))
        return Lines(
            str(source), reading, first_line, offset, size, newline or b"\n", data, path, version, lines, is_blank
        )

    for chunk in chunks:
        newline = newline or (b"\n" if b"\n" in chunk else b"\r" if b"\r" in chunk[:-1] else b"")
        endings = _count(chunk, newline)
        is_due = size + len(chunk) >= block_bytes or lines + endings >= MOST_LINES
        cut = chunk.rfind(newline) + 1 if is_due and newline else 0
        pending.append(chunk[:cut] if cut else chunk)
        size += len(pending[-1])
        lines += endings
        if size > LARGEST_RECORD:
            raise too_large(
                f"{source}:{first_line + lines}",
                "a line",
                f"If the file is one document, use {spelled(input_format='text')}.",
            )
        if cut:
            yield block()
            first_line, offset, pending = first_line + lines, offset + size, [chunk[cut:]]
            size, lines = len(pending[0]), 0
    if size:
        yield block()


def marking_the_last(blocks: Iterable[Lines]) -> Iterator[tuple[Lines, bool]]:
    """Yields (block, is_last) for each block, leaving out any blank blocks at the end."""
    held: list[Lines] = []
    for block in blocks:
        if not block.is_blank:
            yield from zip(held, repeat(False))
            held = []
        elif held and block.offset - held[0].offset > LARGEST_RECORD:
            raise too_large(block.place, "a run of blank lines", "Take them out.")
        held.append(block)
    yield from zip(held[:1], repeat(True))


def _count(data: bytes, newline: bytes) -> int:
    # Ten times as fast as bytes.count, and this runs in the one process that feeds all the others.
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == newline[0])) if newline else 0
