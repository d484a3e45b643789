"""How B's words differ from A's, and which of B's texts are in A."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from textvec_cli.errors import TextvecError, warn
from textvec_cli.model.arrays import Array
from textvec_cli.model.integrity import Check
from textvec_cli.model.matrix import EMPTY_TEXT, Matrix, columns_in, have_words
from textvec_cli.model.rows import UNKNOWN
from textvec_cli.model.vocabulary import Vocabulary, differing_settings

_SHUFFLES = 5
_SEED = 0
_ONLY_NARROW_THE_WORDS = {
    "min-length",
    "max-length",
    "stop-words",
    "drop",
    "drop-numbers",
    "always-keep",
    "ngram-range",
}


@dataclass
class Change:
    terms: int
    most_frequent: list[str]


@dataclass
class Move:
    term: str
    per_million_a: float
    per_million_b: float
    log_likelihood: float


@dataclass
class Drift:
    """Jensen-Shannon divergence, in bits."""

    divergence: float
    chance: float  # what two samples of these sizes from one source would give
    excess: float


@dataclass
class Overlap:
    texts: int  # of B that are also in A
    rows: int  # of B
    examples: list[tuple[str, str]]  # the id in B, and in A


@dataclass
class Comparison:
    documents: tuple[int, int]
    tokens: tuple[int, int]
    gained: Change
    lost: Change
    eligible_words: int  # of B: those that passed the word rules
    unknown: int  # those of them that A has no column for
    unknown_rate: float
    drift: Drift | None
    moved: list[Move]
    overlap: Overlap | None
    checks: list[Check] = field(default_factory=list)
    passed: bool = True


class _Side(NamedTuple):
    vocabulary: Vocabulary
    counts: Array | None  # by column; None if weights hide them
    unnamed: int  # words that passed the word rules and have no column
    eligible_words: int
    documents: int
    tokens: int


def compare(a: Vocabulary | Matrix, b: Vocabulary | Matrix, new_only: bool, top: int) -> Comparison:
    overlap, new_rows = None, None
    if isinstance(a, Matrix) and isinstance(b, Matrix):
        is_shared = np.isin(b.text_hash, a.text_hash) & (b.text_hash != EMPTY_TEXT)
        examples = [
            (b.ids[row], a.ids[int((a.text_hash == b.text_hash[row]).argmax())]) for row in is_shared.nonzero()[0][:top]
        ]
        overlap = Overlap(int(is_shared.sum()), b.documents, examples)
        new_rows = (~is_shared & (b.text_hash != EMPTY_TEXT)).nonzero()[0] if new_only else None
    first, second = _side(a), _side(b, new_rows)
    _require_same_words(first.vocabulary, second.vocabulary)

    # B's terms that A lacks follow A's own.
    terms_a, terms_b = first.vocabulary.terms, second.vocabulary.terms
    columns = columns_in(first.vocabulary, terms_b)
    is_gained, is_unknown = columns < 0, columns == UNKNOWN
    terms = terms_a + [terms_b[index] for index in is_gained.nonzero()[0]]
    columns[is_gained] = np.arange(len(terms_a), len(terms))
    in_a, in_b = np.arange(len(terms)) < len(terms_a), np.bincount(columns, minlength=len(terms)) > 0
    counts_a = np.bincount(np.arange(len(terms_a)), _best_counts(first), len(terms))
    counts_b = np.bincount(columns, _best_counts(second), len(terms))

    if second.counts is None and is_unknown.any():
        raise TextvecError("B is weighted, which hides its counts. Vectorize it with A's --vocab, or --weight count.")
    unknown = int(_best_counts(second)[is_unknown].sum())
    if in_b[in_a].all():
        unknown += second.unnamed
    elif second.unnamed:
        warn("B's column rules dropped words that A may or may not know. For the whole rate, leave them out.")

    drift, moved = None, []
    if first.counts is not None and second.counts is not None:
        # A term that one side may have dropped cannot be compared alone, so all such share one bucket.
        is_pooled = (~in_a & (first.unnamed > 0)) | (~in_b & (second.unnamed > 0))
        is_alone = ~is_pooled & _is_shortest(terms, first.vocabulary)
        is_pooled &= _is_shortest(terms, first.vocabulary)
        pooled_a = np.append(counts_a[is_alone], counts_a[is_pooled].sum() + first.unnamed)
        pooled_b = np.append(counts_b[is_alone], counts_b[is_pooled].sum() + second.unnamed)
        drift = _drift(pooled_a, pooled_b)
        moved = _moves([terms[index] for index in is_alone.nonzero()[0]], pooled_a, pooled_b, top)
    return Comparison(
        (first.documents, second.documents),
        (first.tokens, second.tokens),
        _change(terms, counts_b, ~in_a & (counts_b > 0), top),
        _change(terms, counts_a, ~in_b, top),
        second.eligible_words,
        unknown,
        unknown / max(second.eligible_words, 1),
        drift,
        moved,
        overlap,
    )


def _side(saved: Vocabulary | Matrix, only_rows: Array | None = None) -> _Side:
    if isinstance(saved, Vocabulary):
        saved.require_statistics("compare")
        eligible = saved.tokens - sum(saved.dropped_tokens.values())
        named = int(saved.tally.tf[have_words(saved.terms, 1, saved)].sum())
        return _Side(saved, saved.tally.tf, eligible - named if named else 0, eligible, saved.documents, saved.tokens)
    vocabulary, rows, counts, eligible = saved.vocabulary, saved.rows, None, saved.eligible_words
    if only_rows is not None:
        rows = saved.counts("--new-only").take(only_rows)
        counts = rows.column_sums(len(vocabulary.terms))
        eligible = int(counts[_is_shortest(vocabulary.terms, vocabulary)].sum() + rows.unknown.sum())
    elif saved.weighting.is_plain_counts:
        counts = rows.column_sums(saved.width)[: len(vocabulary.terms)]
    elif (vocabulary.documents, vocabulary.tokens) == (saved.documents, rows.lengths.sum()):
        counts = vocabulary.tally.tf  # it was fitted on these very rows
    return _Side(vocabulary, counts, int(rows.unknown.sum()), eligible, len(rows), int(rows.lengths.sum()))


def _best_counts(side: _Side) -> Array:
    return side.vocabulary.tally.tf if side.counts is None else side.counts


def _is_shortest(terms: list[str], vocabulary: Vocabulary) -> Array:
    """Which terms are single words, or the shortest n-grams if there are none. Longer ones count words twice."""
    return have_words(terms, vocabulary.analyzer.ngram_sizes[0], vocabulary)


def _require_same_words(a: Vocabulary, b: Vocabulary) -> None:
    differences = [name for name in differing_settings(a.analyzer, b.analyzer) if name != "order"]
    if serious := [name for name in differences if name not in _ONLY_NARROW_THE_WORDS]:
        raise TextvecError(
            f"A and B differ in {', '.join(serious)}, so their terms do not mean the same. "
            "Make both with the same word options, or vectorize B with A's --vocab."
        )
    if differences:
        warn(f"A and B differ in {', '.join(differences)}, which shows as drift.")


def _change(terms: list[str], counts: Array, which: Array, top: int) -> Change:
    indices = which.nonzero()[0]
    return Change(len(indices), [terms[index] for index in indices[(-counts[indices]).argsort(kind="stable")[:top]]])


def _drift(a: Array, b: Array) -> Drift:
    """Chance is measured by dealing the words of both out again at random, in the same proportion."""
    both, random = (a + b).astype(np.int64), np.random.default_rng(_SEED)
    deals = (random.binomial(both, b.sum() / max(both.sum(), 1)) for _ in range(_SHUFFLES))
    divergence, chance = (
        _jensen_shannon(a, b),
        float(np.mean([_jensen_shannon(both - dealt, dealt) for dealt in deals])),
    )
    return Drift(divergence, chance, max(divergence - chance, 0))


def _jensen_shannon(a: Array, b: Array) -> float:
    if not (a.any() and b.any()):
        return 0.0
    p, q = a / a.sum(), b / b.sum()
    middle = (p + q) / 2
    return float((_x_log_ratio(p, middle) + _x_log_ratio(q, middle)).sum() / 2 / np.log(2))


def _moves(terms: list[str], a: Array, b: Array, top: int) -> list[Move]:
    """By log-likelihood, as in Rayson and Garside, 2000. The last count is the bucket, which has no term."""
    if not (a.any() and b.any()):
        return []
    share_of_b = b.sum() / (a.sum() + b.sum())
    score = 2 * (_x_log_ratio(a, (a + b) * (1 - share_of_b)) + _x_log_ratio(b, (a + b) * share_of_b))[:-1]
    rate_a, rate_b = a / a.sum() * 1e6, b / b.sum() * 1e6
    order = (-score).argsort(kind="stable")[:top]
    return [Move(terms[at], float(rate_a[at]), float(rate_b[at]), float(score[at])) for at in order if score[at] > 1e-9]


def _x_log_ratio(x: Array, y: Array) -> Array:
    """x log(x / y), which is 0 where x is."""
    terms: Array = x * np.log(np.divide(x, y, out=np.ones(len(x)), where=x > 0))
    return terms
