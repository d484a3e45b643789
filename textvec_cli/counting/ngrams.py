"""N-grams as tuples of word ids, packed into as few integers as they fit."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from textvec_cli.counting.hash_tables import ABSENT, KeyTable, mixed
from textvec_cli.counting.lexicon import Tokens
from textvec_cli.counting.words import DROPPED
from textvec_cli.model.arrays import Array, joined, offsets_of, ranges, row_sums
from textvec_cli.model.rows import Rows, count
from textvec_cli.model.strings import Spans
from textvec_cli.model.tally import Tally, add_rows, first_positions

_NOT_UTF8 = 0xFE


class Packing(NamedTuple):
    """How n-grams of up to `longest` words become keys.

    Each word takes `bits` bits and is stored plus one, so a shorter n-gram ends in zeros and equals no other.
    With 4 bits, words (2, 0) are 0x13 and words (2, 0, 5) are 0x613.
    """

    bits: int
    longest: int

    @classmethod
    def for_words(cls, words: int, longest: int) -> Packing:
        return cls(max(words.bit_length(), 1), longest)

    @property
    def width(self) -> int:
        """How many uint64s a key takes."""
        return self._place(self.longest - 1)[0] + 1

    def keys(self, words: Array, starts: Array, size: int) -> list[Array]:
        """The keys of the n-grams of `size` words that begin at `starts`."""
        keys = [np.zeros(len(starts), np.uint64) for _ in range(self.width)]
        for position in range(size):
            part, shift = self._place(position)
            keys[part] |= (words[position:].take(starts) + 1).astype(np.uint64) << shift
        return keys

    def words(self, keys: Sequence[Array], position: int) -> Array:
        """The word at one position of each n-gram, or -1 where it has ended."""
        part, shift = self._place(position)
        return (keys[part] >> shift & (1 << self.bits) - 1).astype(np.int64) - 1

    def spell(self, keys: Sequence[Array], spellings: Spans, joiner: str) -> bytes:
        """Returns the text of the n-grams as packed strings, with `joiner` between the words of each."""
        ids = np.stack([self.words(keys, position) for position in range(self.longest)], axis=1)
        words = spellings.take(ids[ids >= 0])
        packed = np.frombuffer(words.packed(), np.uint8).copy()
        ends = offsets_of(words.sizes + 1)[1:] - 1
        # Mark the NULs between the words of an n-gram, which become joiners. The NUL after its last word stays.
        packed[np.delete(ends, (ids >= 0).sum(axis=1).cumsum() - 1)] = _NOT_UTF8
        return packed.tobytes().replace(bytes([_NOT_UTF8]), joiner.encode())

    def _place(self, position: int) -> tuple[int, int]:
        """Returns which uint64 of a key holds the word at this position, and its shift there."""
        part, place = divmod(position, 64 // self.bits)
        return part, place * self.bits


class Passage(NamedTuple):
    """The word ids of some documents, without the words that a word rule dropped.

    If the passage continues a long document, it starts with the last `carried` words of the text before it, so that
    n-grams which cross the cut are counted.
    """

    words: Array
    offsets: Array  # of the documents in `words`
    positions: Array  # of each word among all words, dropped ones too
    lengths: Array
    carried: int
    stretches: Array | None = None  # with breaks: how many precede each word; equal within an n-gram

    def starts(self, size: int) -> tuple[Array, Array]:
        """Returns where in `words` each n-gram of this size begins, and the offsets that group those by document.

        For documents of 3 and 2 words, bigrams give starts [0, 1, 3] and offsets [0, 2, 3].
        """
        first = self.offsets[:-1] + max(self.carried - size + 1, 0)
        number = np.maximum(self.offsets[1:] - size + 1 - first, 0)
        starts, offsets = ranges(first, number), offsets_of(number)
        if self.stretches is None or size == 1:
            return starts, offsets
        is_unbroken = (self.stretches[: 1 - size] == self.stretches[size - 1 :]).take(starts)
        return starts[is_unbroken], offsets_of(row_sums(is_unbroken, offsets))


def passage_of(tokens: Tokens, earlier: Iterable[Tokens], longest: int) -> Passage:
    """Returns the passage for these tokens, ready for n-grams of up to `longest` words.

    If the tokens continue a document, `earlier` holds the word ids of its earlier fragments, the nearest first.
    """
    positions = (tokens.codes != DROPPED).nonzero()[0]
    words, offsets = tokens.codes.take(positions), positions.searchsorted(offsets_of(tokens.lengths))
    stretches = None if tokens.breaks is None else tokens.breaks.cumsum(dtype=np.int32).take(positions)
    carried = distance = 0
    for ids, _, breaks, _ in earlier:
        distance += len(ids)
        last = (ids != DROPPED).nonzero()[0][-(longest - 1 - carried) :]
        last_break = -1 if breaks is None else int(breaks.nonzero()[0].max(initial=-1))
        last = last[last >= last_break]
        words, positions = (np.concatenate([ids.take(last), words]), np.concatenate([last - distance, positions]))
        carried += len(last)
        if carried == longest - 1 or last_break >= 0:
            break
    offsets[1:] += carried
    if stretches is not None and carried:
        stretches = np.concatenate([np.zeros(carried, np.int32), stretches])
    return Passage(words, offsets, positions, tokens.lengths, carried, stretches)


class Ngrams(NamedTuple):
    keys: list[Array]
    tally: Tally

    def take(self, which: Array | slice) -> Ngrams:
        return Ngrams([part[which] for part in self.keys], self.tally.take(which))

    @classmethod
    def joined(cls, parts: Sequence[Ngrams]) -> Ngrams:
        keys = [joined(list(part)) for part in zip(*(ngrams.keys for ngrams in parts), strict=True)]
        return cls(keys, Tally.joined([ngrams.tally for ngrams in parts]))

    def partitioned(self, partitions: int) -> Partitioned:
        """Groups the n-grams into partitions by hash, so that an n-gram has the same partition in every block."""
        if partitions == 1:
            return Partitioned(self, np.array([0, len(self.tally)]))
        # This hash must differ from KeyTable's, or a partition's keys would all crowd into one stretch of a table.
        hashes = mixed([*self.keys, self.keys[0]]) >> np.uint64(32)
        partition = (hashes * np.uint64(partitions) >> np.uint64(32)).astype(np.min_scalar_type(partitions))
        ordered = self.take(partition.argsort(kind="stable"))
        return Partitioned(ordered, offsets_of(np.bincount(partition, minlength=partitions)))


class Partitioned(NamedTuple):
    ngrams: Ngrams  # one partition after another
    offsets: Array

    def partition(self, number: int) -> Ngrams:
        return self.ngrams.take(slice(self.offsets[number], self.offsets[number + 1]))


def tally_ngrams(passage: Passage, packing: Packing, size: int, with_first_seen: bool) -> Ngrams:
    starts, offsets = passage.starts(size)
    table = KeyTable(packing.width)
    ids = table.intern(packing.keys(passage.words, starts, size))
    tally = Tally.zeros(table.size)
    add_rows(tally, count(ids, offsets, passage.lengths))
    if with_first_seen:
        tally.first_seen = first_positions(ids, passage.positions.take(starts), table.size)
    return Ngrams(table.keys, tally.narrowed())


def add_up(parts: Iterable[tuple[Ngrams, int]], packing: Packing, with_first_seen: bool) -> Ngrams:
    """Merges the tallies of equal n-grams. Each part comes with the number of tokens before its text."""
    table, tally = KeyTable(packing.width), Tally.zeros(0, with_first_seen)
    for ngrams, words_before in parts:
        ids = table.intern(ngrams.keys)
        tally.make_room(table.size)
        tally.add(ids, ngrams.tally, words_before)
    return Ngrams(table.keys, tally.take(slice(table.size)))


class NgramColumns:
    """Finds a vocabulary's n-grams in text."""

    def __init__(self, words: Array, sizes: Array, wanted_sizes: range, word_count: int) -> None:
        """`words` holds the word ids of each term in turn, and `sizes` how many each has."""
        self._packing = Packing.for_words(word_count, wanted_sizes[-1])
        self._table = KeyTable(self._packing.width)
        self._sizes = wanted_sizes
        self._column_of = np.zeros(len(sizes), np.int32)
        starts = offsets_of(sizes)[:-1]
        for size in self._sizes:
            columns = (sizes == size).nonzero()[0]
            ids = self._table.intern(self._packing.keys(words, starts.take(columns), size))
            self._column_of[ids] = columns

    def count(self, passage: Passage) -> Rows:
        found = []  # for each size, the columns of its n-grams and how many each document has
        for size in self._sizes:
            starts, offsets = passage.starts(size)
            ids = self._table.find(self._packing.keys(passage.words, starts, size))
            is_known = ids != ABSENT
            found.append((self._column_of.take(ids[is_known]), row_sums(is_known, offsets)))
        return count(*by_document(found), passage.lengths)


def by_document(by_size: Sequence[tuple[Array, Array]]) -> tuple[Array, Array]:
    """Gathers n-grams document by document. Each size comes with its ids, and how many of them each document has.

    Ids [1, 2, 3] with numbers [2, 1], and ids [9] with numbers [1, 0], give [1, 2, 9, 3] and offsets [0, 3, 4].
    """
    offsets = offsets_of(np.sum([number for _, number in by_size], axis=0))
    ids, free = np.empty(offsets[-1], np.int32), offsets[:-1].copy()
    for some_ids, number in by_size:
        ids[ranges(free, number)] = some_ids
        free += number
    return ids, offsets
