"""What reading a shard gives."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

import xxhash

from textvec_cli.model.matrix import EMPTY_TEXT
from textvec_cli.text.unicode import compose, utf8

_PLACES_KEPT = 100


@dataclass
class Notes:
    """What happened while reading that the user should hear of."""

    counts: Counter[str] = field(default_factory=Counter)
    broken: list[str] = field(default_factory=list)  # where the first skipped records were, and why
    fields: dict[str, None] = field(default_factory=dict)  # every field name met, in order
    found: set[str] = field(default_factory=set)  # the wanted fields that some record has

    def add(self, other: Notes) -> None:
        self.counts.update(other.counts)
        self.broken = (self.broken + other.broken)[:_PLACES_KEPT]
        self.found |= other.found
        if len(self.fields) < _PLACES_KEPT:
            self.fields |= other.fields


class Shard(Protocol):
    @property
    def size(self) -> int:
        """About how many bytes of text it holds."""

    def read(self) -> Documents: ...


@dataclass
class Documents:
    """Documents in memory, which makes them a shard too. Or one fragment of a very long document."""

    texts: list[str]
    ids: list[str]
    labels: list[str | None]
    size: int = 0
    notes: Notes = field(default_factory=Notes)
    known_hashes: list[int] | None = None
    is_fragment: bool = False
    continues: bool = False  # the document goes on in the next shard, and its hash comes with the last

    def read(self) -> Documents:
        return self

    def hashes(self) -> list[int]:
        return list(map(text_hash, self.texts)) if self.known_hashes is None else self.known_hashes


@dataclass
class Bundle:
    """Several small shards as one."""

    shards: list[Shard]
    size: int

    def read(self) -> Documents:
        merged = Documents([], [], [], self.size)
        for shard in self.shards:
            documents = shard.read()
            merged.texts += documents.texts
            merged.ids += documents.ids
            merged.labels += documents.labels
            merged.notes.add(documents.notes)
        return merged


def bundled(shards: Iterable[Shard], shard_bytes: int) -> Iterator[Shard]:
    """The same documents, with neighbouring small shards joined. A fragment always stays alone."""
    bundle = Bundle([], 0)
    for shard in shards:
        stands_alone = shard.size >= shard_bytes // 2 or (isinstance(shard, Documents) and shard.is_fragment)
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


def text_hash(text: str) -> int:
    """Equal for texts that differ only in line endings, Unicode composition or white space at their ends."""
    text = text.strip()
    return xxhash.xxh3_64_intdigest(hashed_form(text)) if text else EMPTY_TEXT


def hashed_form(text: str) -> bytes:
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    if not text.isascii():
        # One combining mark sends all the text down the slow path of NFC, so take a line at a time.
        text = "\n".join(map(compose, text.split("\n"))) if "\n" in text else compose(text)
    return utf8(text)
