"""How likely a count is by chance. SciPy has these tests too, but takes longer to import than a batch to check."""

from math import exp, lgamma, log

_NEGLIGIBLE = 1e-12


def fisher_p(found: int, total: int, other_found: int, other_total: int) -> float:
    """Fisher's one-sided test: the chance of `found` or more in `total`, if both groups have one rate."""
    both = found + other_found
    if found * other_total <= other_found * total:
        return 1.0  # no rule asks how unremarkable a lower rate is

    def log_choose(n: int, k: int) -> float:
        return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)

    term = exp(log_choose(total, found) + log_choose(other_total, other_found) - log_choose(total + other_total, both))
    chance = 0.0
    for here in range(found, min(total, both) + 1):
        chance += term
        term *= (total - here) * (both - here) / ((here + 1) * (other_total - both + here + 1))
        if term <= chance * _NEGLIGIBLE:
            break
    return chance


def poisson_p(found: int, expected: float) -> float:
    """The chance of `found` or more, where `expected` is the mean."""
    if found <= expected:
        return 1.0
    term, chance = exp(found * log(expected) - expected - lgamma(found + 1)), 0.0
    while term > chance * _NEGLIGIBLE:
        chance += term
        found += 1
        term *= expected / found
    return chance
