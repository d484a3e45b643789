"""The terms of some documents as integer ids, so that only the terms that are wanted ever become strings."""

import re
from collections.abc import Callable, Iterator
from itertools import repeat
from typing import Protocol

import numpy as np

from textvec_cli.counting.hash_tables import ABSENT, KeyTable
from textvec_cli.counting.ngrams import Packing, Passage, by_document
from textvec_cli.counting.word_columns import places_in
from textvec_cli.model.arrays import Array, joined, lengths_of, offsets_of, ranges, sizes_of
from textvec_cli.model.strings import NUL_STAND_IN, Spans
from textvec_cli.model.tally import alphabetical
from textvec_cli.sklearn.symbols import Runs, Symbols, characters_of

_TERMS_PER_BLOCK = 1 << 17
_USUAL_WORD_LENGTH = 5
_BEFORE_SPACE = re.compile(b"[\1-\x1f%b]" % NUL_STAND_IN)


class Terms(Protocol):
    def blocks(self) -> Iterator[Runs]:
        """Yields the ids of the terms of a few documents at a time, in the order of scikit-learn's analyzer."""

    def __len__(self) -> int:
        """How many ids have been given out so far."""

    def spelled(self, ids: Array) -> Spans: ...

    def alphabetical(self, ids: Array) -> Array:
        """The order that sorts these terms by their spellings."""


class Words:
    """Terms that are single words."""

    def __init__(self, words: Symbols) -> None:
        self._words = words

    def blocks(self) -> Iterator[Runs]:
        return self._words.blocks(_TERMS_PER_BLOCK)

    def __len__(self) -> int:
        return self._words.distinct

    def spelled(self, ids: Array) -> Spans:
        return self._words.spellings.take(ids)

    def alphabetical(self, ids: Array) -> Array:
        return _alphabetical(self.spelled(ids))


class Ngrams:
    """Terms that are several words or characters. No word may hold the joiner."""

    def __init__(self, symbols: Symbols, sizes: range, joiner: str) -> None:
        self._symbols, self._sizes, self._joiner = symbols, sizes, joiner
        self._packing = Packing.for_words(symbols.distinct + 1, sizes[-1])
        self._table = KeyTable(self._packing.width)
        self._look_up: Callable[[list[Array]], Array] = self._table.intern

    @property
    def occurrences(self) -> int:
        """About how many n-grams `blocks` has to look up."""
        return sum(len(ids) for ids, _ in self._symbols.batches) * len(self._sizes)

    def keep_only(self, terms: list[str]) -> Array:
        """Makes `blocks` give ABSENT for any other term. Returns the id of each of these, or ABSENT if it has none."""
        if self._joiner:
            parts = self._joiner.join(terms).split(self._joiner)
            sizes = np.fromiter(map(str.count, terms, repeat(self._joiner)), np.int64, len(terms)) + 1
        else:
            parts, sizes = list("".join(terms)), lengths_of(terms)
        symbols = places_in(self._symbols.spellings.decoded(), parts)
        symbols[symbols == ABSENT] = self._symbols.distinct  # an id that no document has
        ids, starts = np.full(len(terms), ABSENT), offsets_of(sizes)
        for size in range(1, self._sizes.stop):
            some = (sizes == size).nonzero()[0]
            ids[some] = self._table.intern(self._packing.keys(symbols, starts.take(some), size))
        self._look_up = self._table.find
        return ids

    def blocks(self) -> Iterator[Runs]:
        for symbols, offsets in self._symbols.blocks(_TERMS_PER_BLOCK // len(self._sizes)):
            passage = Passage(symbols, offsets, positions=symbols, lengths=sizes_of(offsets), carried=0)
            found = []
            for size in self._sizes:
                starts, offsets = passage.starts(size)
                found.append((self._look_up(self._packing.keys(symbols, starts, size)), sizes_of(offsets)))
            yield Runs(*by_document(found))

    def __len__(self) -> int:
        return self._table.size

    def spelled(self, ids: Array) -> Spans:
        return Spans.of_packed(self._packing.spell(self._keys(ids), self._symbols.spellings, self._joiner))

    def alphabetical(self, ids: Array) -> Array:
        """Terms sort as the ranks of their symbols do, so they need not be spelled."""
        spellings, longest, keys = self._symbols.spellings, self._sizes[-1], self._keys(ids)
        if self._joiner and _BEFORE_SPACE.search(spellings.buffer):  # "a\tb" comes before "a b", though "a" is less
            return _alphabetical(self.spelled(ids))
        rank_of = np.append(_alphabetical(spellings).argsort(), -1)  # the end of a term, -1, picks the last
        # A key's last symbol is its most significant, so each term is packed backwards.
        ranks = np.stack([rank_of.take(self._packing.words(keys, at)) for at in reversed(range(longest))], axis=1)
        parts = self._packing.keys(ranks.ravel(), np.arange(len(ids)) * longest, longest)
        return parts[0].argsort() if len(parts) == 1 else np.lexsort(parts)

    def _keys(self, ids: Array) -> list[Array]:
        return [part.take(ids) for part in self._table.keys]


class NgramsWithinWords(Ngrams):
    """The terms of `char_wb`. Each distinct word is cut into n-grams once, as if it were a document."""

    _FILLER = "\n"  # no word has one

    def __init__(self, words: Symbols, sizes: range) -> None:
        self._words = words
        # A word that is shorter than every n-gram counts once, whole. So it is filled up to the shortest size.
        characters = characters_of(f" {word} ".ljust(sizes[0], self._FILLER) for word in words.spellings.decoded())
        if self._FILLER in (alphabet := characters.spellings.decoded()):
            [(ids, _)] = characters.batches
            ids[ids == alphabet.index(self._FILLER)] = -1  # which a key takes for the term's end
        super().__init__(characters, sizes, joiner="")

    def blocks(self) -> Iterator[Runs]:
        of_words = list(super().blocks())
        ids = joined([block.ids for block in of_words], np.int32)
        sizes = joined([sizes_of(block.offsets) for block in of_words])
        starts = offsets_of(sizes)
        for words, offsets in self._words.blocks(_TERMS_PER_BLOCK // (_USUAL_WORD_LENGTH * len(self._sizes))):
            some_sizes = sizes.take(words)
            yield Runs(ids.take(ranges(starts.take(words), some_sizes)), offsets_of(some_sizes).take(offsets))


def _alphabetical(strings: Spans) -> Array:
    """The order that sorts distinct strings. UTF-8 sorts as code points do, so their first 8 bytes settle most."""
    if NUL_STAND_IN in strings.buffer:
        return alphabetical(strings.decoded())
    heads = strings.cells(1).ravel().byteswap()
    order: Array = heads.argsort()
    heads = heads.take(order)
    ties_with_next = np.append(heads[:-1] == heads[1:], False)
    tied = (ties_with_next | np.roll(ties_with_next, 1)).nonzero()[0]
    order[tied] = order.take(tied).take(alphabetical(strings.take(order.take(tied)).decoded()))
    return order
