"""What reading a shard gives: its documents, and notes on what happened."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import Enum
from itertools import compress
from typing import Any, Protocol, Self, TypeGuard

import numpy as np

from textvec_cli.corpus.text_hash import text_hashes
from textvec_cli.model.arrays import Array
from textvec_cli.options.reading import OWN_FIELDS
from textvec_cli.text.unicode import folded

_MOST_NAMES = 100


@dataclass
class LeftOut:
    """How many rows and documents were left out on purpose, by the step that did it."""

    title_lines: int = 0
    further_headers: int = 0  # the rows of questions and codes that a survey has under its header
    repeated_headers: int = 0
    empty_rows: int = 0  # of a table, between its records
    flagged: Counter[str] = field(default_factory=Counter)  # by the rule of `check` that flagged them
    outside_where: int = 0
    outside_part: int = 0
    duplicates: int = 0
    short_tails: int = 0

    def __iadd__(self, other: Self) -> Self:
        for each in fields(self):
            setattr(self, each.name, getattr(self, each.name) + getattr(other, each.name))
        return self


@dataclass
class Notes:
    """Each shard has its own notes, and the run adds them up."""

    left_out: LeftOut = field(default_factory=LeftOut)
    rows: int = 0  # that were left to be worked on
    without_text: int = 0  # records, which became empty documents
    broken: int = 0  # records, which were skipped
    first_broken: list[str] = field(default_factory=list)  # where those were, and why
    ids_with_pattern: int = 0
    ids_without_pattern: int = 0
    lost_by_groups: Counter[str] = field(default_factory=Counter)  # by field: the groups whose documents differ in it
    sampled: int = 0  # documents that were searched for markup
    with_markup: int = 0
    fields: dict[str, None] = field(default_factory=dict)  # every field name met, in order
    found: set[str] = field(default_factory=set)  # the wanted fields that some record has
    nested: set[str] = field(default_factory=set)  # id and label fields that held a list or an object
    passed_over: set[tuple[str, str]] = field(default_factory=set)  # a text field `a.b`, with `a` if that was a text
    text_fields: dict[str, None] = field(default_factory=dict)  # those that were read
    like_labels: dict[str, None] = field(default_factory=dict)  # the fields that could be the label, if there is none
    origins: dict[str, None] = field(default_factory=dict)  # the sheets and keys that were chosen for the user
    mending: Counter[str] = field(default_factory=Counter)  # records, by what `export --mend` made of them

    def add(self, other: Notes) -> None:
        self.left_out += other.left_out
        self.rows += other.rows
        self.without_text += other.without_text
        self.broken += other.broken
        self.first_broken = (self.first_broken + other.first_broken)[:_MOST_NAMES]
        self.ids_with_pattern += other.ids_with_pattern
        self.ids_without_pattern += other.ids_without_pattern
        self.lost_by_groups += other.lost_by_groups
        self.sampled += other.sampled
        self.with_markup += other.with_markup
        self.found |= other.found
        self.nested |= other.nested
        self.passed_over |= other.passed_over
        self.text_fields |= other.text_fields
        self.like_labels |= other.like_labels
        self.origins |= other.origins
        self.mending += other.mending
        if len(self.fields) < _MOST_NAMES:
            self.fields |= other.fields


class Column(Enum):
    """What may be known of each document beside its fields, which go by their names."""

    FILE = "file"
    NUMBER = "number"  # its line, or its place where the format has no lines
    RECORD = "record"  # the `Original` that it came from
    PARTS = "parts"  # its fields and turns, if it has several
    DOCUMENT = "document"  # of a chunk: the id of the document that it was cut from
    MARGINS = "margins"  # of a fragment: how many bytes at its start and at its end are copies of its neighbours'
    CHUNKS_BEFORE = "chunks before"  # of a later part of a long document


class Shard(Protocol):
    @property
    def size(self) -> int:
        """About how many bytes of text it holds."""

    def read(self) -> Documents: ...


@dataclass
class Documents:
    """Documents in memory, which makes them a shard too. Or one fragment of a very long document."""

    texts: list[bytes]  # valid UTF-8, which is what the engine cuts
    ids: list[str]
    labels: list[str | None]
    size: int = 0
    notes: Notes = field(default_factory=Notes)
    shard_number: int = 0
    known_hashes: list[int] | None = None
    is_fragment: bool = False
    continues: bool = False  # the document goes on in the next shard, and its hash comes with the last
    columns: dict[Hashable, list[Any]] = field(default_factory=dict)  # each has a value for every document
    broken: list[tuple[str, int, str]] = field(default_factory=list)  # file, line and cause, if places are wanted
    #: If a row has several texts: the rows' offsets among the texts, and which texts start a document.
    grouped: tuple[Array, Array] | None = None

    def read(self) -> Documents:
        return self

    def kept(self, is_kept: list[bool]) -> Documents:
        return self if all(is_kept) else self.take(list(compress(range(len(is_kept)), is_kept)))

    def take(self, rows: Sequence[int]) -> Documents:
        def some(values: list[Any]) -> list[Any]:
            return list(map(values.__getitem__, rows))

        return replace(
            self,
            texts=some(self.texts),
            ids=some(self.ids),
            labels=some(self.labels),
            known_hashes=self.known_hashes and some(self.known_hashes),
            is_fragment=self.is_fragment and bool(rows),
            continues=self.continues and bool(rows),
            columns={name: some(values) for name, values in self.columns.items()},
        )

    def values_of(self, name: str) -> list[str | None]:
        """Each document's value of a field. `id` and `label` always mean its own."""
        if (name := folded(name)) in OWN_FIELDS:
            return list(self.ids) if name == "id" else self.labels
        return self.columns.get(name) or [None] * len(self.ids)

    def add_field(self, name: str, values: list[str | None]) -> None:
        """Where a value is missing, the one that the document had stays."""
        if (had := self.columns.get(name := folded(name))) and None in values:
            values = [old if new is None else new for old, new in zip(had, values, strict=True)]
        self.columns[name] = values
        self.notes.found.add(name)

    def place(self, row: int) -> str:
        """Where a document is, for a message."""
        files, numbers = self.columns.get(Column.FILE), self.columns.get(Column.NUMBER)
        return f"{files[row]}:{numbers[row]}" if files and numbers and files[row] else self.ids[row]

    def hashes(self) -> Array:
        return text_hashes(self.texts) if self.known_hashes is None else np.array(self.known_hashes, np.uint64)


