"""The mean of each group of rows."""

from typing import NamedTuple

import numpy as np

from textvec_cli.model.arrays import Array
from textvec_cli.model.csr import to_csr
from textvec_cli.model.groups import NO_GROUP, Groups
from textvec_cli.model.rows import Rows


class Centroids(NamedTuple):
    names: list[str]
    documents: Array
    points: Rows


def centroids_of(points: Rows, width: int, groups: Groups) -> Centroids:
    """A group with no rows has no centroid."""
    from scipy.sparse import csr_array

    members = (groups.codes != NO_GROUP).nonzero()[0]
    codes, group_of, documents = np.unique(groups.codes[members], return_inverse=True, return_counts=True)
    averaging = csr_array((1 / documents[group_of], (group_of, members)), (len(codes), len(points)))
    means = averaging @ to_csr(points, (len(points), width), "float64")
    no_words = np.zeros(len(codes), np.int64)
    names = [groups.names[code] for code in codes.tolist()]
    return Centroids(names, documents, Rows(means.indptr, means.indices, means.data, no_words, no_words))
