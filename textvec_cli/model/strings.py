"""Strings as spans of one UTF-8 buffer, so that they need not be Python objects."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from textvec_cli.model.arrays import Array, joined, offsets_of, ranges, row_groups, sizes_of, starts_and_sizes
from textvec_cli.text.unicode import utf8

#: Keys are padded with NUL and packed strings end with it, so a NUL in text becomes a byte that UTF-8 never has.
NUL_STAND_IN = b"\xff"
MOST_CELLS = 16
#: Ends every buffer, so that reading whole cells (of 8 bytes each) never runs past its end.
PADDING = bytes(8 * MOST_CELLS)

_BYTES_IN_CACHE = 1 << 16  # small, since gathering a byte takes an 8-byte index


class Spans(NamedTuple):
    """A list of strings, each given by its start and its size in bytes within one shared buffer."""

    buffer: bytes  # ends with PADDING
    starts: Array
    sizes: Array

    @classmethod
    def of(cls, strings: Sequence[str]) -> Spans:
        return cls.of_packed(pack(strings))

    @classmethod
    def of_packed(cls, packed: bytes, end: bytes = b"\0") -> Spans:
        return cls(packed + PADDING, *starts_and_sizes(np.frombuffer(packed, np.uint8) == ord(end)))

    def take(self, which: Array) -> Spans:
        return Spans(self.buffer, self.starts.take(which), self.sizes.take(which))

    def packed(self) -> bytes:
        """Returns the strings in UTF-8, each followed by NUL, as `pack` does."""
        data, offsets, parts = np.frombuffer(self.buffer, np.uint8), offsets_of(self.sizes + 1), []
        for first, last in row_groups(offsets, _BYTES_IN_CACHE, _BYTES_IN_CACHE):
            starts, sizes = self.starts[first:last], self.sizes[first:last] + 1
            if starts[-1] + sizes[-1] <= len(data) and np.array_equal(
                sizes_of(starts), sizes[:-1]
            ):  # they lie end to end already
                parts.append(data[starts[0] : starts[-1] + sizes[-1]].copy())
            else:
                parts.append(data.take(ranges(starts, sizes), mode="clip"))
        packed = joined(parts, np.uint8)
        packed[offsets[1:] - 1] = 0
        return packed.tobytes()

    def decoded(self) -> list[str]:
        return unpack(self.packed())

    def cells(self, width: int) -> Array:
        """Returns the first `8 * width` bytes of each string as a row of uint64s, called cells.

        They are little-endian and padded with NUL: with a width of 1, "ab" gives [0x6261].
        """
        size = 8 * width
        from_every_byte: Array = np.ndarray(len(self.buffer) - size + 1, f"V{size}", self.buffer, strides=(1,))
        cells: Array = from_every_byte[self.starts].view("<u8").reshape(-1, width)
        cells &= _masks(width).take(self.sizes, axis=0, mode="clip")
        return cells


@cache
def _masks(width: int) -> Array:
    """Returns a table of bit masks, in which row n keeps the first n bytes of `width` cells."""
    return (np.tri(8 * width + 1, 8 * width, -1, np.uint8) * np.uint8(0xFF)).view("<u8")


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


def has_repeats(strings: list[str]) -> bool:
    hashes = np.sort(np.fromiter(map(hash, strings), np.int64, len(strings)))  # far quicker than a large set
    return bool((hashes[1:] == hashes[:-1]).any()) and len(set(strings)) < len(strings)
