"""The terms of some documents as integer ids, so that only the terms that are wanted ever become strings."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import repeat
from typing import Protocol

import numpy as np

from textvec_cli.counting.hash_tables import ABSENT, KeyTable
from textvec_cli.counting.ngrams import Packing, Passage, by_document
from textvec_cli.counting.word_columns import places_in
from textvec_cli.model.arrays import Array, joined, offsets_of, ranges, sizes_of, taken
from textvec_cli.model.strings import Spans, unpack
from textvec_cli.model.tally import alphabetical
from textvec_cli.sklearn.symbols import Runs, Symbols, characters_of

_TERMS_PER_BLOCK = 1 << 17


class Terms(Protocol):
    def blocks(self) -> Iterator[Runs]:
        """Yields the ids of the terms of a few documents at a time, in the order of scikit-learn's analyzer."""

    def __len__(self) -> int:
        """How many ids have been given out so far."""

    def spelled(self, ids: Array) -> list[str]: ...

    def alphabetical(self, ids: Array) -> Array:
        """The order that sorts these terms by their spellings."""


class Words:
    """Terms that are single words."""

    def __init__(self, symbols: Symbols) -> None:
        self._runs, self._spellings = symbols

    def blocks(self) -> Iterator[Runs]:
        return self._runs.blocks(_TERMS_PER_BLOCK)

    def __len__(self) -> int:
        return len(self._spellings)

    def spelled(self, ids: Array) -> list[str]:
        return taken(self._spellings, ids)

    def alphabetical(self, ids: Array) -> Array:
        return alphabetical(self.spelled(ids))


class Ngrams:
    """Terms that are several words or characters. No word may hold the joiner."""

    def __init__(self, symbols: Symbols, sizes: range, joiner: str) -> None:
        self._runs, self._spellings = symbols
        self._sizes, self._joiner = sizes, joiner
        self._packing = Packing.for_words(len(self._spellings) + 1, sizes[-1])
        self._table = KeyTable(self._packing.width)
        self._look_up: Callable[[list[Array]], Array] = self._table.intern

    @property
    def occurrences(self) -> int:
        """About how many terms the documents have, with repeats."""
        return len(self._runs.ids) * len(self._sizes)

    def keep_only(self, terms: list[str]) -> Array:
        """Makes `blocks` give ABSENT for any other term. Returns the id of each of these, or ABSENT if it has none."""
        if self._joiner:
            parts = self._joiner.join(terms).split(self._joiner)
            sizes = np.fromiter(map(str.count, terms, repeat(self._joiner)), np.int64, len(terms)) + 1
        else:
            parts, sizes = list("".join(terms)), np.fromiter(map(len, terms), np.int64, len(terms))
        symbols = places_in(self._spellings, parts)
        symbols[symbols == ABSENT] = len(self._spellings)  # an id that no document has
        ids, starts = np.full(len(terms), ABSENT), offsets_of(sizes)
        for size in range(1, self._sizes.stop):
            some = (sizes == size).nonzero()[0]
            ids[some] = self._table.intern(self._packing.keys(symbols, starts.take(some), size))
        self._look_up = self._table.find
        return ids

    def blocks(self) -> Iterator[Runs]:
        for symbols, offsets in self._runs.blocks(_TERMS_PER_BLOCK // len(self._sizes)):
            passage = Passage(symbols, offsets, symbols, sizes_of(offsets), 0)
            found = []
            for size in self._sizes:
                starts, offsets = passage.starts(size)
                found.append((self._look_up(self._packing.keys(symbols, starts, size)), sizes_of(offsets)))
            yield Runs(*by_document(found))

    def __len__(self) -> int:
        return self._table.size

    def spelled(self, ids: Array) -> list[str]:
        return unpack(self._packing.spell(self._keys(ids), Spans.of(self._spellings), self._joiner))

    def alphabetical(self, ids: Array) -> Array:
        # Terms sort as the ranks of their symbols do, if a symbol that has a successor is ranked with its joiner.
        count, longest, keys = len(self._spellings), self._sizes[-1], self._keys(ids)
        forms = [*self._spellings, *(each + self._joiner for each in self._spellings)]
        rank_of = np.empty(2 * count, np.int64)
        rank_of[alphabetical(forms)] = np.arange(2 * count)
        symbols = np.stack([self._packing.words(keys, position) for position in range(longest)])
        symbols[:-1] += count * (symbols[1:] >= 0)
        ranks = np.where(symbols >= 0, rank_of.take(symbols), -1)
        # A key's last symbol is its most significant, so each term is packed backwards.
        parts = Packing.for_words(2 * count, longest).keys(ranks[::-1].T.ravel(), np.arange(len(ids)) * longest, longest)
        return parts[0].argsort() if len(parts) == 1 else np.lexsort(parts)

    def _keys(self, ids: Array) -> list[Array]:
        return [part.take(ids) for part in self._table.keys]


class NgramsWithinWords(Ngrams):
    """The terms of `char_wb`. Each distinct word is cut into n-grams once, as if it were a document."""

    _FILLER = "\n"  # no word has one

    def __init__(self, words: Symbols, sizes: range) -> None:
        self._words = words.runs
        # A word that is shorter than every n-gram counts once, whole. So it is filled up to the shortest size.
        characters = characters_of(f" {word} ".ljust(sizes[0], self._FILLER) for word in words.spellings)
        if self._FILLER in characters.spellings:
            ids = characters.runs.ids
            ids[ids == characters.spellings.index(self._FILLER)] = -1  # which a key takes for the term's end
        super().__init__(characters, sizes, joiner="")

    def blocks(self) -> Iterator[Runs]:
        of_words = list(super().blocks())
        ids = joined([block.ids for block in of_words], np.int32)
        sizes = joined([sizes_of(block.offsets) for block in of_words])
        starts = offsets_of(sizes)
        for words, offsets in self._words.blocks(_TERMS_PER_BLOCK // (5 * len(self._sizes))):
            some_sizes = sizes.take(words)
            yield Runs(ids.take(ranges(starts.take(words), some_sizes)), offsets_of(some_sizes).take(offsets))
