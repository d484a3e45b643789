"""What reading a shard gives."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

import xxhash

from textvec_cli.model.matrix import EMPTY_TEXT
from textvec_cli.text.unicode import compose

_PLACES_KEPT = 100
_CARRIAGE_RETURN, _NEWLINE = b"\r\n"
# In UTF-8: accents, Arabic marks, Indic vowel signs, Hangul jamo and the voicing marks of kana.
_FIRST_BYTES_OF_COMBINING = b"\xcc\xcd\xd9\xe0\xe1\xe3"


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
    for first_byte in filter(together.__contains__, _FIRST_BYTES_OF_COMBINING):
        texts = [_composed(text, first_byte) if first_byte in text else text for text in texts]
    return texts


def _composed(text: bytes, first_byte: int) -> bytes:
    if _NEWLINE not in text:
        return compose(text.decode()).encode()
    return b"\n".join([_composed(line, first_byte) if first_byte in line else line for line in text.split(b"\n")])


def with_unix_newlines(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n") if _CARRIAGE_RETURN in text else text
