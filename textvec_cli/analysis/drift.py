"""How far apart two lists of counts are, and which of them moved most."""

from dataclasses import dataclass

import numpy as np

from textvec_cli.analysis.keyness import g_squared_of_rates, x_log_ratio
from textvec_cli.model.arrays import Array

_SHUFFLES = 5
_SEED = 0


@dataclass
class Drift:
    """Jensen-Shannon divergence, in bits."""

    divergence: float
    chance: float  # what two samples of these sizes from one source would give
    excess: float


@dataclass
class Move:
    term: str
    per_million_a: float | None  # None where that side has no column for the word
    per_million_b: float | None
    log_likelihood: float  # a lower bound if either rate is None


def measure_drift(a: Array, b: Array) -> Drift:
    """Returns the divergence between two arrays of word counts, and how much of it chance would explain.

    Chance is estimated by pooling the tokens, and splitting them again at random in the same proportion.
    """
    both, random = (a + b).astype(np.int64), np.random.default_rng(_SEED)
    deals = (random.binomial(both, b.sum() / max(both.sum(), 1)) for _ in range(_SHUFFLES))
    chance = float(np.mean([_jensen_shannon(both - dealt, dealt) for dealt in deals]))
    divergence = _jensen_shannon(a, b)
    return Drift(divergence, chance, max(divergence - chance, 0))


def largest_moves(terms: Array, a: Array, b: Array, is_known: Array, top: int) -> list[Move]:
    """Returns the `top` terms whose rates differ most, by log-likelihood (Rayson and Garside, 2000).

    `a` and `b` may be longer than `terms`. The extra counts only add to the totals. `is_known` has a row for each
    side, which is false where a count is only a bound.
    """
    score = g_squared_of_rates(a, a.sum(), b, b.sum())[: len(terms)]
    rate_a, rate_b = a / a.sum() * 1e6, b / b.sum() * 1e6
    order = (-score).argsort(kind="stable")[:top]

    def rate(side: int, at: int) -> float | None:
        return float((rate_a, rate_b)[side][at]) if is_known[side, at] else None

    return [Move(terms[at], rate(0, at), rate(1, at), float(score[at])) for at in order if score[at] > 1e-9]


def _jensen_shannon(a: Array, b: Array) -> float:
    if not (a.any() and b.any()):
        return 0.0
    p, q = a / a.sum(), b / b.sum()
    middle = (p + q) / 2
    return float((x_log_ratio(p, middle) + x_log_ratio(q, middle)).sum() / 2 / np.log(2))
