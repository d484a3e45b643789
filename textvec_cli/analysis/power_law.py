"""Fitting a power law to counts: Clauset, Shalizi and Newman, SIAM Review 51(4), 2009."""

from dataclasses import dataclass

import numpy as np

from textvec_cli.model.arrays import Array

FEWEST_TERMS = 50  # below this, the paper finds the estimate unreliable
FEWEST_DISTINCT_COUNTS = 8

_ALPHA_RANGE = (1.01, 8.0)
_EXACT_CANDIDATES = 60


@dataclass
class PowerLaw:
    """The share of terms that occur x times falls as x ** -alpha, from `xmin` up."""

    alpha: float
    alpha_error: float
    xmin: int
    terms: int  # that occur at least xmin times
    ks_distance: float
    rank_exponent: float  # the same law by rank: the count falls as rank ** -rank_exponent
    rank_exponent_error: float


def fit_power_law(counts: Array) -> PowerLaw | None:
    """Fits a discrete power law by maximum likelihood, or returns None if there are too few counts.

    Of the candidates for xmin, it takes the one whose fit has the least Kolmogorov-Smirnov distance.
    """
    values, frequencies = np.unique(counts, return_counts=True)
    at_least = frequencies[::-1].cumsum()[::-1]
    usable = min(int((at_least >= FEWEST_TERMS).sum()), len(values) - FEWEST_DISTINCT_COUNTS + 1)
    if usable < 1:
        return None
    # Every low xmin is tried, and a geometric series of the high ones.
    spaced = np.geomspace(1, usable, _EXACT_CANDIDATES).astype(int) - 1
    starts = np.union1d(np.arange(min(usable, _EXACT_CANDIDATES)), spaced)
    mean_logs = (frequencies * np.log(values))[::-1].cumsum()[::-1] / at_least
    alphas = _likeliest_alphas(values[starts], mean_logs[starts])
    distances = [_ks_distance(values[at:], at_least[at:], alpha) for at, alpha in zip(starts, alphas, strict=True)]
    best = int(np.argmin(distances))
    alpha, terms = float(alphas[best]), int(at_least[starts[best]])
    error = (alpha - 1) / terms**0.5
    return PowerLaw(
        alpha, error, int(values[starts[best]]), terms, distances[best], 1 / (alpha - 1), error / (alpha - 1) ** 2
    )


def _likeliest_alphas(xmins: Array, mean_logs: Array) -> Array:
    """Returns the maximum-likelihood alpha for each xmin. The log-likelihood is concave, so ternary search works."""

    def log_likelihood(alpha: Array) -> Array:
        per_term: Array = -alpha * mean_logs - np.log(_zeta(alpha, xmins))
        return per_term

    low, high = (np.full(len(xmins), end) for end in _ALPHA_RANGE)
    for _ in range(40):
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        rises = log_likelihood(left) < log_likelihood(right)
        low, high = np.where(rises, left, low), np.where(rises, high, right)
    middle: Array = (low + high) / 2
    return middle


def _ks_distance(values: Array, at_least: Array, alpha: float) -> float:
    """Returns the Kolmogorov-Smirnov distance between the observed counts and the power law.

    The observed curve is a staircase, so the widest gap lies at one end of a step.
    """
    observed = np.append(at_least, 0) / at_least[0]
    total = _zeta(alpha, values[:1])
    at_value, past_value = _zeta(alpha, values) / total, _zeta(alpha, values + 1) / total
    return float(max(np.abs(observed[:-1] - at_value).max(), np.abs(observed[1:] - past_value).max()))


def _zeta(alpha: Array | float, start: Array) -> Array:
    from scipy.special import zeta

    hurwitz: Array = zeta(alpha, start)
    return hurwitz
