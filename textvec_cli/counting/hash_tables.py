"""Hash tables that give dense ids to integer keys and to strings, a whole array of them at a time."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from textvec_cli.model.arrays import Array, one_of_each, with_room
from textvec_cli.model.strings import MOST_CELLS, Spans

ABSENT = -1

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio
_KEYS_IN_CACHE = 1 << 14
_ADDED_AT_A_TIME = 1 << 15  # the table has to make room as if all of them were new
# A smaller table is kept at most a quarter full, to spare rounds of probing; a larger one two thirds, to spare memory.
_MANY_KEYS = 1 << 17


def mixed(keys: Sequence[Array]) -> Array:
    """Returns a 64-bit hash of each key. Use its high bits, which are the best mixed."""
    hashes: Array = keys[0] * _MULTIPLIER
    for part in keys[1:]:
        hashes ^= hashes >> np.uint64(29)
        hashes += part
        hashes *= _MULTIPLIER
    return hashes


class KeyTable:
    """An open-addressing hash table that numbers distinct keys 0, 1, 2 and so on.

    A key is `width` uint64s, and keys are passed as one array for each of those parts: with a width of 2, the arrays
    [1, 2] and [8, 9] hold the keys (1, 8) and (2, 9). Keys are compared in full, so two never share an id.
    """

    def __init__(self, width: int = 1, expected: int = 0) -> None:
        """If `expected`, the number of keys, is known in advance, the table need not grow step by step."""
        self.size = 0
        self._keys = [np.zeros(expected + 1, np.uint64) for _ in range(width)]  # by id
        self._slots = np.full(1 << max(expected * 3 // 2, 1000).bit_length(), ABSENT, np.int32)  # the id in each slot

    @property
    def keys(self) -> list[Array]:
        return [part[: self.size] for part in self._keys]

    def find(self, keys: Sequence[Array]) -> Array:
        """The id of each key, or ABSENT."""
        ids, pending = self._try_first_slots(keys)
        ids[pending] = self._probe([part.take(pending) for part in keys], add=False)
        return ids

    def intern(self, keys: Sequence[Array]) -> Array:
        """The id of each key. New keys get the next ids, in no particular order."""
        ids, pending = self._try_first_slots(keys)
        for start in range(0, len(pending), _ADDED_AT_A_TIME):
            some = pending[start : start + _ADDED_AT_A_TIME]
            self._make_room(len(some))
            ids[some] = self._probe([part.take(some) for part in keys], add=True)
        return ids

    def _try_first_slots(self, keys: Sequence[Array]) -> tuple[Array, Array]:
        """Returns the id in each key's first slot, and the indices of the keys that were not found there."""
        ids, is_pending = np.empty(len(keys[0]), np.int32), np.empty(len(keys[0]), bool)
        for start in range(0, len(ids), _KEYS_IN_CACHE):
            some = slice(start, start + _KEYS_IN_CACHE)
            some_keys = [part[some] for part in keys]
            ids[some] = found = self._slots.take(self._first_slots(some_keys), mode="wrap")
            is_pending[some] = self._differ(found, some_keys) | (found == ABSENT)
        return ids, is_pending.nonzero()[0]

    def _probe(self, keys: Sequence[Array], add: bool) -> Array:
        """Returns the id of each key. A new key is added if `add` is set, and otherwise gets ABSENT.

        In each round, a key is settled if its slot holds that key or is free. The others move on to their next slots.
        """
        ids, pending = np.empty(len(keys[0]), np.int32), np.arange(len(keys[0]))
        slots, step = self._first_slots(keys), 0
        while len(pending):
            found = self._slots.take(slots)
            if add:
                self._claim_free_slots(slots, found, keys)
            ids[pending] = found
            unsettled = (self._differ(found, keys) & (found != ABSENT)).nonzero()[0]
            pending, keys = pending.take(unsettled), [part.take(unsettled) for part in keys]
            step += 1
            slots = (slots.take(unsettled) + step) & len(self._slots) - 1
        return ids

    def _first_slots(self, keys: Sequence[Array]) -> Array:
        hashes = mixed(keys)
        hashes >>= np.uint64(65 - len(self._slots).bit_length())
        return hashes.view(np.int64)

    def _differ(self, ids: Array, keys: Sequence[Array]) -> Array:
        ids = ids.astype(np.intp)
        differ: Array = self._keys[0].take(ids) != keys[0]
        for stored, part in zip(self._keys[1:], keys[1:], strict=True):
            differ |= stored.take(ids) != part
        return differ

    def _claim_free_slots(self, slots: Array, found: Array, keys: Sequence[Array]) -> None:
        """Gives each free slot to one of the keys that are at it, and updates `found`."""
        claimants = (found == ABSENT).nonzero()[0]
        if not len(claimants):
            return
        wanted, claims = slots.take(claimants), claimants.astype(np.int32)
        self._slots[wanted] = claims  # of several writes to a slot, one stays
        winners = claimants.compress(self._slots.take(wanted) == claims)
        start, self.size = self.size, self.size + len(winners)
        self._slots[slots.take(winners)] = np.arange(start, self.size, dtype=np.int32)
        for stored, part in zip(self._keys, keys, strict=True):
            stored[start : self.size] = part.take(winners)
        found[claimants] = self._slots.take(wanted)

    def _make_room(self, more: int) -> None:
        self._keys = [with_room(part, self.size + more) for part in self._keys]
        # Many of the `more` incoming keys are repeats, so they get just two slots each.
        needed = int(self.size * (4 if self.size < _MANY_KEYS else 1.5)) + more * 2
        if needed > len(self._slots):
            del self._slots  # free the old slots before the new ones are allocated
            self._slots = np.full(1 << needed.bit_length(), ABSENT, np.int32)
            for start in range(0, self.size, _ADDED_AT_A_TIME):
                self._place(np.arange(start, min(start + _ADDED_AT_A_TIME, self.size), dtype=np.int32)[::-1])

    def _place(self, ids: Array) -> None:
        """Puts the ids of stored keys into free slots, after the table has grown.

        Where several want one slot, the last gets it. So pass the oldest keys last: they tend to be the most frequent.
        """
        slots, step = self._first_slots([part.take(ids) for part in self._keys]), 0
        while len(ids):
            holders = self._slots.take(slots)
            self._slots[slots] = np.where(holders == ABSENT, ids, holders)
            unplaced = (self._slots.take(slots) != ids).nonzero()[0]
            step += 1
            ids, slots = ids.take(unplaced), (slots.take(unplaced) + step) & len(self._slots) - 1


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
        # The cells of the hashed strings, by width; the rows in use for each width; and the row of each string id.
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
        """Yields the strings with these ids, in batches that are packed as by `pack`."""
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
        """Stores one string for each new id (`known` and up), so that a later hash collision can be detected."""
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
