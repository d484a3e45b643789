"""G², the log-likelihood ratio, which says how far some counts are from those that chance would give."""

import numpy as np

from textvec_cli.model.arrays import Array


def g_squared(observed: Array, expected: Array) -> Array:
    """Each array has a row for each cell of a table, and a column for each thing that is scored."""
    scores: Array = 2 * x_log_ratio(observed, expected).sum(axis=0)
    return scores


def g_squared_of_rates(counts_a: Array, words_a: float, counts_b: Array, words_b: float) -> Array:
    """Rayson and Garside's form (2000): each side is expected to have a term in proportion to its words."""
    overall_rate = (counts_a + counts_b) / max(words_a + words_b, 1)
    return g_squared(np.array([counts_a, counts_b]), np.outer([words_a, words_b], overall_rate))


def x_log_ratio(x: Array, y: Array) -> Array:
    """Returns x log(x / y), or 0 where x or y is not positive."""
    terms: Array = x * np.log(np.divide(x, y, out=np.ones(x.shape), where=(x > 0) & (y > 0)))
    return terms
