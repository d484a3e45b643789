"""Putting terms in order, with ties that fall the same way on every machine."""

import numpy as np

from textvec_cli.model.arrays import Array, offsets_of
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


def elbow(descending: Array, repeats: Array | None = None) -> int:
    """How many ranks lie before the curve's bend: the point farthest below the line from first to last.

    A heuristic. On a pure 1/rank curve of V terms it is the square root of V. `repeats` says how many terms
    have each score, if not one.
    """
    ranks = np.arange(len(descending) + 1) if repeats is None else offsets_of(repeats)
    if (terms := int(ranks[-1])) < 3:
        return terms
    first, last = float(descending[0]), float(descending[-1])
    line = np.where(ranks[:-1] == terms - 1, last, ranks[:-1] * ((last - first) / (terms - 1)) + first)
    gap = line - descending
    return int(ranks[gap.argmax()]) + 1 if gap.max() > 0 else terms
