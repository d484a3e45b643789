"""Writing documents for `export`: choosing the format, and the two formats that need no columns."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO, Protocol, TypeVar

from textvec_cli.corpus.documents import Documents
from textvec_cli.corpus.originals import Record, key_for, unused_key
from textvec_cli.corpus.settings import Reading
from textvec_cli.errors import TextvecError
from textvec_cli.execution.runner import Runner
from textvec_cli.execution.spool import Ref
from textvec_cli.storage.atomic import is_stream
from textvec_cli.storage.json_values import as_json
from textvec_cli.storage.outgoing import Completing, Outgoing, Written

T = TypeVar("T")
Kept = TypeVar("Kept")

SUFFIXES = (".jsonl", ".csv", ".tsv", ".parquet", ".txt")
_LINE_BREAKS = r"[\r\n\v\f\x1c-\x1e\x85\u2028\u2029]+"


class Shards(Protocol):
    """The documents to write. They can be gone through once, as a `DocumentStream` can."""

    @property
    def runner(self) -> Runner: ...

    def map(self, function: Callable[[Documents], T]) -> Iterator[T]: ...

    def map_keeping(self, function: Callable[[Documents], tuple[T, Kept]]) -> Iterator[tuple[T, Ref[Kept]]]: ...


def output_suffix(path: str, fields: tuple[str, ...]) -> str:
    suffix = os.path.splitext(path)[1].lower() or (".jsonl" if is_stream(path) else "")
    if suffix not in SUFFIXES:
        raise TextvecError(f"-o {path}: the name must end in one of {', '.join(SUFFIXES)}.")
    if fields and suffix == ".txt":
        raise TextvecError(f"-o {path}: a text a line has no room for --field {fields[0]}. Write .jsonl or .csv.")
    return suffix


def write_json_lines(shards: Shards, reading: Reading, fields: tuple[str, ...], file: BinaryIO) -> Written:
    columns: dict[str, Any] = {}
    for lines, keys in shards.map(_JsonLines(Completing(reading, fields, "json"))):
        file.write(lines)
        columns |= keys
    return Written(list(columns))


def write_text_lines(shards: Shards, reading: Reading, file: BinaryIO) -> Written:
    file.writelines(shards.map(_TextLines(reading)))
    return Written([])


def require_no_nul(data: bytes, ids: Iterable[str], texts: Iterable[str], reading: Reading) -> None:
    """textvec takes a file with a NUL for binary, unless it is told to read past bad bytes."""
    if 0 in data and reading.decode_error not in ("ignore", "replace"):
        name = next((name for name, text in zip(ids, texts, strict=True) if "\0" in text), "The header")
        raise TextvecError(
            f"{name} holds a NUL character, and a text file or a table with one could not be read again. "
            "Write .jsonl or .parquet, which can hold it."
        )


@dataclass
class _TextLines:
    reading: Reading

    def __call__(self, documents: Documents) -> bytes:
        lines = [re.sub(_LINE_BREAKS, " ", text.decode()).strip() + "\n" for text in documents.texts]
        require_no_nul(data := "".join(lines).encode(), map(documents.place, range(len(lines))), lines, self.reading)
        return data


@dataclass
class _JsonLines:
    completing: Completing

    def __call__(self, documents: Documents) -> tuple[bytes, dict[str, Any]]:
        """Returns the lines, and the keys in them."""
        keys: Record = {}
        lines = [_line(each, keys) for each in self.completing(documents)]
        return b"\n".join([*lines, b""]), dict.fromkeys(keys)


def _line(outgoing: Outgoing, keys: Record) -> bytes:
    """A record is written as the input had it, if that is possible. Its keys are put into `keys`."""
    original, added = outgoing
    if original is None:
        keys |= added
        return as_json(added)
    record, written = original.record, original.written
    if written and record and not (added and any(key_for(name, record) for name in added)):
        keys |= record
        keys |= added
        if b"\n" in written or b"\r" in written:  # it is an element of an indented array
            written = as_json(original.with_numerals())
        return written[:-1] + b"," + as_json(added)[1:] if added else written
    record = dict(original.with_numerals())
    for name, value in added.items():
        key = key_for(name, record) or name
        if record.get(key) not in (None, ""):
            record[unused_key(key, record | added)] = record[key]
        record[key] = value
    keys |= record
    return as_json(record)
