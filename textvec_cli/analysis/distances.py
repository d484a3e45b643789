"""How near rows are to one another, by cosine, dot product, Euclidean distance or Burrows's Delta; a group's mean."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
lazy from scipy.sparse import csr_array

from textvec_cli.errors import TextvecError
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
        self.scale = self._delta_scale(matrix) if metric == "delta" else None

    def points(self, rows: Rows) -> Rows:
        if self.scale is None:
            return replace(rows, data=rows.data.astype(np.float64, copy=False))
        return replace(rows, data=self._shares(rows) * self.scale[rows.indices])

    def distances(self, scores: Array) -> Array:
        """Returns numbers that are least for the nearest points."""
        return 1 - scores if self.metric == "cosine" else -scores if self.metric == "dot" else scores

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


class Scorer:
    """Scores some points against one query after another: a similarity for cosine and dot, and otherwise a distance."""

    def __init__(self, space: Space, points: Rows, has_many_queries: bool = False) -> None:
        self._space, self._points = space, points
        self._norms = l2_norms(points.data, points.indptr) if space.metric == "cosine" else np.zeros(0)
        # With an index by term, a query costs only as much as its terms occur. To build one takes longer than a query.
        needs_index = has_many_queries and space.metric in ("cosine", "dot")
        self._by_term = to_csr(points, (len(points), space.width), "float64").tocsc() if needs_index else None

    def scores(self, query: Rows) -> Array:
        space = self._space
        if space.scale is not None:
            deltas: Array = _sum_of_gaps(self._points, self._dense(query), np.abs)
            return deltas / max(np.count_nonzero(space.scale), 1)
        if space.metric == "euclidean":
            distances: Array = np.sqrt(_sum_of_gaps(self._points, self._dense(query), np.square))
            return distances
        if space.metric == "dot":
            return self._products(query)
        norms = self._norms * np.linalg.norm(query.data)
        cosines: Array = np.minimum(self._products(query) / np.where(norms, norms, 1), 1)
        return cosines

    def _products(self, query: Rows) -> Array:
        if self._by_term is None:
            return row_sums(self._points.data * self._dense(query).take(self._points.indices), self._points.indptr)
        products: Array = self._by_term[:, query.indices] @ query.data
        return products

    def _dense(self, query: Rows) -> Array:
        return np.bincount(query.indices, query.data, self._space.width)


def nearest_first(distances: Array, top: int) -> Array:
    """Returns the places of the `top` least distances. It leaves out infinite ones, and equal ones keep their order."""
    rounded = distances.round(12)  # so that equal points tie
    most = np.partition(rounded, top - 1)[top - 1] if top < len(rounded) else np.inf
    places = (rounded <= most if most < np.inf else rounded < most).nonzero()[0]
    return places[rounded[places].argsort(kind="stable")[:top]]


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
