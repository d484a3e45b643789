"""Three scores of how much commoner a term is in one set of documents than in another."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from textvec_cli.analysis.g_squared import g_squared_of_rates
from textvec_cli.model.arrays import Array

_ROUNDING = 1e-11


class Side(NamedTuple):
    """One side of a comparison. Each array has a value for each term; a share is a count over its document's length."""

    documents: int
    words: int
    tf: Array
    df: Array
    share_sum: Array
    squared_share_sum: Array

    @property
    def rate(self) -> Array:
        return self.tf / max(self.words, 1)


def _welch(group: Side, rest: Side) -> Array:
    """Welch's t on the documents' shares. It is infinite if they differ between the sides and not within them."""
    mean, rest_mean = group.share_sum / group.documents, rest.share_sum / rest.documents
    error = np.sqrt(_variance_of_mean(group) + _variance_of_mean(rest))
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(mean > rest_mean * (1 + _ROUNDING), (mean - rest_mean) / error, 0)


def _variance_of_mean(side: Side) -> Array:
    spread = side.squared_share_sum - side.share_sum**2 / side.documents
    return np.where(spread > _ROUNDING * side.squared_share_sum, spread, 0) / (side.documents * (side.documents - 1))


def _log_likelihood(group: Side, rest: Side) -> Array:
    return np.where(group.rate > rest.rate, g_squared_of_rates(group.tf, group.words, rest.tf, rest.words), 0)


def _chi2(group: Side, rest: Side) -> Array:
    """scikit-learn's: a side is expected to have the term in proportion to its documents."""
    per_document = (group.tf + rest.tf) / (group.documents + rest.documents)
    excess = group.tf - per_document * group.documents
    # Longer documents alone would give every term an excess, so the rate must be higher too.
    is_commoner = (group.tf * rest.documents > rest.tf * group.documents) & (group.rate > rest.rate)
    return np.where(is_commoner, excess**2 / per_document * (1 / group.documents + 1 / rest.documents), 0)


class Method(NamedTuple):
    score: Callable[[Side, Side], Array]  # 0 for a term that is no commoner in the group
    score_name: str
    fewest_documents: int = 1  # on each side


METHODS = {
    "welch": Method(_welch, "Welch's t", fewest_documents=2),
    "log-likelihood": Method(_log_likelihood, "log-likelihood"),
    "chi2": Method(_chi2, "chi-squared"),
}
