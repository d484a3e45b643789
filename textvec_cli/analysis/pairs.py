"""Finding all pairs of rows whose cosine reaches a threshold, without comparing every pair.

Nearly all rows share some frequent term. So each unit row sets aside its most frequent terms, as long as their norm
stays under the threshold. They can add at most that norm to a cosine, so a pair must get the rest from rarer terms,
which few rows share. Only the pairs that do are scored in full, and the result is exact.

A group of equal rows is searched as one row, and its pairs are counted from the sizes of the groups.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
lazy from scipy.sparse import csr_array

from textvec_cli.errors import TextvecError, warn
from textvec_cli.model.arrays import Array, offsets_of, ranges, row_groups, row_numbers, row_sums, sizes_of
from textvec_cli.model.matrix import Matrix
from textvec_cli.model.weighting import l2_norms

MOST_PAIRS = 1_000_000

_SET_ASIDE = 0.8  # as a share of the threshold; more gives a cheaper product, but more candidates to score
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


class _EqualRows:
    """Groups of equal rows, numbered in the order of their first members."""

    def __init__(self, unit: Any) -> None:
        numbers: dict[bytes, int] = {}
        contents = (
            unit.indices[start:end].tobytes() + unit.data[start:end].tobytes()
            for start, end in pairwise(unit.indptr.tolist())
        )
        group_of = np.fromiter((numbers.setdefault(content, len(numbers)) for content in contents), np.int64)
        self.sizes = np.bincount(group_of)
        self._members, self._offsets = group_of.argsort(kind="stable"), offsets_of(self.sizes)
        self._keys = group_of[self._members] * len(group_of) + self._members  # ascending

    def member(self, groups: Array | slice, place: Array | int = 0) -> Array:
        """Returns the row number of each group's first member, or of its member at `place`."""
        rows: Array = self._members.take(np.add(self._offsets[:-1][groups], place))
        return rows

    def count_pairs(self, first: Array, second: Array) -> int:
        sizes = self.sizes[first]
        return int(np.where(first == second, sizes * (sizes - 1) // 2, sizes * self.sizes[second]).sum())

    def row_pairs(self, first: Array, second: Array, cosine: Array, top: int) -> tuple[Array, Array, Array]:
        """Expands pairs of groups into pairs of rows, and returns the `top` best as (rows, later rows, cosines)."""
        differ = first != second  # then either group can hold the earlier row
        first, second = np.append(first, second[differ]), np.append(second, first[differ])
        taken = np.minimum(self.sizes[first], top)
        rows = self._members[ranges(self._offsets[first], taken)]
        second, cosine = second.repeat(taken), np.append(cosine, cosine[differ]).repeat(taken)
        later = self._keys.searchsorted(second * len(self._members) + rows, "right")
        partners = self._offsets[second + 1] - later
        order = np.lexsort((rows, -cosine))
        if (needed := int(partners[order].cumsum().searchsorted(top))) < len(order):
            last = order[needed]  # nothing past this row can be listed
            partners[(cosine < cosine[last]) | ((cosine == cosine[last]) & (rows > rows[last]))] = 0
        rows, others, cosine = rows.repeat(partners), self._members[ranges(later, partners)], cosine.repeat(partners)
        best = np.lexsort((others, rows, -cosine))[:top]
        return rows[best], others[best], cosine[best]


def near_duplicates(matrix: Matrix, threshold: float, top: int | None, progress: Callable[[int], None]) -> Pairs:
    if not matrix.weighting.needs_statistics:
        warn("Without idf, function words make all long documents alike. Vectorize with --weight tfidf for --pairs.")
    unit = _unit_rows(matrix)
    groups = _EqualRows(unit)
    unit = unit[groups.member(slice(None))]
    rare, set_aside_norms = _without_frequent_terms(unit, _SET_ASIDE * threshold)
    by_term = unit.T.tocsr()
    work = np.minimum(row_sums(sizes_of(by_term.indptr)[rare.indices], rare.indptr), unit.shape[0])
    firsts, seconds, cosines, found = np.zeros(0, int), np.zeros(0, int), np.zeros(0), 0
    for start, end in row_groups(offsets_of(work), _PRODUCTS_AT_A_TIME, 1000):
        partial = (rare[start:end] @ by_term).tocoo()
        first, second = partial.row + start, partial.col
        is_pair = (second > first) | ((second == first) & (groups.sizes[first] > 1))
        may_reach = is_pair & (partial.data + set_aside_norms[first] >= threshold - _ROUNDING)
        first, second = first[may_reach], second[may_reach]
        cosine = _cosines(unit, first, second)
        reaches = cosine >= threshold - _ROUNDING
        found += groups.count_pairs(first[reaches], second[reaches])
        firsts, seconds = np.append(firsts, first[reaches]), np.append(seconds, second[reaches])
        cosines = np.append(cosines, cosine[reaches])
        if top and len(cosines) > top:
            best = np.lexsort((groups.member(seconds, firsts == seconds), firsts, -cosines))[:top]
            firsts, seconds, cosines = firsts[best], seconds[best], cosines[best]
        if min(found, top or found) > MOST_PAIRS:
            raise TextvecError(f"Over {MOST_PAIRS:,} pairs reach --pairs {threshold}. Raise it, or list the --top few.")
        progress(end * matrix.documents // unit.shape[0])
    firsts, seconds, cosines = groups.row_pairs(firsts, seconds, cosines, found if top is None else min(found, top))
    ids, listed = matrix.ids, zip(firsts.tolist(), seconds.tolist(), cosines.tolist(), strict=True)
    return Pairs(threshold, found, [Pair(ids[first], ids[second], cosine) for first, second, cosine in listed])


def _unit_rows(matrix: Matrix) -> Any:
    """Rows of norm 1, with the columns renumbered from the most frequent term to the least."""
    rows = matrix.rows
    values = rows.data.astype(np.float64)
    norms = l2_norms(values, rows.indptr)
    values /= rows.per_entry(np.where(norms, norms, 1))
    by_frequency = (-np.bincount(rows.indices, minlength=matrix.width)).argsort(kind="stable").argsort()
    unit = csr_array((values, by_frequency[rows.indices], rows.indptr), matrix.shape)
    unit.sort_indices()
    return unit


def _without_frequent_terms(unit: Any, most_norm: float) -> tuple[Any, Array]:
    """Returns the rows without their most frequent terms, and the norm, at most `most_norm`, that each row lost."""
    squares = unit.data**2
    running = np.append([0], squares.cumsum())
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
