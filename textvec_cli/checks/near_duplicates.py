"""Finding, for each record, an earlier one that shares 80% of its three-word runs, without trying all pairs.

The share is Jaccard's: the runs that both have, over the runs that either has. Put every record's runs in one common
order, rare words first. Two records that are so alike must then have a run in common among the first fifth of each
(Chaudhuri, Ganti and Kaushik, 2006). So only those runs are indexed, and only records that share one are candidates.
Most candidates fail on their sizes or on a sketch, and long ones on a wider sketch. The rest are compared in full.
"""

from typing import NamedTuple

import numpy as np

from textvec_cli.checks.facts import MOST_RECORDS_AT_A_TIME, Texts
from textvec_cli.counting.hash_tables import KeyTable, mixed
from textvec_cli.model.arrays import Array, offsets_of, one_of_each, ranges, row_groups, sizes_of, sorted_distinct

NO_MATCH = -1

# A run's key has, from the top: its record's place in a group, how common its words are, and its hash.
_ROW_SHIFT = np.uint64(64 - (MOST_RECORDS_AT_A_TIME - 1).bit_length())
_COMMONNESS_SHIFT = _ROW_SHIFT - np.uint64(8)
_SKETCH_BITS = 256
_LONG = 500  # runs; with more, a record fills that sketch and needs a wider one
_CANDIDATES_AT_A_TIME = 1 << 18
_WORDS_AT_A_TIME = 1 << 17
# The search ends when it has done this much work, counted in candidates that were tried and words that were compared.
_WORK_PER_WORD, _WORK_ALWAYS_ALLOWED = 6, 30_000_000


class Matches(NamedTuple):
    other: Array  # for each row: an earlier row that is like it, or NO_MATCH
    share: Array  # the Jaccard share of three-word runs between each row and its match
    capped: int  # rows with no match that still had candidates when the search ended


class _Index(NamedTuple):
    """The first runs of every record, grouped by run. Within a group, the records are in order."""

    records: Array
    runs_left: Array  # how many runs the record has from this one on, in the common order
    group_starts: Array  # for each entry, where its group starts
    # These are the record's, and stand here too so that neighbouring entries are compared without looking it up.
    sizes: Array
    short_sketches: Array  # folded into 64 bits


def find_matches(texts: Texts, df: Array, rows: Array, targets: int | None = None) -> Matches:
    """Finds an earlier near-duplicate for each of `rows`. `Matches.other` holds indices into `rows`.

    With `targets`, only the first `targets` rows can be matched, and only the rows after them are searched for.
    """
    if len(rows) < 2:
        return Matches(np.full(len(rows), NO_MATCH), np.zeros(len(rows), np.float32), 0)
    return _Search(texts, df, rows).run(targets)


