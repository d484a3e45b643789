"""Documents as runs of symbols. A symbol is what an n-gram is made of: a word or a character."""

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from textvec_cli.counting.lexicon import FIRST_WORD_CODE, Lexicon
from textvec_cli.model.arrays import Array, among, offsets_of, row_groups
from textvec_cli.model.strings import unpack
from textvec_cli.text.analyzer import Analyzer


class Runs(NamedTuple):
    """A run of ids for each document, laid end to end."""

    ids: Array
    offsets: Array

    def kept(self, is_kept: Array) -> Runs:
        places = is_kept.nonzero()[0]
        return Runs(self.ids.take(places), places.searchsorted(self.offsets))

    def blocks(self, most_ids: int) -> Iterator[Runs]:
        """Yields the runs of a few documents at a time."""
        for first, last in row_groups(self.offsets, most_ids, most_ids):
            start, end = self.offsets[first], self.offsets[last]
            yield Runs(self.ids[start:end], self.offsets[first : last + 1] - start)


class Symbols(NamedTuple):
    runs: Runs
    spellings: list[str]  # by id


def words_of(texts: Iterable[str], analyzer: Analyzer, stop_words: Container[str] = ()) -> Symbols:
    lexicon = Lexicon(analyzer)
    tokens = lexicon.tokenize_cleaned(list(map(str.encode, texts)))
    spellings = unpack(lexicon.take_new_words())
    is_kept = np.concatenate([np.zeros(FIRST_WORD_CODE, bool), ~among(spellings, stop_words)])
    codes, offsets = Runs(tokens.codes, offsets_of(tokens.lengths)).kept(is_kept.take(tokens.codes))
    return Symbols(Runs(codes - FIRST_WORD_CODE, offsets), spellings)


def characters_of(texts: Iterable[str]) -> Symbols:
    texts = list(texts)
    code_points = np.frombuffer("".join(texts).encode("utf-32-le"), "<u4")
    is_used = np.zeros(code_points.max(initial=0) + 1, bool)
    is_used[code_points] = True
    ids = (is_used.cumsum(dtype=np.int32) - 1)[code_points]
    offsets = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)))
    return Symbols(Runs(ids, offsets), list(map(chr, is_used.nonzero()[0].tolist())))
