"""A hash table that gives dense ids to integer keys, a whole array of keys at a time."""

from collections.abc import Sequence

import numpy as np

from textvec_cli.model.arrays import Array, with_room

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
        """Making room for the `expected` number of keys at once spares growing."""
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
