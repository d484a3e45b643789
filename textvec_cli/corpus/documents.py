"""What reading a shard gives."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

import xxhash

from textvec_cli.model.matrix import EMPTY_TEXT
from textvec_cli.text.unicode import compose

_PLACES_KEPT = 100
_CARRIAGE_RETURN = ord("\r")
# What decomposed letters have, in UTF-8: accents, Arabic hamza, Indic text, Hangul jamo and the voicing marks of kana.
_COMBINING = (b"\xcc", b"\xcd", b"\xd9[\x93-\x95]", b"\xe0[\xa4-\xb7]", b"\xe1[\x84-\x87]", b"\xe3\x82[\x99\x9a]")


@dataclass
class Notes:
    """What happened while reading that the user should hear of."""

    counts: Counter[str] = field(default_factory=Counter)
    broken: list[str] = field(default_factory=list)  # where the first skipped records were, and why
    fields: dict[str, None] = field(default_factory=dict)  # every field name met, in order
    found: set[str] = field(default_factory=set)  # the wanted fields that some record has
    nested: set[str] = field(default_factory=set)  # id and label fields that held a list or an object

    def add(self, other: Notes) -> None:
        self.counts.update(other.counts)
        self.broken = (self.broken + other.broken)[:_PLACES_KEPT]
        self.found |= other.found
        self.nested |= other.nested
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

    texts: list[bytes]  # valid UTF-8, which is what the engine cuts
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
        return text_hashes(self.texts) if self.known_hashes is None else self.known_hashes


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


def text_hashes(texts: list[bytes]) -> list[int]:
    """Equal for texts that differ only in line endings, decomposed letters or white space at their ends."""
    forms = hashed_forms(list(map(bytes.strip, texts)))
    return [xxhash.xxh3_64_intdigest(form) if form else EMPTY_TEXT for form in forms]


def hashed_forms(texts: list[bytes]) -> list[bytes]:
    # NFC is slow and looking for a byte is quick, so only the lines that may need it are composed.
    together = b"".join(texts)
    if _CARRIAGE_RETURN in together:
        texts = list(map(with_unix_newlines, texts))
    for pattern in _COMBINING:
        if pattern[0] in together and (combining := re.compile(pattern)).search(together):
            texts = [_composed(text, combining) if pattern[0] in text else text for text in texts]
    return texts


def _composed(text: bytes, combining: re.Pattern[bytes]) -> bytes:
    first_byte, lines = combining.pattern[0], text.split(b"\n")
    return b"\n".join(
        [compose(line.decode()).encode() if first_byte in line and combining.search(line) else line for line in lines]
    )


def with_unix_newlines(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n") if _CARRIAGE_RETURN in text else text
