"""Ids that count anew within each value of other fields, as those of several sources in one table do."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from textvec_cli.checks.facts import first_of_each
from textvec_cli.model.arrays import Array

_MOST_FIELDS_TRIED = 8
_TIMES_RARER = 10


def first_with_id(ids: Array, others: Mapping[str, Array]) -> tuple[Array, tuple[str, ...]]:
    """Takes hashes. Returns the first record with each record's id, and the fields that are part of that id, if any."""
    firsts, rows = first_of_each(ids), np.arange(len(ids))
    repeats = int((firsts != rows).sum())
    if 2 * repeats <= len(ids):
        return firsts, ()
    sizes = {name: len(np.unique(values)) for name, values in others.items()}
    likely = sorted((name for name in sizes if sizes[name] > 1), key=lambda name: (sizes[name], name))
    likely = likely[:_MOST_FIELDS_TRIED]
    best: tuple[int, Array, tuple[str, ...]] = repeats, firsts, ()
    for names in (*combinations(likely, 1), *combinations(likely, 2)):
        scopes = np.zeros(len(ids), np.int64)
        for name in names:
            scopes = first_of_each(scopes * len(ids) + first_of_each(others[name]))
        # Any field parts most of the repeats by chance, so these have to leave far fewer than chance would.
        by_chance = repeats / len(np.unique(scopes))
        if by_chance >= _TIMES_RARER:
            scoped = first_of_each(scopes * len(ids) + firsts)
            if (left := int((scoped != rows).sum())) < best[0] and _TIMES_RARER * left <= by_chance:
                best = left, scoped, names
                if not left:
                    break
    return best[1:]
