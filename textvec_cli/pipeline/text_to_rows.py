"""From texts in memory to their rows in a fitted vocabulary's columns. This is the one place that picks the route.

| route | for | how |
|---|---|---|
| plain | a sentence or two | the analyzer's own steps, which take less time than the engine's NumPy calls |
| cached | any other call in one process | the engine, with a cache of words that is kept between calls |
| pipeline | a call with workers | the scan and the transform, as for a corpus on disk |

All give the same rows, which `tests/test_engine.py` checks for every word option.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from textvec_cli.corpus.documents import Documents
from textvec_cli.counting import lexicon_for
from textvec_cli.counting.lexicon import FIRST_WORD_CODE, Tokens
from textvec_cli.counting.ngrams import passage_of
from textvec_cli.counting.word_columns import WordColumns, count_plainly
from textvec_cli.counting.words import DROPPED, Words
from textvec_cli.execution.runner import Runner
from textvec_cli.model.arrays import with_room
from textvec_cli.model.matrix import Matrix, NamedRows
from textvec_cli.model.rows import Rows, to_csr
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.model.weighting import Weigher
from textvec_cli.pipeline.document_stream import DocumentStream
from textvec_cli.pipeline.recipe.recipe import Recipe
from textvec_cli.pipeline.stages.scan import scan_documents
from textvec_cli.text.unicode import utf8_each

_SHARD_CHARACTERS = 2 << 20
_TEXT_COST = 50  # the overhead of one text, as the characters that could be analyzed in that time
_PLAIN_BEATS_ENGINE = 2_000  # the cost up to which the plain route is the quicker
_FEW_CHARACTERS = 1 << 18


class TextToRows:
    def __init__(self, recipe: Recipe) -> None:
        assert recipe.vocabulary is not None, "fit comes first"
        self.recipe, self.vocabulary = recipe, recipe.vocabulary
        self.weigher = recipe.vocabulary.weigher(recipe.weighting)
        self._cached = CachedRows(self.vocabulary, self.weigher)
        self._plain_limit = -1 if self.vocabulary.analyzer.sees_context else _PLAIN_BEATS_ENGINE

    @cached_property
    def column_names(self) -> list[str]:
        return self.recipe.weighting.column_names(self.vocabulary.terms)

    @cached_property
    def column_of_name(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.column_names)}

    def array(self, texts: Iterable[str], jobs: int = 1) -> Any:
        """A SciPy `csr_array` or, for ids and embeddings, a NumPy array."""
        recipe, weighting = self.recipe, self.recipe.weighting
        if isinstance(texts, list) and not weighting.sequence and 0 < _cost(texts) <= _FEW_CHARACTERS:
            shape = len(texts), len(self.vocabulary.terms) + weighting.oov_column
            return to_csr(self.rows_of_few(texts), shape, weighting.dtype)
        with Runner(jobs, in_memory=True) as runner:
            shards = runner.start(shards_of(texts))
            if runner.has_workers:
                scan = scan_documents(DocumentStream(shards, runner), recipe.analyzer, recipe.needs)
                return recipe.transform(scan).to_array()
        blocks = list(map(NamedRows.of, self._cached.rows(shard.texts for shard in shards)))
        return recipe.finished(Matrix(self.vocabulary, weighting, blocks, eligible_words=0)).to_array()

    def rows_of_few(self, texts: list[str]) -> Rows:
        if _cost(texts) > self._plain_limit:
            return self._cached.rows([utf8_each(texts)])[0]
        return self.weigher.weigh(count_plainly(texts, self.vocabulary))


def shards_of(texts: Iterable[str]) -> Iterator[Documents]:
    """Batches texts into shards. The shards have no ids or hashes, since their rows are never saved."""
    some: list[bytes] = []
    texts, size, at_a_time = iter(texts), 0, 1
    while more := list(islice(texts, at_a_time)):
        some += utf8_each(more)
        size += (added := sum(map(len, more)) + 16 * len(more))
        at_a_time = min(2 * at_a_time, at_a_time * _SHARD_CHARACTERS // (16 * added) + 1)  # a small part of a shard
        if size >= _SHARD_CHARACTERS:
            yield Documents(some, [], [], size, known_hashes=[])
            some, size = [], 0
    yield Documents(some, [], [], size, known_hashes=[])


def _cost(texts: Sequence[str]) -> int:
    return sum(map(len, texts)) + _TEXT_COST * len(texts)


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

    def rows(self, texts: list[bytes]) -> Rows:
        analyzer, ids = self._vocabulary.analyzer, self._word_ids(texts)
        if limit := self._weigher.weighting.sequence:
            return self._columns.sequences(ids, limit)
        if analyzer.joins_words:
            return self._weigher.weigh(self._columns.count_ngrams(passage_of(ids, (), analyzer.ngram_sizes[-1])))
        return self._weigher.weigh(self._columns.count_words(ids))

    def _start_lexicon(self) -> None:
        self._lexicon = lexicon_for(self._vocabulary.analyzer)
        codes = self._lexicon.codes_for(self._known_words)
        self._id_of_code = np.full(FIRST_WORD_CODE + len(codes), DROPPED, np.int32)
        self._id_of_code[codes] = np.arange(len(codes))

    def _word_ids(self, texts: list[bytes]) -> Tokens:
        if self._lexicon.is_full:
            self._start_lexicon()
        lexicon, first_new = self._lexicon, len(self._lexicon)
        tokens = lexicon.tokenize(texts)
        new_ids = self._columns.ids_of_later(lexicon.take_new_words(), self._vocabulary)
        self._id_of_code = with_room(self._id_of_code, len(lexicon))
        self._id_of_code[first_new : len(lexicon)] = new_ids
        return tokens._replace(codes=self._id_of_code.take(tokens.codes))
