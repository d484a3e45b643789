"""Recognizing the reference's records in an input, by a key of 64 bits for each record and its label."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import xxhash

from textvec_cli.checks.facts import Records
from textvec_cli.model.arrays import Array
from textvec_cli.model.matrix import NO_LABEL

#: A key is the top 48 bits of the record's hash, and then these bits for its label. They are 0 if it has none.
LABEL_BITS = np.uint64(0xFFFF)

_MOST_LABELS_TO_TRY = 300


class Growth(NamedTuple):
    """How an input differs from the reference that it grew from. The old records are its first rows."""

    old: int  # the rows below this one are the reference's records, unchanged
    gone: int  # how many of the reference's records the input lacks, under any label
    keys: Array  # of each row
    known: Array  # the reference's keys, sorted

    def is_relabelled(self, rows: Array) -> Array:
        """Whether the reference has each of these records with a label, but never with the one that it has now."""
        keys, known = self.keys[rows], self.known
        labelled = known[known & LABEL_BITS != 0]
        found: Array = is_in(keys & ~LABEL_BITS, labelled & ~LABEL_BITS) & ~is_in(keys, known)
        return found

    def old_label(self, row: int, names: list[str]) -> str | None:
        """The label that the reference has for this record, if trying its labels tells."""
        if len(names) > _MOST_LABELS_TO_TRY:
            return None
        keys = _with_labels(self.keys[row : row + 1] & ~LABEL_BITS, hashes_of(names))
        fitting = is_in(keys, self.known).nonzero()[0]
        return names[fitting[0]] if len(fitting) == 1 else None


def keys_of(records: Records, with_labels: bool = True) -> Array:
    keys: Array = records.facts["record_hash"] & ~LABEL_BITS
    if with_labels:
        rows = (records.labels != NO_LABEL).nonzero()[0]
        keys[rows] = _with_labels(keys[rows], hashes_of(records.label_names)[records.labels[rows]])
    return keys


def as_grown(records: Records, known: Array, with_labels: bool, is_forced: bool) -> tuple[Records, Growth | None]:
    """Puts the old records first, if the input holds over half of the reference's. Any other input is a batch."""
    keys = keys_of(records, with_labels)
    held = int(accounted_for(keys & ~LABEL_BITS, known & ~LABEL_BITS).sum())
    if 2 * held <= len(known) and not is_forced:
        return records, None
    is_old = accounted_for(keys, known)
    old = int(is_old.sum())
    if not is_old[:old].all():
        order = (~is_old).argsort(kind="stable")
        records, keys = records.take(order), keys[order]
    return records, Growth(old, len(known) - held, keys, known)


def accounted_for(values: Array, known: Array) -> Array:
    """Whether the sorted `known` has each value, and that often: [7, 7, 3] with [7] gives [True, False, False]."""
    order = values.argsort(kind="stable")
    ordered, found = values[order], np.empty(len(values), bool)
    earlier_copies = np.arange(len(order)) - ordered.searchsorted(ordered)
    found[order] = earlier_copies < known.searchsorted(ordered, "right") - known.searchsorted(ordered)
    return found


def is_in(values: Array, known: Array) -> Array:
    """As `np.isin`, where `known` is sorted."""
    found: Array = known.searchsorted(values, "right") > known.searchsorted(values)
    return found


def hashes_of(names: Iterable[str]) -> Array:
    return np.fromiter(map(xxhash.xxh3_64_intdigest, map(str.encode, names)), np.uint64)


def _with_labels(unlabelled: Array, label_hashes: Array) -> Array:
    """The label's bits depend on the record too, so that no two labels look alike in every record."""
    mixed = ((unlabelled >> np.uint64(16)) ^ label_hashes) * np.uint64(0x9E3779B97F4A7C15)
    keys: Array = unlabelled | ((mixed >> np.uint64(32)) % LABEL_BITS + np.uint64(1))
    return keys
