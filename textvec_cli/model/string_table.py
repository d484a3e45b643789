"""Dense ids for strings, a whole array of them at a time."""

from collections.abc import Callable, Iterator

import numpy as np

from textvec_cli.model.arrays import Array, one_of_each, with_room
from textvec_cli.model.keys import ABSENT, KeyTable
from textvec_cli.model.strings import MOST_CELLS, Spans

_WIDTHS = (2, 4, 8, MOST_CELLS)
_CELL_MULTIPLIERS = np.uint64(0xD6E8FEB86659FD93) ** np.arange(1, MOST_CELLS + 1, dtype=np.uint64)
# The first byte of a hashed or numbered key is this or a little more. No UTF-8 string starts with a byte from 0x80 to
# 0xBF, so such a key cannot equal that of a short string.
_NOT_TEXT = 0x80
_SPELLED_AT_A_TIME = 1 << 16


class StringTable:
    """Numbers distinct strings 0, 1, 2 and so on, by giving each an integer key for a `KeyTable`.

    A string of up to 8 bytes (one cell) is its own key. A string of up to 128 bytes has a hash for its key, and is
    compared in full with the first string that had that hash. If they differ, or if the string is longer still, its key
    is a serial number from a dict.
    """

    def __init__(self, expected: int = 0) -> None:
        self._table = KeyTable(expected=expected)
        self._numbers: dict[bytes, int] = {}
        # The hashed strings, by width; how many rows of each are in use; and, by id, which row is whose.
        self._stored = {width: np.zeros((0, width), np.uint64) for width in _WIDTHS}
        self._rows_used = dict.fromkeys(_WIDTHS, 0)
        self._row_of = np.zeros(expected, np.int32)

    def __len__(self) -> int:
        return self._table.size

    def intern(self, strings: Spans) -> Array:
        """The id of each string. New strings get the next ids, in no particular order."""
        return self._ids(strings, self._table.intern)

    def find(self, strings: Spans) -> Array:
        """The id of each string, or ABSENT."""
        return self._ids(strings, self._table.find)

    def _ids(self, strings: Spans, look_up: Callable[[list[Array]], Array]) -> Array:
        known, keys, hashed = len(self), strings.cells(1).reshape(-1), []
        for width, places in _longer_than_a_cell(strings.sizes):
            if width:
                hashed.append((places, cells := strings.take(places).cells(width)))
                keys[places] = _hashed_keys(cells)
            else:
                keys[places] = self._numbered_keys(strings.take(places))
        ids = look_up([keys])
        for places, cells in hashed:
            found = ids.take(places)
            if len(self) > known:
                self._store_first_of_each_new(found, cells, known)
            elif found.min(initial=0) == ABSENT:
                places, cells, found = (each[found != ABSENT] for each in (places, cells, found))
            differs = self._stored[cells.shape[1]].take(self._row_of.take(found), axis=0) != cells
            if differs.any():
                collided = places[differs.any(axis=1)]
                ids[collided] = look_up([self._numbered_keys(strings.take(collided))])
        return ids

    def packed(self, ids: Array) -> Iterator[bytes]:
        """The strings with these ids, as `pack` gives them, a stretch at a time."""
        by_number = list(self._numbers)
        for start in range(0, len(ids), _SPELLED_AT_A_TIME):
            some = ids[start : start + _SPELLED_AT_A_TIME]
            keys = self._table.keys[0].take(some)
            first_bytes = keys & 0xFF
            # Each string's cells, padded with NUL, are laid in one buffer: first the keys, then the longer strings.
            parts, starts, sizes = [keys.astype("<u8").tobytes()], np.arange(len(keys)) * 8, _sizes(keys[:, None])
            for width, stored in self._stored.items():
                hashed = (first_bytes == _NOT_TEXT + width).nonzero()[0]
                cells = stored.take(self._row_of.take(some.take(hashed)), axis=0)
                starts[hashed], sizes[hashed] = sum(map(len, parts)) + np.arange(len(hashed)) * 8 * width, _sizes(cells)
                parts.append(cells.astype("<u8").tobytes())
            is_numbered = first_bytes == _NOT_TEXT
            numbered = Spans.of_packed(b"".join(by_number[key >> 8] + b"\0" for key in keys[is_numbered].tolist()))
            starts[is_numbered], sizes[is_numbered] = sum(map(len, parts)) + numbered.starts, numbered.sizes
            yield Spans(b"".join([*parts, numbered.buffer]), starts, sizes).packed()

    def _store_first_of_each_new(self, ids: Array, cells: Array, known: int) -> None:
        """Ids from `known` up are new. One string is kept for each, to tell it from others with the same hash."""
        width, new = cells.shape[1], one_of_each(ids, ids >= known)
        start, end = self._rows_used[width], self._rows_used[width] + len(new)
        self._stored[width], self._rows_used[width] = with_room(self._stored[width], end), end
        self._stored[width][start:end] = cells.take(new, axis=0)
        self._row_of = with_room(self._row_of, len(self))
        self._row_of[ids.take(new)] = np.arange(start, end, dtype=np.int32)

    def _numbered_keys(self, strings: Spans) -> Array:
        buffer, starts, sizes = strings
        each = [bytes(buffer[start:end]) for start, end in zip(starts.tolist(), (starts + sizes).tolist(), strict=True)]
        numbers = [self._numbers.setdefault(string, len(self._numbers)) for string in each]
        return np.array(numbers, np.uint64) << 8 | _NOT_TEXT


def _longer_than_a_cell(sizes: Array) -> Iterator[tuple[int | None, Array]]:
    """Groups the strings of over 8 bytes by the width in cells that they need, and yields (width, indices).

    The width is None for strings that are too long to be hashed.
    """
    longer = (sizes > 8).nonzero()[0]
    for width in _WIDTHS:
        if not len(longer):
            return
        fits = sizes.take(longer) <= 8 * width
        yield width, longer.compress(fits)
        longer = longer.compress(~fits)
    yield None, longer


def _hashed_keys(cells: Array) -> Array:
    width = cells.shape[1]
    hashes = (cells ^ cells >> 32) @ _CELL_MULTIPLIERS[:width]  # the shift lets a cell's top bytes affect more bits
    keys: Array = hashes >> 8 << 8 | _NOT_TEXT + width
    return keys


def _sizes(cells: Array) -> Array:
    return np.strings.str_len(cells.astype("<u8", copy=False).view(f"S{8 * cells.shape[1]}")[:, 0])
