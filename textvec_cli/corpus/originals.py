"""The records that documents were read from, kept whole so that `export` can write them back."""

import json
from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

from textvec_cli.corpus.documents import Column, Documents
from textvec_cli.corpus.records import Records, as_texts_joining_lists, cells_as_texts, column, joined_texts
from textvec_cli.text.unicode import folded

Record = dict[str, Any]


class Numeral(float):
    """A JSON number that remembers how it was written, since a float cannot hold `1.10` or `1e400`."""

    written: str

    def __new__(cls, written: str) -> Self:
        number = super().__new__(cls, written)
        number.written = str(written)
        return number


@dataclass
class Originals:
    """The records of one block of a file."""

    source: Records  # without its columns
    text_fields: tuple[str, ...]
    labels: Sequence[str | None]  # those that the records hold themselves
    has_other_ids: bool  # since the name of their corpus stands in front
    folder_fields: dict[str, str | None]
    changed: defaultdict[int, set[str]] = field(default_factory=lambda: defaultdict(set))  # the keys, by row

    @cached_property
    def header(self) -> dict[str, str]:
        """For a table: a key for each column, with its name. A blank or repeated name gets a key as in pandas."""
        names: dict[str, str] = {}
        for place, name in enumerate(self.source.header):
            key, copies = name or f"Unnamed: {place}", 0
            while key in names or (key != name and key in self.source.header):
                key = f"{name}.{(copies := copies + 1)}"
            names[key] = name
        return names

    @cached_property
    def records(self) -> list[Record]:
        if self.source.arrow:
            return list(self.source.arrow.records())
        keys = list(self.header)
        padding = [""] * len(keys)
        return [dict(zip(keys, [*row, *padding], strict=False)) for row in self.source.rows] or [*self.source.objects]


class Original(NamedTuple):
    """One document's record."""

    block: Originals
    row: int

    @property
    def record(self) -> Record:
        return self.block.records[self.row]

    @property
    def written(self) -> bytes | None:
        """The record's JSON as the file has it, unless the record has been changed."""
        lines = self.block.source.written
        line = lines[self.row].strip() if lines and self.row not in self.block.changed else b""
        line = line.removeprefix(b"\xef\xbb\xbf")
        return line if line.startswith(b"{") and line.endswith(b"}") else None

    def with_numerals(self) -> Record:
        """The record, with each fraction as it was written."""
        if (line := self.written) is None:
            return self.record
        return dict(json.loads(line, parse_float=Numeral, parse_constant=Numeral, strict=False))

    def edit(self, change: Callable[[Record], Record]) -> None:
        """Replaces the record by what `change` makes of it. `change` must leave its argument as it is."""
        new = change(old := self.with_numerals())
        self.block.records[self.row] = new
        self.block.changed[self.row] |= {key for key in new if key not in old or [new[key]] != [old[key]]}  # NaN too

    def text_in(self, name: str) -> Any:
        """What `--text-field name` reads: bytes, None or `NESTED`."""
        found = column({key: [value] for key, value in self.record.items()}, name) or [None]
        return (cells_as_texts if self.block.header and found[0] is not None else as_texts_joining_lists)(found)[0]

    def text(self) -> bytes:
        text = joined_texts([self.text_in(name) for name in self.block.text_fields])
        return text if isinstance(text, bytes) else b""


def originals_of(documents: Documents) -> Sequence[Original | None]:
    """A text file, a line, a chunk and a group have None."""
    return documents.columns.get(Column.RECORD) or [None] * len(documents.ids)


def key_for(name: str, keys: Sequence[str] | Record) -> str | None:
    """The key that a field's name matches, whatever its case."""
    if name in keys:
        return name
    wanted = folded(name)
    return next((key for key in keys if folded(key) == wanted), None)


def unused_key(key: str, taken: Container[str]) -> str:
    """Where a value goes if another takes its place: to `original_label`, or else to `original_original_label`."""
    key = f"original_{key}"
    return unused_key(key, taken) if key in taken else key


def with_field_changed(holder: Any, name: str, change: Callable[[Any], Any]) -> Any:
    """Returns a copy in which a field has been changed. `a.b` leads through objects and lists, as in reading."""
    if isinstance(holder, list):
        return [with_field_changed(item, name, change) for item in holder]
    if not isinstance(holder, dict):
        return holder
    if keys := [key for key in holder if folded(key) == folded(name)]:
        return holder | {key: change(holder[key]) for key in keys}
    outer, dot, inner = name.partition(".")
    return with_field_changed(holder, outer, lambda value: with_field_changed(value, inner, change)) if dot else holder
