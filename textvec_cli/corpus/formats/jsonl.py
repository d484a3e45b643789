"""JSON Lines, and JSON that has to be read whole: an array, or objects spread over lines."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

import msgspec

from textvec_cli.corpus.decoding import BAD_BYTES_MARK, SAMPLE_LINES, Lines, decoded_chunks, line_blocks
from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.records import BLANK_LINE, RecordBlock, Records, records_of
from textvec_cli.corpus.settings import LARGEST_RECORD, Reading, too_large
from textvec_cli.errors import TextvecError, spelled
lazy from textvec_cli.corpus.formats.json_keys import key_of_the_records, records_under

_NOT_A_RECORD_A_LINE = re.compile(r"\ufeff?\s*(\[|\{[ \t]*[\r\n])")
_ARRAY = re.compile(r"\ufeff?\s*\[")
_SPACE = re.compile(r"\s*")
_BAD_BYTES = BAD_BYTES_MARK.encode()
_DECODER = msgspec.json.Decoder()
_NOT_STRICT_JSON = (msgspec.DecodeError, ValueError, RecursionError)


def has_a_record_a_line(source: Source, encoding: str) -> bool:
    return not _NOT_A_RECORD_A_LINE.match(_start(source, encoding))


def _start(source: Source, encoding: str) -> str:
    return source.head()[:4096].decode(encoding, "ignore")


def read_json(source: Source, reading: Reading, is_jsonl: bool) -> Iterator[RecordBlock]:
    """`is_jsonl` says that the name or an option promises a record a line. Either form is read all the same."""
    has_lines = has_a_record_a_line(source, reading.encoding)
    blocks: Iterator[RecordBlock] = (
        map(JsonLines, line_blocks(source, reading)) if has_lines else _read_whole(source, reading)
    )
    if reading.records is not None:
        return records_under(reading.records, (block.parse() for block in blocks), str(source), reading)
    is_an_array = _ARRAY.match(_start(source, reading.encoding))
    may_be_a_wrapper = not (is_an_array or reading.is_in_a_folder or (is_jsonl and has_lines))
    return _unwrapped(blocks, str(source), reading) if may_be_a_wrapper else blocks


def _unwrapped(blocks: Iterator[RecordBlock], place: str, reading: Reading) -> Iterator[RecordBlock]:
    """If the blocks are one object that only wraps a list of records, yields those records in their place."""
    start = list(islice(blocks, 2))
    lone = start[0].parse(sample=True) if len(start) == 1 else None
    if lone and len(lone.objects) == 1 and not lone.broken and (key := key_of_the_records(lone, place, reading)):
        yield from (replace(each, origin=f"key {key}") for each in records_under(key, [lone], place, reading))
    else:
        yield from chain(start, blocks)


@dataclass
class JsonLines:
    lines: Lines

    @property
    def size(self) -> int:
        return self.lines.size

    def parse(self, sample: bool = False) -> Records:
        if not sample:
            # Nearly every block is strict JSON with no blank line, and the decoder checks its UTF-8 too.
            with suppress(*_NOT_STRICT_JSON):
                lines = list(io.BytesIO(self.lines.raw()))
                return records_of(list(map(_DECODER.decode, lines)), self.lines.first_line, self.size, lines)
        lines = self.lines.split(SAMPLE_LINES if sample else None)
        return records_of(list(map(_parse_line, lines)), self.lines.first_line, self.size, lines)


@dataclass
class JsonValues:
    """Some of an array's values, which a worker parses."""

    values: bytes  # parted by NUL, which strict JSON never holds
    first_number: int

    @property
    def size(self) -> int:
        return len(self.values)

    def parse(self, sample: bool = False) -> Records:
        values = self.values.split(b"\0")
        return records_of(list(map(_parse_line, values)), self.first_number, self.size, values)


def _parse_line(line: bytes) -> Any:
    """The line's value, or the error in it."""
    if _BAD_BYTES in line:
        return UnicodeError()
    try:
        return _DECODER.decode(line)
    except _NOT_STRICT_JSON:
        text = line.decode().lstrip("\ufeff").strip()  # files joined by `cat` keep their byte-order marks
    try:
        return json.loads(text, strict=False) if text else BLANK_LINE  # it takes NaN and lone surrogates
    except json.JSONDecodeError as error:
        as_text = f"; for plain text, use {spelled(lines=True)} or {spelled(input_format='text')}"
        hint = "" if text.startswith("{") else as_text
        return ValueError(f"{error.msg}: column {error.colno}{hint}")
    except (ValueError, RecursionError) as error:
        return error


def _read_whole(source: Source, reading: Reading) -> Iterator[RecordBlock]:
    chunks, size = [], 0
    for chunk in decoded_chunks(source, reading):
        chunks.append(chunk)
        size += len(chunk)
        if max(size, source.size or 0) > LARGEST_RECORD:
            raise too_large(str(source), "the JSON array", "Write it as JSON Lines, as `jq -c '.[]'` does.")
    text = "".join(chunks)
    del chunks
    try:
        values, is_strict = msgspec.json.decode(text, type=list[msgspec.Raw]), True
    except _NOT_STRICT_JSON:
        values, is_strict = _lenient_values(text, source), False
    del text
    step = max(len(values) * reading.shard_bytes // size, 1)
    for first in range(0, len(values), step):
        some = values[first : first + step]
        if is_strict:
            yield JsonValues(b"\0".join(some), first + 1)
        else:
            yield records_of(some, first + 1, size * len(some) // len(values))


def _lenient_values(text: str, source: Source) -> list[Any]:
    try:
        tops = list(_top_level_values(text))
    except (ValueError, RecursionError) as error:
        line = f":{error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise TextvecError(f"{source}{line}: it is not JSON ({error}). Mend the file.") from error
    # One array holds the records, and so do arrays of objects joined by `cat`. Other arrays are rows without names.
    return [
        value
        for top in tops
        for value in (top if isinstance(top, list) and (len(tops) == 1 or set(map(type, top)) <= {dict}) else [top])
    ]


def _top_level_values(text: str) -> Iterable[Any]:
    decoder, position = json.JSONDecoder(strict=False), 0
    while (position := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        value, position = decoder.raw_decode(text, position)
        yield value
