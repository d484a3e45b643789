"""Decoding bytes to text, with errors that say where it failed. The encoding is never guessed."""

import codecs
from collections.abc import Iterator
from itertools import chain

from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.reading import Reading
from textvec_cli.errors import TextvecError, named, spelled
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
    """Returns the number of valid non-ASCII UTF-8 characters, and the number of invalid bytes."""
    text = data.decode(errors="ignore")
    return len(text) - len(text.encode("ascii", "ignore")), len(data) - len(text.encode())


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
    except UnicodeError as error:
        cause, remedy = f"it is not {reading.encoding} ({error})", f"Name the file's encoding with {named('encoding')}."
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
        b"PK\x03\x04": "It starts as a zip archive does: save it as a file with the suffix .zip.",
    }
    return next((remedy for start, remedy in remedies.items() if data.startswith(start)), None)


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
