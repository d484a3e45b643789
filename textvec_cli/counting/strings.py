"""Strings as spans of one UTF-8 buffer, and a table that gives them ids without making Python objects."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from textvec_cli.counting.keys import KeyTable
from textvec_cli.model.arrays import Array, offsets_of, ranges, with_room
from textvec_cli.text.unicode import utf8

#: Keys are padded with NUL and packed strings end with it, so a NUL in text becomes a byte that UTF-8 never has.
NUL_STAND_IN = b"\xff"
#: Follows every buffer, so that a key can be read at its last byte.
PADDING = b"\0" * 64

_ALL_ONES = np.uint64(2**64 - 1)
_PACKED_AT_A_TIME = 1 << 16


class Spans(NamedTuple):
    buffer: bytes  # ends with PADDING
    starts: Array
    sizes: Array

    @classmethod
    def of_packed(cls, packed: bytes) -> Spans:
        ends = (np.frombuffer(packed, np.uint8) == 0).nonzero()[0]
        sizes = np.diff(ends, prepend=-1) - 1
        return cls(packed + PADDING, ends - sizes, sizes)

    def take(self, which: Array) -> Spans:
        return Spans(self.buffer, self.starts.take(which), self.sizes.take(which))

    def packed(self) -> bytes:
        packed = np.frombuffer(self.buffer, np.uint8).take(ranges(self.starts, self.sizes + 1))
        packed[np.cumsum(self.sizes + 1) - 1] = 0
        return packed.tobytes()

    def key(self, part: int = 0) -> Array:
        """Eight bytes of each string as an integer, padded with NUL: the first eight, or a later `part`."""
        at_every_byte: Array = np.ndarray(len(self.buffer) - 7, "<u8", self.buffer, strides=(1,))
        keys: Array = at_every_byte[8 * part :][self.starts]
        bits = (np.maximum(self.sizes - 8 * part, 0) if part else self.sizes).view(np.uint64) << np.uint64(3)
        keys &= np.invert(np.left_shift(_ALL_ONES, bits, out=bits), out=bits)  # NumPy shifts 64 or more to 0
        return keys


def pack(strings: Sequence[str]) -> bytes:
    """The strings in UTF-8, each followed by NUL."""
    packed = utf8("\0".join(strings)) + b"\0" if strings else b""
    if len(packed) - np.count_nonzero(np.frombuffer(packed, np.uint8)) == len(strings):
        return packed
    return b"".join(utf8(string).replace(b"\0", NUL_STAND_IN) + b"\0" for string in strings)


def unpack(packed: bytes) -> list[str]:
    if NUL_STAND_IN in packed:
        return [string.replace(NUL_STAND_IN, b"\0").decode() for string in packed.split(b"\0")[:-1]]
    return packed.decode().split("\0")[:-1]


class StringTable:
    """Gives dense ids to strings.

    Up to 8 bytes, a string is its own key. A longer one first gets a number from a table of wider keys or,
    past 48 bytes, from a dict. Its key is that number above a first byte that no string can start with.
    """

    def __init__(self) -> None:
        self._table = KeyTable()
        self._wide_tables = {width: KeyTable(width) for width in (2, 4, 6)}
        self._longest: defaultdict[bytes, int] = defaultdict(count().__next__)

    def __len__(self) -> int:
        return self._table.size

    def intern(self, spans: Spans) -> tuple[Array, Spans]:
        """The id of each string, and the strings that are new, in the order of their ids."""
        known = len(self)
        ids = self._table.intern([self._keys(spans)])
        occurrences = (ids >= known).nonzero()[0]
        examples = np.empty(len(self) - known, np.intp)
        examples[ids.take(occurrences) - known] = occurrences
        return ids, spans.take(examples)

    def _keys(self, spans: Spans) -> Array:
        keys = spans.key()
        longer = (spans.sizes > 8).nonzero()[0]
        for width, table in self._wide_tables.items():
            if not len(longer):
                return keys
            fits = spans.sizes.take(longer) <= 8 * width
            chosen, longer = longer[fits], longer[~fits]
            strings = spans.take(chosen)
            numbers = table.intern([keys.take(chosen), *(strings.key(part) for part in range(1, width))])
            keys[chosen] = numbers.astype(np.uint64) << 8 | 0xF8 + width
        buffer, starts, sizes = spans.take(longer)
        longest = [buffer[start:end] for start, end in zip(starts.tolist(), (starts + sizes).tolist(), strict=True)]
        keys[longer] = np.fromiter(map(self._longest.__getitem__, longest), np.uint64) << 8 | 0xF8
        return keys


class Spellings:
    """Strings by id, packed: about a fifth of the memory of a list."""

    def __init__(self) -> None:
        self._packed = bytearray()
        self._offsets = np.zeros(1, np.int64)
        self._size = 0

    def __contains__(self, text: str) -> bool:
        """Whether some string has this text in it."""
        return text.encode() in self._packed

    def extend(self, strings: Spans) -> None:
        start, self._size = self._size, self._size + len(strings.sizes)
        self._offsets = with_room(self._offsets, self._size + 1)
        self._offsets[start : self._size + 1] = len(self._packed) + offsets_of(strings.sizes + 1)
        self._packed += strings.packed()

    def spell(self, ids: Array) -> list[str]:
        strings = []
        for first in range(0, len(ids), _PACKED_AT_A_TIME):
            some = ids[first : first + _PACKED_AT_A_TIME]
            starts = self._offsets.take(some)
            positions = ranges(starts, self._offsets.take(some + 1) - starts)
            strings += unpack(np.frombuffer(self._packed, np.uint8).take(positions).tobytes())
        return strings
