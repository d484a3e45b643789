"""Finding the six-word passages that many records share.

Long texts share many by chance, such as "I should be glad to see". So in the middle of a long text, a passage counts
only if it starts twelve words that as many long texts share. Chats and instructions have set phrases too, such as "can
you explain the difference between", so there that holds everywhere, and a passage lies within one field or
turn.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from textvec_cli.checks.facts import Records
from textvec_cli.counting.hash_tables import ABSENT, KeyTable, mixed
from textvec_cli.model.arrays import Array, sorted_distinct, with_room

PASSAGE_WORDS, LONG_PASSAGE = 6, 12

_MOST_TABLE_BITS = 25
_LONG_TEXT, _EDGE = 500, 100  # in words


class Held(NamedTuple):
    """Occurrences of passages: the hash of each, the row that holds it, and where in that row it starts."""

    hashes: Array
    rows: Array
    starts: Array  # among the words of the row


#: Yields the passages of some rows.
_Reader = Callable[[Array], Iterator[Held]]


def shared_passages(records: Records, fewest: int) -> dict[int, int]:
    """Maps the hash of each passage that `fewest` or more distinct texts hold to the number of those texts."""
    if len(records.distinct) < fewest:
        return {}
    return _shared(_reader(records, fewest), records.distinct, len(records.texts.words), fewest)


def _shared(passages: _Reader, rows: Array, words: int, fewest: int) -> dict[int, int]:
    # A first pass counts in a table where passages may collide. That is too high at worst, and rules nearly all out.
    bits = min((4 * words // fewest + 1024).bit_length(), _MOST_TABLE_BITS)
    shift, rough_counts = np.uint64(64 - bits), np.zeros(1 << bits, np.int32)
    for held in passages(rows):
        np.add.at(rough_counts, (held.hashes >> shift).view(np.int64), np.int32(1))
    is_likely = rough_counts >= fewest
    table, counts = KeyTable(), np.zeros(0, np.int64)
    for held in passages(rows) if is_likely.any() else ():
        likely = is_likely[(held.hashes >> shift).view(np.int64)]
        ids = table.intern([held.hashes[likely]])
        counts = with_room(counts, table.size)
        np.add.at(counts, sorted_distinct(held.rows[likely] << 32 | ids) & 0xFFFFFFFF, 1)  # once for each text
    shared = (counts >= fewest).nonzero()[0]
    return dict(zip(table.keys[0][shared].tolist(), counts[shared].tolist(), strict=True))


def first_held(records: Records, hashes: list[int], fewest: int) -> Held:
    """For each row that holds any of these passages, the first one."""
    table = KeyTable()
    table.intern([np.array(hashes, np.uint64)])
    parts = [Held(np.zeros(0, np.uint64), np.zeros(0, np.int64), np.zeros(0, np.int64))]
    for held in _reader(records, fewest)(np.arange(len(records))) if hashes else ():
        found = (table.find([held.hashes]) != ABSENT).nonzero()[0]
        firsts = found[np.unique(held.rows[found], return_index=True)[1]]
        parts.append(Held(*(column[firsts] for column in held)))
    return Held(*map(np.concatenate, zip(*parts, strict=True)))


def _in_shared_fields(records: Records) -> Array:
    """Marks the parts of each field whose values come twice on average. The turns of a chat are no such field."""
    parts = records.parts
    is_shared, is_distinct = np.zeros(len(parts.facts), bool), np.zeros(len(records), bool)
    is_distinct[records.distinct] = True
    for chosen in map(parts.of_field, range(len(parts.fields))):
        filled = chosen[is_distinct[parts.rows[chosen]] & ~parts.facts["is_blank"][chosen]]
        is_one_each = np.diff(parts.rows[filled]).all()
        is_shared[chosen] = is_one_each and 2 * len(np.unique(parts.facts["copy_hash"][filled])) <= len(filled)
    return is_shared


def _reader(records: Records, fewest: int) -> _Reader:
    """Returns a reader of the passages that count. Those with a word that is in under `fewest` records cannot."""
    texts, is_common = records.texts, records.df >= fewest
    parts, has_parts = records.parts, not records.parts.are_whole_records
    is_shared = _in_shared_fields(records)

    def hashed(words: Array, starts: Array, size: int) -> Array:
        return mixed([texts.word_hashes.take(words.take(starts + at)) for at in range(size)])

    def of_size(size: int, rows: Array) -> Iterator[Held]:
        for some, words, offsets in texts.in_groups(rows):
            room = max(len(words) - size + 1, 0)
            common = is_common.take(words)
            starts = np.logical_and.reduce([common[at : at + room] for at in range(size)]).nonzero()[0]
            row_of = np.arange(len(some)).repeat(np.diff(starts.searchsorted(offsets)))
            before, left = starts - offsets.take(row_of), offsets[1:].take(row_of) - starts
            if has_parts:
                theirs = parts.of_rows(some)
                ends = parts.texts.lengths[theirs].cumsum()
                part_of = ends.searchsorted(starts, "right")
                left = np.where(is_shared[theirs[part_of]], 0, ends[part_of] - starts)
            counts = left >= size
            if size == PASSAGE_WORDS:
                in_middle = (before + left > _LONG_TEXT) & (before + size > _EDGE) & (left > _EDGE)
                in_middle |= has_parts
                counts &= ~in_middle
                in_middle &= left >= LONG_PASSAGE
                if long_shared.size:
                    counts[in_middle] = long_shared.find([hashed(words, starts[in_middle], LONG_PASSAGE)]) != ABSENT
            yield Held(hashed(words, starts[counts], size), some.take(row_of[counts]), before[counts])

    long_shared, long = KeyTable(), records.distinct[(texts.lengths[records.distinct] > _LONG_TEXT) | has_parts]
    if len(long) >= fewest:
        shared = _shared(partial(of_size, LONG_PASSAGE), long, int(texts.lengths[long].sum()), fewest)
        long_shared.intern([np.array(list(shared), np.uint64)])
    return partial(of_size, PASSAGE_WORDS)
