"""The documents or the groups that are nearest to a query."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from textvec_cli.analysis.distances import Scorer, Space, centroids_of, nearest_first
from textvec_cli.model.arrays import Array
from textvec_cli.model.fields import NO_GROUP, Groups
from textvec_cli.model.matrix import Matrix
from textvec_cli.model.rows import Rows

_ROUNDING = 1e-12


class Query(NamedTuple):
    name: str  # an id, or a text
    terms: Rows
    row: int | None = None  # if it is one of the matrix's own


@dataclass
class Neighbour:
    id: str
    row: int
    label: str | None
    score: float  # a similarity for cosine and dot, else a distance


@dataclass
class Neighbours:
    metric: str
    query: str
    neighbours: list[Neighbour]


@dataclass
class NearGroup:
    name: str
    documents: int  # in its centroid
    score: float


@dataclass
class NearestGroups:
    metric: str
    query: str
    by: str
    without_value: int
    neighbours: list[NearGroup]


class DocumentSearch:
    def __init__(self, matrix: Matrix, metric: str, top: int, has_many_queries: bool) -> None:
        self._matrix, self._space, self._top = matrix, Space(matrix, metric), top
        self._scorer = Scorer(self._space, self._space.points(matrix.rows), has_many_queries)

    def nearest(self, query: Query) -> Neighbours:
        matrix, scores = self._matrix, self._scorer.scores(self._space.points(query.terms))
        rows = _best(self._space, query, scores, [] if query.row is None else [query.row], self._top)
        found = zip(rows.tolist(), scores[rows].tolist(), strict=True)
        neighbours = [Neighbour(matrix.ids[row], row, matrix.label_of(row), score) for row, score in found]
        return Neighbours(self._space.metric, query.name, neighbours)


class GroupSearch:
    """Ranks the groups' centroids. The query's own document is left out, since it would draw its group towards it."""

    def __init__(self, matrix: Matrix, metric: str, top: int, has_many_queries: bool, by: str, groups: Groups) -> None:
        self._matrix, self._space, self._top, self._by = matrix, Space(matrix, metric), top, by
        self._codes, self._without_value = groups.codes, int((groups.codes == NO_GROUP).sum())
        self._points = self._space.points(matrix.rows)
        self._centroids = centroids_of(self._points, matrix.width, groups)
        self._scorer = Scorer(self._space, self._centroids.points, has_many_queries)

    def nearest(self, query: Query) -> NearestGroups:
        point = self._space.points(query.terms)
        scores, documents = self._scorer.scores(point).astype(np.float64), self._centroids.documents.copy()
        own = np.zeros(0, np.intp) if query.row is None else self._matrix.rows_of_same_document(query.row)
        for group in set(self._codes[own].tolist()) - {NO_GROUP}:
            left_out = own[self._codes[own] == group]
            documents[group] -= len(left_out)
            scores[group] = Scorer(self._space, self._centroid_without(group, left_out)).scores(point)[0]
        best = _best(self._space, query, scores, (documents == 0).nonzero()[0].tolist(), self._top).tolist()
        neighbours = [NearGroup(self._centroids.names[at], int(documents[at]), float(scores[at])) for at in best]
        return NearestGroups(self._space.metric, query.name, self._by, self._without_value, neighbours)

    def _centroid_without(self, group: int, rows: Array) -> Rows:
        whole, part = self._centroids.points.take(np.array([group])), self._points.take(rows)
        size = int(self._centroids.documents[group])
        rest = whole.data * size - np.bincount(part.indices, part.data, self._matrix.width).take(whole.indices)
        is_left = rest > _ROUNDING * whole.data * size
        whole.data = rest / max(size - len(rows), 1)
        return whole.kept(is_left)


def _best(space: Space, query: Query, scores: Array, left_out: list[int], top: int) -> Array:
    """A query with no terms is near nothing. Under dot, a point that has none of the query's terms is no hit."""
    if not query.terms.data.any():
        return np.zeros(0, np.intp)
    distances = space.distances(scores).astype(np.float64)
    distances[left_out] = np.inf
    if space.metric == "dot":
        distances[scores == 0] = np.inf
    return nearest_first(distances, top)
