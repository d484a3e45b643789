"""Turning texts into rows in this process, with caches that make repeated calls fast."""

from collections.abc import Iterable
from functools import cached_property
from itertools import count, repeat
from typing import Any

import numpy as np

from textvec_cli.counting.lexicon import FIRST_WORD_CODE, Tokens
from textvec_cli.counting.lexicons import lexicon_for
from textvec_cli.counting.ngrams import passage_of
from textvec_cli.counting.small_batches import PieceDict, suits_small_batches
from textvec_cli.counting.word_columns import WordColumns
from textvec_cli.counting.words import DROPPED, Words
from textvec_cli.model.arrays import with_room
from textvec_cli.model.rows import Rows
from textvec_cli.model.strings import unpack
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.model.weighting import Weigher

_SMALL_BATCH_BYTES = 16_000


class CachedRows:
    """Turns batches of texts into rows, and caches the words that it meets between calls.

    Each call takes a cache from a pool, and returns it only on success. So no two threads share a cache, and one that
    an interrupt left half updated is never used again.
    """

    def __init__(self, vocabulary: Vocabulary, weigher: Weigher) -> None:
        self._arguments = vocabulary, weigher
        self._idle: list[_Cache] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return CachedRows, self._arguments  # a pickle must not hold the words of past texts

    def rows(self, batches: Iterable[list[bytes]]) -> list[Rows]:
        try:
            cache = self._idle.pop()
        except IndexError:
            cache = _Cache(*self._arguments)
        blocks = list(map(cache.rows, batches))
        self._idle.append(cache)
        return blocks


class _Cache:
    """A lexicon and a map from words to columns. Both are reused, so a batch's cost depends only on its own size."""

    def __init__(self, vocabulary: Vocabulary, weigher: Weigher) -> None:
        words = Words()
        self._vocabulary, self._weigher, self._columns = vocabulary, weigher, WordColumns.of(words, vocabulary)
        self._known_words = words.spell()
        self._start_lexicon()
        self._takes_small_batches = suits_small_batches(vocabulary.analyzer)

    def rows(self, texts: list[bytes]) -> Rows:
        analyzer, ids = self._vocabulary.analyzer, self._word_ids(texts)
        if limit := self._weigher.weighting.sequence:
            return self._columns.sequences(ids, limit)
        if analyzer.joins_words:
            return self._weigher.weigh(self._columns.count_ngrams(passage_of(ids, (), analyzer.ngram_sizes[-1])))
        return self._weigher.weigh(self._columns.count_words(ids))

    @cached_property
    def _piece_dict(self) -> PieceDict:
        id_of, later = dict(zip(unpack(self._known_words), count())), self._columns.later_id

        def ids_of_words(words: list[str]) -> list[int]:
            ids = list(map(id_of.get, words, repeat(later)))
            if listed := self._vocabulary.listed(words):
                return [each + (each == later and word in listed) for word, each in zip(words, ids, strict=True)]
            return ids

        return PieceDict(self._vocabulary.analyzer, ids_of_words)

    def _start_lexicon(self) -> None:
        self._lexicon = lexicon_for(self._vocabulary.analyzer)
        codes = self._lexicon.codes_for(self._known_words)
        self._id_of_code = np.full(FIRST_WORD_CODE + len(codes), DROPPED, np.int32)
        self._id_of_code[codes] = np.arange(len(codes))

    def _word_ids(self, texts: list[bytes]) -> Tokens:
        if self._takes_small_batches and sum(map(len, texts)) + len(texts) <= _SMALL_BATCH_BYTES:
            return self._piece_dict.tokenize(texts)
        if self._lexicon.is_full:
            self._start_lexicon()
        lexicon, first_new = self._lexicon, len(self._lexicon)
        tokens = lexicon.tokenize(texts)
        new_ids = self._columns.ids_of_later(lexicon.take_new_words(), self._vocabulary)
        self._id_of_code = with_room(self._id_of_code, len(lexicon))
        self._id_of_code[first_new : len(lexicon)] = new_ids
        return tokens._replace(codes=self._id_of_code.take(tokens.codes))
