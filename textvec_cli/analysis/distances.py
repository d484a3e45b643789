"""How near rows are to one another, by cosine, Euclidean distance or Burrows's Delta, and the mean of a group."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
lazy from scipy.sparse import csr_array

from textvec_cli.errors import TextvecError, some
from textvec_cli.model.arrays import Array, row_sums
from textvec_cli.model.fields import NO_GROUP, Groups
from textvec_cli.model.matrix import Matrix
from textvec_cli.model.rows import Rows, to_csr
from textvec_cli.model.weighting import l2_norms


class Space:
    """A matrix's columns under a metric. Rows become *points* in it, which can be compared and averaged.

    For Delta (Burrows, 2002), a point holds relative frequencies over their standard deviations. These are z-scores
    but for the means, which cancel in a difference, and would make the rows dense.
    """

    def __init__(self, matrix: Matrix, metric: str) -> None:
        self.metric, self.width, self._is_counts = metric, matrix.width, matrix.weighting.is_plain_counts
        self._scale = self._delta_scale(matrix) if metric == "delta" else None

    def points(self, rows: Rows) -> Rows:
        if self._scale is None:
            return replace(rows, data=rows.data.astype(np.float64, copy=False))
        return replace(rows, data=self._shares(rows) * self._scale[rows.indices])

    def scores(self, points: Rows, point: Rows) -> Array:
        """Scores each of `points` against `point`: a similarity for cosine, and a distance for the other metrics."""
        query = np.bincount(point.indices, point.data, self.width)
        if self._scale is not None:
            deltas: Array = _sum_of_gaps(points, query, np.abs) / max(np.count_nonzero(self._scale), 1)
            return deltas
        return _cosine(points, query) if self.metric == "cosine" else np.sqrt(_sum_of_gaps(points, query, np.square))

    def distances(self, scores: Array) -> Array:
        return 1 - scores if self.metric == "cosine" else scores

    def _shares(self, rows: Rows) -> Array:
        shares: Array = rows.data / rows.per_entry(rows.lengths) if self._is_counts else rows.data
        return shares

    def _delta_scale(self, matrix: Matrix) -> Array:
        """One over each column's standard deviation, or 0 if it does not vary."""
        weighting, rows = matrix.weighting, matrix.rows
        if not (weighting.is_plain_counts or (weighting.weight == "relative" and weighting.norm == "none")):
            raise TextvecError("--metric delta needs counts or relative frequencies. Vectorize with --weight count.")
        shares, documents = self._shares(rows), len(rows)
        means = np.bincount(rows.indices, shares, self.width) / documents
        absences = documents - np.bincount(rows.indices, minlength=self.width)
        squares = np.bincount(rows.indices, (shares - means[rows.indices]) ** 2, self.width) + absences * means**2
        deviations = np.sqrt(squares / max(documents - 1, 1))
        varies = deviations > 1e-12 * means
        scale: Array = varies / np.where(varies, deviations, 1)
        return scale


def _cosine(points: Rows, query: Array) -> Array:
    norms = l2_norms(points.data, points.indptr) * np.linalg.norm(query)
    cosines: Array = row_sums(points.data * query.take(points.indices), points.indptr) / np.where(norms, norms, 1)
    return np.minimum(cosines, 1)


def _sum_of_gaps(points: Rows, query: Array, measure: np.ufunc) -> Array:
    """Sums `measure(point - query)` over all columns for each point, without making the points dense."""
    facing = query.take(points.indices)
    in_stored_columns = row_sums(measure(points.data - facing), points.indptr)
    in_the_rest = measure(query).sum() - row_sums(measure(facing), points.indptr)
    in_the_rest[row_sums(facing != 0, points.indptr) == np.count_nonzero(query)] = 0  # no rounding error
    sums: Array = in_stored_columns + np.maximum(in_the_rest, 0)
    return sums


class Centroids(NamedTuple):
    names: list[str]
    documents: Array
    points: Rows


def centroids_of(points: Rows, width: int, groups: Groups) -> Centroids:
    """Returns the mean point of each group. A group with no rows is left out."""
    members = (groups.codes != NO_GROUP).nonzero()[0]
    codes, group_of, documents = np.unique(groups.codes[members], return_inverse=True, return_counts=True)
    averaging = csr_array((1 / documents[group_of], (group_of, members)), (len(codes), len(points)))
    means = averaging @ to_csr(points, (len(points), width), "float64")
    no_words = np.zeros(len(codes), np.int64)
    names = [groups.names[code] for code in codes.tolist()]
    return Centroids(names, documents, Rows(means.indptr, means.indices, means.data, no_words, no_words))


def groups_to_compare(matrix: Matrix, field: str) -> Groups:
    """Groups the rows by their value of a field. It raises an error unless there are two or more groups."""
    groups = Groups.of(matrix.values_of(field))
    if len(groups.names) < 2:
        found = f"there is only one: {some(groups.names)}" if groups.names else "no document has one"
        raise TextvecError(
            f"Comparing by {field} needs two or more groups, and {found}. Name another field with --by, "
            "or label the documents: with a folder for each group, --label-field or --labels."
        )
    return groups
