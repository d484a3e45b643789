"""How a vocabulary's counts fall with rank, and where one might cut."""

from dataclasses import dataclass

import numpy as np
lazy from scipy.special import zeta

from textvec_cli.errors import some, warn
from textvec_cli.model.arrays import Array
from textvec_cli.model.tally import elbow, ranked
from textvec_cli.model.vocabulary import Vocabulary

FEWEST_TERMS = 50  # with fewer, the exponent is unreliable (Clauset, Shalizi and Newman, 2009)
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
    observed = np.append(at_least, [0]) / at_least[0]
    total = _zeta(alpha, values[:1])
    at_value, past_value = _zeta(alpha, values) / total, _zeta(alpha, values + 1) / total
    return float(max(np.abs(observed[:-1] - at_value).max(), np.abs(observed[1:] - past_value).max()))


def _zeta(alpha: Array | float, start: Array) -> Array:
    hurwitz: Array = zeta(alpha, start)
    return hurwitz


_COVERAGES = (50, 80, 90, 95, 99)
_CURVE_POINTS = 400
_HEAPS_FROM_TOKENS = 100


@dataclass
class Rank:
    rank: int
    term: str
    count: int
    expected: float  # the top count over the rank


@dataclass
class Heaps:
    """After n words, there are about k * n ** beta distinct terms."""

    k: float
    beta: float


@dataclass
class CutOff:
    option: str
    meaning: str
    terms: int  # that it keeps
    share_of_tokens: float


@dataclass
class Zipf:
    terms: int
    tokens: int
    top: list[Rank]
    power_law: PowerLaw | None
    least_squares_exponent: float | None
    heaps: Heaps | None
    share_seen_once: float
    coverage: dict[str, int]  # the terms that it takes to cover a share of the tokens
    elbow: int
    cut_offs: list[CutOff]
    curve: list[tuple[int, int]]  # ranks, evenly spaced on a log scale, with their counts

    def fitted_line(self, last_rank: int) -> list[tuple[float, float]]:
        """Returns the two ends of the fitted line, as (rank, count) at rank 1 and at `last_rank`."""
        if (law := self.power_law) is None:
            return []
        # Rank is the number of terms at or above a count; xmin - 0.5 is the continuous law's lower end.
        return [(rank, (law.xmin - 0.5) * (law.terms / rank) ** law.rank_exponent) for rank in (1, last_rank)]


def describe(vocabulary: Vocabulary, top: int) -> Zipf:
    vocabulary.require_statistics("zipf")
    _warn_of_distortions(vocabulary)
    counts = np.sort(vocabulary.tally.tf)[::-1]
    terms, covered = len(counts), counts.cumsum()
    tokens, bend, repeated = int(covered[-1]), elbow(counts), int((counts > 1).sum())
    coverage = {f"{percent}%": int((covered * 100).searchsorted(percent * tokens)) + 1 for percent in _COVERAGES}

    def keeping(option: str, meaning: str, first: int, end: int) -> CutOff:
        return CutOff(option, meaning, end - first, int(counts[first:end].sum()) / tokens)

    cut_offs = [
        keeping("--max-features elbow", "up to the elbow", 0, bend),
        keeping(f"--drop-top {bend}", "past the elbow", bend, terms),
        keeping(f"--max-features {coverage['95%']}", "95% of words", 0, coverage["95%"]),
        keeping("--min-tf 2", "seen twice or more", 0, repeated),
    ]
    law = fit_power_law(counts)
    ranks = np.unique(np.geomspace(1, terms, _CURVE_POINTS).round().astype(int))
    return Zipf(
        terms,
        tokens,
        _top_ranks(vocabulary, counts, top),
        law,
        -_log_log_line(np.arange(1, terms + 1), counts)[0] if law else None,
        _heaps(vocabulary) if law else None,
        1 - repeated / terms,
        coverage,
        bend,
        [cut_off for cut_off in cut_offs if 0 < cut_off.terms < terms],
        list(zip(ranks.tolist(), counts[ranks - 1].tolist(), strict=True)),
    )


def _top_ranks(vocabulary: Vocabulary, counts: Array, top: int) -> list[Rank]:
    contenders = (vocabulary.tally.tf >= counts[:top][-1]).nonzero()[0]
    terms = [vocabulary.terms[index] for index in contenders]
    tally = vocabulary.tally.take(contenders)
    tally.first_seen = None  # so that a corpus and its vocabulary rank ties alike
    order = ranked(terms, tally, "tf")[:top]
    return [Rank(rank, terms[at], int(tally.tf[at]), int(counts[0]) / rank) for rank, at in enumerate(order, 1)]


def _heaps(vocabulary: Vocabulary) -> Heaps | None:
    first_seen = vocabulary.tally.first_seen
    if first_seen is None or vocabulary.filters or vocabulary.tokens < 10 * _HEAPS_FROM_TOKENS:
        return None
    words_read = np.geomspace(_HEAPS_FROM_TOKENS, vocabulary.tokens, 50)
    beta, log_k = _log_log_line(words_read, np.maximum(np.sort(first_seen).searchsorted(words_read), 1))
    return Heaps(float(np.exp(log_k)), beta)


def _log_log_line(x: Array, y: Array) -> tuple[float, float]:
    slope, intercept = np.polyfit(np.log(x), np.log(y), 1)
    return float(slope), float(intercept)


def _warn_of_distortions(vocabulary: Vocabulary) -> None:
    rules = [f"--{rule}" for rule in ("stop-words", "drop") if vocabulary.dropped_tokens.get(rule)]
    if rules := rules + [str(rule) for rule in vocabulary.filters if rule.dropped]:
        warn(f"The input was filtered ({some(rules)}), which bends the curve and its fit. Use the unfiltered corpus.")
