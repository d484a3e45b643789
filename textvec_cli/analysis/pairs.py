"""All pairs of rows with a cosine of at least some threshold, without forming all pairs.

Frequent terms make every row meet every other. So each row sets aside its most frequent terms, as many as
have a norm under the threshold. Those can add at most that norm to a cosine, so a pair must get the rest from
rarer terms, which few rows share. The pairs that do are then scored in full. The result is exact.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from textvec_cli.analysis.similarity import without_unknown_column
from textvec_cli.errors import TextvecError, warn
from textvec_cli.model.arrays import Array, offsets_of, row_groups, row_numbers, row_sums, sizes_of
from textvec_cli.model.matrix import Matrix
from textvec_cli.model.weighting import l2_norms

MOST_PAIRS = 1_000_000

_SET_ASIDE = 0.8  # of the threshold: more makes the product cheaper, and lets more false pairs through
_PRODUCTS_AT_A_TIME = 1 << 22
_ROUNDING = 1e-9


@dataclass
class Pair:
    first: str
    second: str
    cosine: float


@dataclass
class Pairs:
    threshold: float
    found: int
    pairs: list[Pair]


def near_duplicates(matrix: Matrix, threshold: float, top: int | None, progress: Callable[[int], None]) -> Pairs:
    matrix = without_unknown_column(matrix)
    if not matrix.weighting.needs_statistics:
        warn("Without idf, function words make all long documents alike. Vectorize with --weight tfidf for --pairs.")
    unit = _unit_rows(matrix)
    rare, set_aside_norms = _without_frequent_terms(unit, _SET_ASIDE * threshold)
    by_term = unit.T.tocsr()
    work = np.minimum(row_sums(sizes_of(by_term.indptr)[rare.indices], rare.indptr), matrix.documents)
    firsts, seconds, cosines, found = np.zeros(0, int), np.zeros(0, int), np.zeros(0), 0
    for start, end in row_groups(offsets_of(work), _PRODUCTS_AT_A_TIME, 1000):
        partial = (rare[start:end] @ by_term).tocoo()
        first, second = partial.row + start, partial.col
        may_reach = (second > first) & (partial.data + set_aside_norms[first] >= threshold - _ROUNDING)
        first, second = first[may_reach], second[may_reach]
        cosine = _cosines(unit, first, second)
        reaches = cosine >= threshold - _ROUNDING
        found += int(reaches.sum())
        firsts, seconds = np.append(firsts, first[reaches]), np.append(seconds, second[reaches])
        cosines = np.append(cosines, cosine[reaches])
        if end == matrix.documents or len(cosines) > (top or MOST_PAIRS):
            best = np.lexsort((seconds, firsts, -cosines))[:top]
            firsts, seconds, cosines = firsts[best], seconds[best], cosines[best]
        if len(cosines) > MOST_PAIRS:
            raise TextvecError(f"Over {MOST_PAIRS:,} pairs reach --pairs {threshold}. Raise it, or list the --top few.")
        progress(end)
    ids, listed = matrix.ids, zip(firsts.tolist(), seconds.tolist(), cosines.tolist(), strict=True)
    return Pairs(threshold, found, [Pair(ids[first], ids[second], cosine) for first, second, cosine in listed])


def _unit_rows(matrix: Matrix) -> Any:
    """Rows of norm 1, with the columns renumbered from the most frequent term to the least."""
    from scipy.sparse import csr_matrix

    rows = matrix.rows
    values = rows.data.astype(np.float64)
    norms = l2_norms(values, rows.indptr)
    values /= rows.per_entry(np.where(norms, norms, 1))
    by_frequency = (-np.bincount(rows.indices, minlength=matrix.width)).argsort(kind="stable").argsort()
    unit = csr_matrix((values, by_frequency[rows.indices], rows.indptr), matrix.shape)
    unit.sort_indices()
    return unit


def _without_frequent_terms(unit: Any, most_norm: float) -> tuple[Any, Array]:
    squares = unit.data**2
    running = np.append(0, squares.cumsum())
    is_set_aside = running[1:] - running[unit.indptr[:-1]][row_numbers(unit.indptr)] <= most_norm**2
    rare = unit.copy()
    rare.data[is_set_aside] = 0
    rare.eliminate_zeros()
    return rare, np.sqrt(row_sums(squares * is_set_aside, unit.indptr))


def _cosines(unit: Any, first: Array, second: Array) -> Array:
    sizes, cosines = sizes_of(unit.indptr), np.zeros(len(first))
    for start, end in row_groups(offsets_of(sizes[first] + sizes[second]), _PRODUCTS_AT_A_TIME, len(first)):
        products = unit[first[start:end]].multiply(unit[second[start:end]])
        cosines[start:end] = row_sums(products.data, products.indptr)
    return cosines.round(12)
