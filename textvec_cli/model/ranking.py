"""Putting terms in order, with ties that fall the same way on every machine."""

import numpy as np

from textvec_cli.model.arrays import Array
from textvec_cli.model.tally import Tally

_STATISTIC = {"tf": "tf", "df": "df", "mean-share": "share_sum"}


def scores(tally: Tally, rank_by: str | None) -> Array:
    return tally.columns()[_STATISTIC[rank_by or "tf"]]


def alphabetical(terms: list[str]) -> Array:
    """The indices of the terms in code-point order."""
    return np.array(sorted(range(len(terms)), key=terms.__getitem__), np.intp)


def ranked(terms: list[str], tally: Tally, rank_by: str | None) -> Array:
    """The indices of the terms, highest first. Ties go by first appearance if that is known, then by term."""
    order = alphabetical(terms)
    if tally.first_seen is not None:
        order = order[tally.first_seen[order].argsort(kind="stable")]
    by_score: Array = (-scores(tally, rank_by)[order]).argsort(kind="stable")
    return order[by_score]


def elbow(descending: Array) -> int:
    """How many ranks lie before the curve's bend: the point farthest below the line from first to last.

    A heuristic. On a pure 1/rank curve of V terms it is the square root of V.
    """
    if len(descending) < 3:
        return len(descending)
    gap = np.linspace(descending[0], descending[-1], len(descending)) - descending
    return int(gap.argmax()) + 1 if gap.max() > 0 else len(descending)