class _Search:
    def __init__(self, texts: Texts, df: Array, rows: Array) -> None:
        self._texts, self._rows = texts, rows
        # The last entry stands for the missing words of a record that has only one or two.
        self._hashes = np.append(texts.word_hashes, np.uint64(0))
        self._commonness = np.append(np.log2(df + 1) * 2.5, [0]).astype(np.uint8)
        self._sizes = np.zeros(len(rows), np.int32)  # distinct runs
        sketch_words = 1 if texts.lengths[rows].sum() < 20 * len(rows) else _SKETCH_BITS // 64
        self._sketches = np.zeros((len(rows), sketch_words), np.uint64)
        self._other, self._share = np.full(len(rows), NO_MATCH), np.zeros(len(rows), np.float32)
        self._tried = KeyTable()
        self._wide_sketches: dict[int, int] = {}  # of the long records, each as the bits of an integer
        self._work_left = _WORK_ALWAYS_ALLOWED + _WORK_PER_WORD * int(texts.lengths[rows].sum())

    def run(self, targets: int | None) -> Matches:
        index = self._indexed()
        entries = np.arange(len(index.records), dtype=np.int32)
        partners = entries - 1  # each entry meets those before it in its group, the nearest first
        if targets is not None:
            last_target = np.maximum.accumulate(np.where(index.records < targets, entries, -1))
            entries = entries[index.records >= targets]
            partners = last_target[entries]
        records, starts = index.records.take(entries), index.group_starts.take(entries)
        while True:
            is_open = (partners >= starts) & (self._other.take(records) == NO_MATCH)
            if not is_open.all():
                still = is_open.nonzero()[0]
                entries, partners, records, starts = (each.take(still) for each in (entries, partners, records, starts))
            if not len(entries) or self._work_left < 0:
                return Matches(self._other, self._share, len(sorted_distinct(records)))
            # With few entries left, each meets several partners at once, or NumPy's calls would cost the most.
            most_steps = _CANDIDATES_AT_A_TIME // 16 // len(entries)
            if most_steps > 1:
                steps = np.minimum(partners - starts + 1, most_steps)
                partners -= steps
                self._try(index, entries.repeat(steps), ranges(partners + 1, steps))
                continue
            for first in range(0, len(entries), _CANDIDATES_AT_A_TIME):
                self._try(index, *(each[first : first + _CANDIDATES_AT_A_TIME] for each in (entries, partners)))
            partners -= 1

    def _keys(self, words: Array, offsets: Array) -> tuple[Array, Array]:
        """The distinct runs of each record, in the common order, and their offsets."""
        lengths = sizes_of(offsets)
        padded = np.append(words, np.full(2, -1, words.dtype))
        three = [padded[:-2], padded[1:-1].copy(), padded[2:].copy()]
        is_start = np.ones(len(words), bool)
        is_start[offsets[1:][lengths > 1] - 1] = is_start[offsets[1:][lengths > 2] - 2] = False
        three[1][offsets[:-1][lengths == 1]] = three[2][offsets[:-1][(lengths > 0) & (lengths < 3)]] = -1
        row_keys = np.arange(len(lengths), dtype=np.uint64) << _ROW_SHIFT
        keys = row_keys.repeat(lengths)
        for start in range(0, len(keys), _WORDS_AT_A_TIME):  # one record may have millions of words
            ids = [each[start : start + _WORDS_AT_A_TIME].astype(np.intp) for each in three]
            first, second, third = map(self._commonness.take, ids)
            some = keys[start : start + _WORDS_AT_A_TIME]
            some |= mixed(list(map(self._hashes.take, ids))) >> np.uint64(64) - _COMMONNESS_SHIFT
            some |= (first + second + third).astype(np.uint64) << _COMMONNESS_SHIFT
        keys = sorted_distinct(keys.compress(is_start))
        return keys, np.append(keys.searchsorted(row_keys), len(keys))

    def _indexed(self) -> _Index:
        room = int((self._texts.lengths[self._rows] // 5 + 1).sum())
        runs, records, runs_left = np.empty(room, np.uint64), np.empty(room, np.int32), np.empty(room, np.int32)
        done = filled = 0
        for rows, words, offsets in self._texts.in_groups(self._rows):
            keys, key_offsets = self._keys(words, offsets)
            group, sizes = slice(done, done + len(rows)), sizes_of(key_offsets)
            self._sizes[group], self._sketches[group] = sizes, self._sketched(keys, len(rows))
            for at in (5 * sizes >= 4 * _LONG).nonzero()[0].tolist():  # a shorter one cannot match a long one
                self._wide_sketches[done + at] = _wide_sketch(keys[key_offsets[at] : key_offsets[at + 1]])
            indexed = np.minimum(sizes // 5 + 1, sizes)
            places = ranges(key_offsets[:-1], indexed)
            new = slice(filled, filled := filled + len(places))
            runs[new], runs_left[new] = keys[places], key_offsets[1:].repeat(indexed) - places
            records[new] = np.arange(done, done := done + len(rows)).repeat(indexed)
        # Sorting is many times faster than `argsort`, so each entry's number takes the place of some of its hash.
        runs, number_bits = runs[:filled], np.uint64(filled.bit_length())
        runs <<= np.maximum(number_bits, np.uint64(64) - _COMMONNESS_SHIFT)
        runs |= np.arange(filled, dtype=np.uint32)
        runs.sort()
        continues = (runs[1:] ^ runs[:-1]) < np.uint64(1) << number_bits
        is_shared = (np.append(continues, False) | np.append(False, continues))[:filled]
        order = (runs[is_shared] & (np.uint64(1) << number_bits) - np.uint64(1)).astype(np.int32)
        is_first = np.append(True, ~continues)[:filled][is_shared]
        starts = np.maximum.accumulate(np.where(is_first, np.arange(len(order), dtype=np.int32), 0))
        records, short_sketches = records.take(order), np.bitwise_xor.reduce(self._sketches, axis=1)
        return _Index(records, runs_left.take(order), starts, self._sizes.take(records), short_sketches.take(records))

    def _sketched(self, keys: Array, rows: int) -> Array:
        """Returns a sketch of each record, in which each of its runs flips one bit.

        Two sketches differ in no more bits than their records differ in runs, which cheaply rules out most pairs.
        """
        bits = 64 * self._sketches.shape[1]
        places = (keys >> _ROW_SHIFT) * np.uint64(bits) + (keys & np.uint64(bits - 1))
        flips = np.bincount(places.view(np.int64), minlength=rows * bits).astype(np.uint8) & 1
        return np.packbits(flips).view(np.uint64).reshape(rows, -1)

    def _try(self, index: _Index, entries: Array, partners: Array) -> None:
        self._work_left -= len(entries)
        entries, partners = entries.astype(np.intp), partners.astype(np.intp)
        both_sizes = index.sizes.take(entries).astype(np.int64) + index.sizes.take(partners)
        differences = np.bitwise_count(index.short_sketches.take(entries) ^ index.short_sketches.take(partners))
        left = (differences <= both_sizes // 9).nonzero()[0]
        entries, partners, both_sizes = entries.take(left), partners.take(left), both_sizes.take(left)
        later, earlier = index.records.take(entries), index.records.take(partners)
        # A share of 4/5 needs 4/9 of both sizes in common. If this is their first common run, the rest must do.
        runs_left = np.minimum(index.runs_left.take(entries), index.runs_left.take(partners)).astype(np.int64)
        may_match = (9 * runs_left >= 4 * both_sizes) & (later != earlier) & (self._other.take(later) == NO_MATCH)
        later, earlier, both_sizes = later[may_match], earlier[may_match], both_sizes[may_match]
        by_word = np.bitwise_count(self._sketches.take(later, axis=0) ^ self._sketches.take(earlier, axis=0))
        may_match = sum(by_word.T, np.zeros(len(later), np.int64)) <= both_sizes // 9
        later, earlier = later[may_match], earlier[may_match]
        while len(later) and self._work_left > -_WORK_ALWAYS_ALLOWED:  # one candidate for each record at a time
            now = one_of_each(later, np.ones(len(later), bool))
            known = self._tried.size
            is_new = (
                self._tried.intern([later[now].astype(np.uint64) << np.uint64(32) | earlier[now].astype(np.uint64)])
                >= known
            )
            self._compare(later[now][is_new], earlier[now][is_new])
            partner_now = earlier[now][later[now].argsort()][np.sort(later[now]).searchsorted(later)]
            is_open = (self._other[later] == NO_MATCH) & (earlier != partner_now)
            later, earlier = later[is_open], earlier[is_open]

    def _may_match_widely(self, later: int, earlier: int) -> bool:
        """Compares two long records by sketches that have a bit or more for each run."""
        both_sizes = int(self._sizes[later]) + int(self._sizes[earlier])
        bits = 1 << (both_sizes // 2).bit_length()
        self._work_left -= 30 + bits // 512  # it takes about as long as that many candidates
        differences = self._wide_sketches[later] ^ self._wide_sketches[earlier]
        while differences >> bits:  # folding it gives the sketches of that width
            differences = differences >> bits ^ differences & (1 << bits) - 1
        return 9 * differences.bit_count() <= both_sizes

    def _compare(self, later: Array, earlier: Array) -> None:
        may_match = self._sizes[later] <= _LONG
        long = ~may_match
        may_match[long] = list(map(self._may_match_widely, later[long].tolist(), earlier[long].tolist()))
        later, earlier = later[may_match], earlier[may_match]
        lengths = self._texts.lengths[self._rows[later]] + self._texts.lengths[self._rows[earlier]]
        self._work_left -= int(lengths.sum())
        for first, last in row_groups(offsets_of(lengths), _WORDS_AT_A_TIME, MOST_RECORDS_AT_A_TIME):
            sides = later[first:last], earlier[first:last]
            keys = np.concatenate([self._keys(*self._texts.of(self._rows[side]))[0] for side in sides])
            keys.sort()
            shared = np.bincount((keys[1:][keys[1:] == keys[:-1]] >> _ROW_SHIFT).view(np.int64), minlength=last - first)
            either = self._sizes[sides[0]] + self._sizes[sides[1]] - shared
            is_match = 5 * shared >= 4 * either
            self._other[sides[0][is_match]] = sides[1][is_match]
            self._share[sides[0][is_match]] = (shared / either)[is_match]


def _wide_sketch(keys: Array) -> int:
    """It has a bit for each run of any record that could match this one, and so is at least as wide as a pair needs."""
    bits = 1 << (len(keys) * 9 // 8).bit_length()
    flips = np.bincount((keys & np.uint64(bits - 1)).view(np.int64), minlength=bits).astype(np.uint8) & 1
    return int.from_bytes(np.packbits(flips, bitorder="little").tobytes(), "little")
