"""Three scores of how much commoner a term is in one set of documents than in another."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from textvec_cli.model.arrays import Array


def g_squared(observed: Array, expected: Array) -> Array:
    """Returns G-squared for each column. The arrays have a column for each term and a row for each table cell."""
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


_ROUNDING = 1e-11


class Size(NamedTuple):
    """How much text a set of documents has."""

    documents: int
    documents_with_words: int
    words: int
    inverse_length_sum: float  # over the documents with words

    @classmethod
    def of(cls, lengths: Array) -> Size:
        with_words = lengths[lengths > 0]
        return cls(len(lengths), len(with_words), int(lengths.sum()), float((1 / with_words).sum()))

    def without(self, part: Size) -> Size:
        return Size._make(whole - some for whole, some in zip(self, part, strict=True))


class Side(NamedTuple):
    """One side of a comparison. Each array has a value for each term; a share is a count over its document's length."""

    size: Size
    tf: Array
    df: Array
    share_sum: Array
    squared_share_sum: Array

    @property
    def rate(self) -> Array:
        return self.tf / max(self.size.words, 1)

    @property
    def mean_share(self) -> Array:
        """An empty document has no shares. To count them as 0 would make every word seem rarer on its side."""
        return self.share_sum / max(self.size.documents_with_words, 1)


def _welch(group: Side, rest: Side) -> Array:
    """Welch's t on the documents' shares. The group has every term that is scored, so the error is never 0."""
    error = np.sqrt(_variance_of_mean(group) + _variance_of_mean(rest))
    is_commoner = group.mean_share > rest.mean_share * (1 + _ROUNDING)
    scores: Array = np.where(is_commoner, (group.mean_share - rest.mean_share) / error, 0)
    return scores


def _variance_of_mean(side: Side) -> Array:
    """Returns the variance of each term's mean share, but no less than drawing words at random would give.

    A few documents can agree by luck. A word that two texts of 100 words have once each shows no variance at all.
    """
    documents = max(side.size.documents_with_words, 1)
    observed = (side.squared_share_sum - side.share_sum * side.mean_share) / max(documents - 1, 1)
    from_sampling = side.mean_share * side.size.inverse_length_sum / documents
    variance: Array = np.maximum(observed, from_sampling) / documents
    return variance


def _log_likelihood(group: Side, rest: Side) -> Array:
    scores = g_squared_of_rates(group.tf, group.size.words, rest.tf, rest.size.words)
    return np.where(group.rate > rest.rate, scores, 0)


def _chi2(group: Side, rest: Side) -> Array:
    """Chi-squared as in scikit-learn: each side's expected count is in proportion to its number of documents."""
    ours, theirs = group.size.documents, rest.size.documents
    per_document = (group.tf + rest.tf) / (ours + theirs)
    excess = group.tf - per_document * ours
    # Longer documents alone would give every term an excess, so the rate must be higher too.
    is_commoner = (group.tf * theirs > rest.tf * ours) & (group.rate > rest.rate)
    scores: Array = np.where(is_commoner, excess**2 / per_document * (1 / ours + 1 / theirs), 0)
    return scores


def log_ratios(group: Side, rest: Side) -> Array:
    """Hardie's Log Ratio: how many times the rest's rate must double to be the group's. A count of 0 is 0.5."""
    ours, theirs = (np.maximum(side.tf, 0.5) / max(side.size.words, 1) for side in (group, rest))
    ratios: Array = np.log2(ours / theirs)
    return ratios


class Method(NamedTuple):
    score: Callable[[Side, Side], Array]  # 0 for a term that is no commoner in the group
    score_name: str
    fewest_documents: int = 1  # on each side


METHODS = {
    "welch": Method(_welch, "Welch's t", fewest_documents=2),
    "log-likelihood": Method(_log_likelihood, "log-likelihood"),
    "llr": Method(_log_likelihood, "log-likelihood"),
    "chi2": Method(_chi2, "chi-squared"),
}
