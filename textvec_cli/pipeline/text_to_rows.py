"""From texts in memory to their rows in a fitted vocabulary's columns. This is the one place that picks the route.

| route | for | how |
|---|---|---|
| plain | a sentence or two | the analyzer's own steps, which take less time than the engine's NumPy calls |
| cached | any other call in one process | a dict of pieces for a few texts, or else the engine; both are kept |
| pipeline | a call with workers | the scan and the transform, as for a corpus on disk |

All give the same rows, which `tests/test_engine.py` holds for every word option.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from textvec_cli.corpus.documents import Documents
from textvec_cli.counting.small_batches import suits_small_batches
from textvec_cli.execution.runner import Runner
from textvec_cli.model.columns import count_plainly
from textvec_cli.model.csr import to_csr
from textvec_cli.model.matrix import Matrix, NamedRows
from textvec_cli.model.rows import Rows
from textvec_cli.pipeline.cached_rows import CachedRows
from textvec_cli.pipeline.recipe import Recipe
from textvec_cli.pipeline.scan import scan_shards
from textvec_cli.text.unicode import utf8_each

_SHARD_CHARACTERS = 2 << 20
_TEXT_COST = 50  # in characters that the plain analyzer could read in the time
_PLAIN_BEATS_DICT, _PLAIN_BEATS_ENGINE = 400, 2_000  # the costs up to which the plain route is the quicker
_FEW_CHARACTERS = 1 << 18


class TextToRows:
    def __init__(self, recipe: Recipe) -> None:
        assert recipe.vocabulary is not None, "fit comes first"
        self.recipe, self.vocabulary = recipe, recipe.vocabulary
        self.weigher = recipe.vocabulary.weigher(recipe.weighting)
        self._cached = CachedRows(self.vocabulary, self.weigher)
        analyzer = self.vocabulary.analyzer
        has_quick_start = suits_small_batches(analyzer) and not analyzer.joins_words
        self._plain_limit = (
            -1 if analyzer.sees_context else _PLAIN_BEATS_DICT if has_quick_start else _PLAIN_BEATS_ENGINE
        )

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
                return recipe.transform(scan_shards(shards, recipe.analyzer, runner, recipe.needs), runner).to_array()
        blocks = list(map(NamedRows.of, self._cached.rows(shard.texts for shard in shards)))
        return recipe.finished(Matrix(self.vocabulary, weighting, blocks, eligible_words=0)).to_array()

    def rows_of_few(self, texts: list[str]) -> Rows:
        if _cost(texts) > self._plain_limit:
            return self._cached.rows([utf8_each(texts)])[0]
        return self.weigher.weigh(count_plainly(texts, self.vocabulary))


def shards_of(texts: Iterable[str]) -> Iterator[Documents]:
    """Rows that never leave memory need no ids or hashes."""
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
