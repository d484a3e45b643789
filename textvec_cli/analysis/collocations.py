"""Scoring pairs of adjacent words by how much more often they stand together than chance would have them."""

from dataclasses import dataclass

import numpy as np

from textvec_cli.analysis.g_squared import g_squared
from textvec_cli.model.arrays import Array
from textvec_cli.model.columns import taken
from textvec_cli.model.vocabulary import Vocabulary


@dataclass
class Phrase:
    phrase: str
    count: int
    score: float


@dataclass
class Phrases:
    method: str
    documents: int
    words: int
    phrases: list[Phrase]


def best_phrases(counted: Vocabulary, method: str, top: int) -> Phrases:
    """`counted` has the pairs, and each of their words, in alphabetical order. That order settles ties."""
    terms, counts, total = counted.terms, counted.tally.tf.astype(np.float64), float(counted.tokens)
    columns = np.array([column for column, term in enumerate(terms) if " " in term], np.int64)
    column_of = {term: column for column, term in enumerate(terms) if " " not in term}
    words = " ".join(taken(terms, columns)).split(" ") if len(columns) else []
    word_counts = counts[np.fromiter(map(column_of.__getitem__, words), np.int64, len(words))]
    together, first, second = counts[columns], word_counts[::2], word_counts[1::2]
    scores = (_likelihood_ratio if method == "llr" else _normalized_pmi)(together, first, second, total)
    # The ratio is high for words that avoid each other too.
    attracted = (together * total > first * second).nonzero()[0]
    best = attracted[(-scores[attracted]).argsort(kind="stable")[:top]]
    phrases = [Phrase(terms[columns[at]], int(together[at]), float(scores[at])) for at in best]
    return Phrases(method, counted.documents, counted.tokens, phrases)


def _likelihood_ratio(together: Array, first: Array, second: Array, total: float) -> Array:
    """Dunning's G², on the table of: both words, the first alone, the second alone, and neither."""
    observed = np.array([together, first - together, second - together, total - first - second + together])
    expected = np.array(
        [first * second, first * (total - second), (total - first) * second, (total - first) * (total - second)]
    )
    return g_squared(observed, expected / total)


def _normalized_pmi(together: Array, first: Array, second: Array, total: float) -> Array:
    """Bouma's measure: 0 by chance, and 1 if neither word occurs without the other."""
    scores: Array = np.log(together * total / (first * second)) / np.log(total / together)
    return scores