@dataclass
class Bundle:
    """Several small shards as one."""

    shards: list[Shard]
    size: int

    def read(self) -> Documents:
        merged = Documents([], [], [], self.size)
        for shard in self.shards:
            documents = shard.read()
            for name in documents.columns.keys() | merged.columns.keys():
                values = documents.columns.get(name) or [None] * len(documents.texts)
                if name not in merged.columns:
                    merged.columns[name] = [None] * len(merged.texts)
                merged.columns[name] += values
            merged.broken += documents.broken
            merged.texts += documents.texts
            merged.ids += documents.ids
            merged.labels += documents.labels
            merged.notes.add(documents.notes)
        return merged


def bundled(shards: Iterable[Shard], shard_bytes: int) -> Iterator[Shard]:
    """The same documents, with neighbouring small shards joined. A fragment always stays alone."""
    bundle = Bundle([], 0)
    for shard in shards:
        stands_alone = shard.size >= shard_bytes // 2 or is_fragment(shard)
        if bundle.shards and (stands_alone or bundle.size >= shard_bytes):
            yield bundle
            bundle = Bundle([], 0)
        if stands_alone:
            yield shard
        else:
            bundle.shards.append(shard)
            bundle.size += shard.size
    if bundle.shards:
        yield bundle


def with_margins(shards: Iterable[Shard], size: int) -> Iterator[Shard]:
    """The same shards. Each fragment also gets about `size` bytes of the text on either side of it."""
    held: Documents | None = None  # a fragment waits for the start of the next
    before = b""
    for shard in shards:
        if held is not None:
            [text], after = held.texts, _whole_characters(shard.read().texts[0][:size])
            yield _between(before, held, after)
            held, before = None, _whole_characters((before + text[-size:])[-size:])
        if not is_fragment(shard):
            yield shard
        elif shard.continues:
            held = shard
        else:
            yield _between(before, shard, b"")
            before = b""


def _whole_characters(text: bytes) -> bytes:
    return text.decode(errors="ignore").encode()


def _between(before: bytes, fragment: Documents, after: bytes) -> Documents:
    columns = fragment.columns | {Column.MARGINS: [(len(before), len(after))]}
    return replace(fragment, texts=[b"".join([before, *fragment.texts, after])], columns=columns)


def is_fragment(shard: Shard) -> TypeGuard[Documents]:
    return isinstance(shard, Documents) and shard.is_fragment
