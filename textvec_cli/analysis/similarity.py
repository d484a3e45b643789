"""The documents nearest to one document or text."""

from dataclasses import dataclass, replace

import numpy as np

from textvec_cli.errors import TextvecError
from textvec_cli.model.arrays import Array, offsets_of, row_sums
from textvec_cli.model.matrix import Matrix
from textvec_cli.model.rows import Rows
from textvec_cli.model.weighting import l2_norms


@dataclass
class Neighbour:
    id: str
    row: int
    label: str | None
    score: float  # a similarity for cosine, else a distance


@dataclass
class Neighbours:
    metric: str
    query: str
    neighbours: list[Neighbour]


def nearest(matrix: Matrix, name: str, query: Rows | None, metric: str, top: int) -> Neighbours:
    """`name` is a text, with `query` as its row; or else a document's id."""
    row = matrix.row_of(name) if query is None else None
    query = matrix.rows.take(np.array([row])) if query is None else query
    if not query.data.any():
        raise TextvecError("The query has none of the matrix's terms, so nothing is near it. See `inspect --why WORD`.")
    if metric == "delta":
        distances = score = _burrows_delta(matrix, query)
    elif metric == "euclidean":
        distances = score = np.sqrt(
            _sum_of_gaps(matrix.rows, matrix.rows.data, _dense(query, query.data, matrix), np.square)
        )
    else:
        score = _cosine(matrix.rows, _dense(query, query.data, matrix))
        distances = -score
    # Rounded, so that equal documents tie and fall in row order.
    order = [other for other in distances.round(12).argsort(kind="stable")[: top + 1].tolist() if other != row][:top]
    neighbours = [Neighbour(matrix.ids[other], other, matrix.label_of(other), float(score[other])) for other in order]
    return Neighbours(metric, name, neighbours)


def without_unknown_column(matrix: Matrix) -> Matrix:
    """Two texts are no more alike for each having some unknown words."""
    matrix.require_bag("similar")
    if not matrix.weighting.oov_column:
        return matrix
    [rows] = matrix.blocks
    is_term = rows.indices < len(matrix.vocabulary.terms)
    indptr = offsets_of(row_sums(is_term, rows.indptr))
    rows = replace(rows, indptr=indptr, indices=rows.indices[is_term], data=rows.data[is_term])
    return replace(matrix, weighting=replace(matrix.weighting, oov_column=False), blocks=[rows])


def _dense(query: Rows, values: Array, matrix: Matrix) -> Array:
    return np.bincount(query.indices, values, matrix.width)


def _cosine(rows: Rows, query: Array) -> Array:
    values = rows.data.astype(np.float64, copy=False)
    norms = l2_norms(values, rows.indptr) * np.linalg.norm(query)
    cosines: Array = row_sums(values * query.take(rows.indices), rows.indptr) / np.where(norms, norms, 1)
    return np.minimum(cosines, 1)


def _sum_of_gaps(rows: Rows, values: Array, query: Array, measure: np.ufunc) -> Array:
    """The sum over all columns of `measure(row - query)`, from the stored ones alone."""
    facing = query.take(rows.indices)
    in_stored_columns = row_sums(measure(values - facing), rows.indptr)
    in_the_rest = measure(query).sum() - row_sums(measure(facing), rows.indptr)
    in_the_rest[row_sums(facing != 0, rows.indptr) == np.count_nonzero(query)] = 0  # not just nearly
    sums: Array = in_stored_columns + np.maximum(in_the_rest, 0)
    return sums


def _burrows_delta(matrix: Matrix, query: Rows) -> Array:
    """The mean gap between z-scores of relative frequencies (Burrows, 2002)."""
    weighting, rows = matrix.weighting, matrix.rows
    if not (weighting.is_plain_counts or (weighting.weight == "relative" and weighting.norm == "none")):
        raise TextvecError("--metric delta needs counts or relative frequencies. Vectorize with --weight count.")

    def relative(some: Rows) -> Array:
        shares: Array = some.data / some.per_entry(some.lengths) if weighting.is_plain_counts else some.data
        return shares

    shares, documents = relative(rows), len(rows)
    means = np.bincount(rows.indices, shares, matrix.width) / documents
    absences = documents - np.bincount(rows.indices, minlength=matrix.width)
    squares = np.bincount(rows.indices, (shares - means[rows.indices]) ** 2, matrix.width) + absences * means**2
    deviations = np.sqrt(squares / max(documents - 1, 1))
    varies = deviations > 1e-12 * means
    scale = varies / np.where(varies, deviations, 1)
    gaps = _sum_of_gaps(rows, shares * scale[rows.indices], _dense(query, relative(query), matrix) * scale, np.abs)
    deltas: Array = gaps / max(varies.sum(), 1)
    return deltas
