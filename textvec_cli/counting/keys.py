"""A hash table that gives dense ids to integer keys, a whole array of keys at a time."""

from collections.abc import Sequence

import numpy as np

from textvec_cli.model.arrays import Array, joined, with_room

ABSENT = -1

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio
_KEYS_AT_A_TIME = 1 << 17  # so that the arrays in between stay in the cache
_SLOTS_PER_KEY = 4  # sparse, because each extra round of probing is a dozen NumPy calls


def mixed(keys: Sequence[Array]) -> Array:
    """A hash of each key, whose high bits are the good ones."""
    hashes: Array = keys[0] * _MULTIPLIER
    for part in keys[1:]:
        hashes ^= hashes >> np.uint64(29)
        hashes += part
        hashes *= _MULTIPLIER
    return hashes


class KeyTable:
    """A key is `width` uint64s, passed as one array for each. Keys are compared in full, so ids are exact."""

    def __init__(self, width: int = 1) -> None:
        self.size = 0
        self._keys = [np.zeros(1, np.uint64) for _ in range(width)]  # by id
        self._slots = np.full(1 << 10, ABSENT, np.int32)  # the id in each slot

    @property
    def keys(self) -> list[Array]:
        return [part[: self.size] for part in self._keys]

    def find(self, keys: Sequence[Array]) -> Array:
        """The id of each key, or ABSENT."""
        return self._probe_in_steps(keys, add=False)

    def intern(self, keys: Sequence[Array]) -> Array:
        """The id of each key. New keys get the next ids, in no particular order."""
        return self._probe_in_steps(keys, add=True)

    def _probe_in_steps(self, keys: Sequence[Array], add: bool) -> Array:
        steps = (slice(at, at + _KEYS_AT_A_TIME) for at in range(0, len(keys[0]), _KEYS_AT_A_TIME))
        return joined([self._probe([part[step] for part in keys], add) for step in steps], np.int32)

    def _probe(self, keys: Sequence[Array], add: bool) -> Array:
        # Most keys are in their home slot. Each later round moves the others one probe on.
        ids = self._slots.take(self._home_slots(keys))
        pending = (self._differ(ids, keys) | (ids == ABSENT)).nonzero()[0]
        keys = [part.take(pending) for part in keys]
        if add:
            self._make_room(len(pending))
        slots, step = self._home_slots(keys), 0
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

    def _home_slots(self, keys: Sequence[Array]) -> Array:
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
        wanted = slots.take(claimants)
        self._slots[wanted] = claimants  # of several writes to a slot, one stays
        winners = claimants[self._slots.take(wanted) == claimants]
        start, self.size = self.size, self.size + len(winners)
        self._slots[slots.take(winners)] = np.arange(start, self.size)
        for stored, part in zip(self._keys, keys, strict=True):
            stored[start : self.size] = part.take(winners)
        found[claimants] = self._slots.take(wanted)

    def _make_room(self, more: int) -> None:
        self._keys = [with_room(part, self.size + more) for part in self._keys]
        # Many of the `more` are repeats, so they need only be sure of a slot.
        needed = self.size * _SLOTS_PER_KEY + more * 2
        if needed <= len(self._slots):
            return
        self._slots = np.full(1 << needed.bit_length(), ABSENT, np.int32)
        ids, slots, step = np.arange(self.size, dtype=np.int32), self._home_slots(self.keys), 0
        while len(ids):
            is_free = self._slots.take(slots) == ABSENT
            self._slots[slots[is_free]] = ids[is_free]
            homeless = (self._slots.take(slots) != ids).nonzero()[0]
            step += 1
            ids, slots = ids.take(homeless), (slots.take(homeless) + step) & len(self._slots) - 1
