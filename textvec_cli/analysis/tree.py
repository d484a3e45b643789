"""Documents or groups joined into a tree, the nearest first, by average linkage."""

from dataclasses import dataclass

import numpy as np
lazy from scipy.cluster.hierarchy import linkage

from textvec_cli.analysis.distances import Scorer, Space, centroids_of
from textvec_cli.errors import TextvecError
from textvec_cli.model.arrays import Array
from textvec_cli.model.fields import Groups
from textvec_cli.model.matrix import Matrix
from textvec_cli.model.rows import Rows

MOST_LEAVES = 300


@dataclass
class Leaf:
    name: str
    label: str | None
    documents: int


@dataclass
class Tree:
    metric: str
    by: str | None
    without_value: int
    leaves: list[Leaf]
    merges: list[list[float]]  # SciPy's linkage matrix: two nodes, their distance, and the leaves under them


def tree_of(matrix: Matrix, metric: str, by: str | None, groups: Groups | None) -> Tree:
    _require_drawable(len(groups.names) if groups else matrix.documents, "groups" if groups else "documents")
    space = Space(matrix, metric)
    points = space.points(matrix.rows)
    if groups:
        names, documents, points = centroids_of(points, matrix.width, groups)
        leaves = [Leaf(name, None, size) for name, size in zip(names, documents.tolist(), strict=True)]
    else:
        leaves = [Leaf(name, matrix.label_of(row), 1) for row, name in enumerate(matrix.ids)]
    without_value = matrix.documents - sum(leaf.documents for leaf in leaves)
    return Tree(metric, by, without_value, leaves, linkage(_distances_of_pairs(space, points), "average").tolist())


def _require_drawable(leaves: int, noun: str) -> None:
    if leaves < 2:
        raise TextvecError("--plot draws a tree of two or more documents, and this matrix has only one.")
    if leaves > MOST_LEAVES:
        raise TextvecError(
            f"--plot draws a tree of at most {MOST_LEAVES} leaves, and here are {leaves:,} {noun}. "
            "Draw fewer groups with --by FIELD, or vectorize fewer documents with --where or --part."
        )


def _distances_of_pairs(space: Space, points: Rows) -> Array:
    """Returns the distance between every two points, in the condensed layout of SciPy's `pdist`."""
    distances = np.zeros((len(points), len(points)))
    for row in range(1, len(points)):
        end = points.indptr[row]
        cells = points.indptr[: row + 1], points.indices[:end], points.data[:end]
        earlier = Rows(*cells, points.lengths[:row], points.unknown[:row])  # views, where `take` would copy
        distances[:row, row] = space.distances(Scorer(space, earlier).scores(points.take(np.array([row]))))
    return distances[np.triu_indices(len(points), 1)]
