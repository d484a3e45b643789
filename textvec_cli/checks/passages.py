"""Finding the six-word passages that many records share."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from textvec_cli.checks.facts import Records
from textvec_cli.counting.hash_tables import ABSENT, KeyTable, mixed
from textvec_cli.model.arrays import Array, with_room

PASSAGE_WORDS = 6

_MOST_TABLE_BITS = 25


class Held(NamedTuple):
    """Occurrences of passages: the hash of each, the row that holds it, and where in that row it starts."""

    hashes: Array
    rows: Array
    starts: Array  # among the words of the row


def shared_passages(records: Records, fewest: int) -> dict[int, int]:
    """Maps the hash of each passage that `fewest` or more distinct texts hold to the number of those texts."""
    # A first pass counts in a table where passages may collide. That is too high at worst, and rules nearly all out.
    bits = min((4 * len(records.texts.words) // fewest + 1024).bit_length(), _MOST_TABLE_BITS)
    shift, rough_counts = np.uint64(64 - bits), np.zeros(1 << bits, np.int32)
    for held in _passages(records, records.distinct, fewest):
        np.add.at(rough_counts, (held.hashes >> shift).view(np.int64), np.int32(1))
    is_likely = rough_counts >= fewest
    table, counts = KeyTable(), np.zeros(0, np.int64)
    for held in _passages(records, records.distinct, fewest) if is_likely.any() else ():
        likely = is_likely[(held.hashes >> shift).view(np.int64)]
        ids = table.intern([held.hashes[likely]])
        counts = with_room(counts, table.size)
        np.add.at(counts, np.unique(held.rows[likely] << 32 | ids) & 0xFFFFFFFF, 1)  # once for each text
    shared = (counts >= fewest).nonzero()[0]
    return dict(zip(table.keys[0][shared].tolist(), counts[shared].tolist(), strict=True))


def first_held(records: Records, hashes: list[int], fewest: int) -> Held:
    """For each row that holds any of these passages, the first one."""
    table = KeyTable()
    table.intern([np.array(hashes, np.uint64)])
    parts = [Held(np.zeros(0, np.uint64), np.zeros(0, np.int64), np.zeros(0, np.int64))]
    for held in _passages(records, np.arange(len(records)), fewest) if hashes else ():
        found = (table.find([held.hashes]) != ABSENT).nonzero()[0]
        firsts = found[np.unique(held.rows[found], return_index=True)[1]]
        parts.append(Held(*(column[firsts] for column in held)))
    return Held(*map(np.concatenate, zip(*parts, strict=True)))


def _passages(records: Records, rows: Array, fewest: int) -> Iterator[Held]:
    """Yields the passages of these rows, except those with a word that is in fewer than `fewest` records."""
    is_common, hashes = records.df >= fewest, records.texts.word_hashes
    for some, words, offsets in records.texts.in_groups(rows):
        room = max(len(words) - PASSAGE_WORDS + 1, 0)
        common = is_common.take(words)
        starts = np.logical_and.reduce([common[at : at + room] for at in range(PASSAGE_WORDS)]).nonzero()[0]
        first_starts = starts.searchsorted(offsets)
        row_of = np.arange(len(some)).repeat(np.diff(first_starts))
        fits = starts + PASSAGE_WORDS <= offsets[1:].take(row_of)
        starts, row_of = starts[fits], row_of[fits]
        keys = mixed([hashes.take(words.take(starts + at)) for at in range(PASSAGE_WORDS)])
        yield Held(keys, some.take(row_of), starts - offsets.take(row_of))
