"""How B's words differ from A's, and which of B's texts are in A."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from textvec_cli.analysis.drift import Drift, Move, largest_moves, measure_drift
from textvec_cli.errors import TextvecError, warn
from textvec_cli.model.arrays import Array
from textvec_cli.model.columns import among
from textvec_cli.model.integrity import Check
from textvec_cli.model.matrix import Matrix, texts_among
from textvec_cli.model.vocabulary import Vocabulary, differing_settings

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
class Overlap:
    texts: int  # of B that are also in A
    rows: int  # of B
    examples: list[tuple[str, str]]  # the id in B, and in A


@dataclass
class Comparison:
    documents: tuple[int, int]
    tokens: tuple[int, int]
    overlap: Overlap | None
    gained: Change | None = None
    lost: Change | None = None
    eligible_words: int = 0  # of B: those that passed the word rules and word lists
    unknown: int | None = None  # those of them that A has no column for
    unknown_rate: float | None = None
    drift: Drift | None = None
    moved: list[Move] = field(default_factory=list)
    not_measured: str | None = None  # why some of the above are None
    checks: list[Check] = field(default_factory=list)
    passed: bool = True


class _Side(NamedTuple):
    vocabulary: Vocabulary
    counts: dict[str, int] | None  # of the terms that occur; None if weights hide them
    unknown: int  # words that have no column in this side's own vocabulary
    eligible: int
    documents: int
    tokens: int
    is_fitted: bool  # so that a term with no column is known to be rare here, or to have been dropped by name


def compare(a: Vocabulary | Matrix, b: Vocabulary | Matrix, new_only: bool, top: int) -> Comparison:
    overlap, new_rows = None, None
    if isinstance(a, Matrix) and isinstance(b, Matrix):
        is_shared = texts_among(b, a)
        shared = is_shared.nonzero()[0]
        examples = [(b.ids[row], a.ids[int((a.text_hash == b.text_hash[row]).argmax())]) for row in shared[:top]]
        overlap = Overlap(len(shared), b.documents, examples)
        new_rows = (~is_shared).nonzero()[0] if new_only else None
    first, second = _side(a), _side(b, new_rows)
    _require_same_words(first.vocabulary, second.vocabulary)
    report = Comparison((first.documents, second.documents), (first.tokens, second.tokens), overlap)

    if first.counts is not None and second.counts is not None:
        report.gained, report.lost = (
            _only_in(second.counts, first.counts, top),
            _only_in(first.counts, second.counts, top),
        )
    if not (first.vocabulary.analyzer.has_single_words and second.vocabulary.analyzer.has_single_words):
        report.not_measured = "it goes by single words, which need --ngram-range 1 N"
        return report
    report.eligible_words, report.unknown = second.eligible, _unknown_words(first, second)
    if report.unknown is not None:
        report.unknown_rate = report.unknown / max(second.eligible, 1)
    if first.counts is None or second.counts is None:
        report.not_measured = "it needs plain counts, from --weight count and no --sequence"
        return report
    words, counts_a, counts_b = _comparable_counts(first, second)
    report.drift, report.moved = measure_drift(counts_a, counts_b), largest_moves(words, counts_a, counts_b, top)
    return report


def _side(saved: Vocabulary | Matrix, only_rows: Array | None = None) -> _Side:
    def by_term(counts: Array) -> dict[str, int]:
        return {term: int(count) for term, count in zip(vocabulary.terms, counts.tolist(), strict=False) if count}

    vocabulary = saved if isinstance(saved, Vocabulary) else saved.vocabulary
    if isinstance(saved, Vocabulary):
        saved.require_statistics("compare")
        listed = sum(saved.dropped_tokens.values()) + sum(rule.tokens for rule in saved.word_lists)
        eligible, known = saved.tokens - listed, int(saved.tally.tf[saved.is_single_word].sum())
        return _Side(saved, by_term(saved.tally.tf), eligible - known, eligible, saved.documents, saved.tokens, True)
    rows, counts, eligible = saved.rows, None, saved.eligible_words
    is_fitted = only_rows is None and saved.is_fitted_on_its_rows
    if only_rows is not None:
        rows = saved.counts("--new-only").take(only_rows)
        sums = rows.column_sums(len(vocabulary.terms))
        counts, eligible = by_term(sums), int(sums[vocabulary.is_single_word].sum() + rows.unknown.sum())
    elif is_fitted:
        counts = by_term(vocabulary.tally.tf)
    elif saved.weighting.is_plain_counts:
        counts = by_term(rows.column_sums(saved.width))
    return _Side(vocabulary, counts, int(rows.unknown.sum()), eligible, len(rows), int(rows.lengths.sum()), is_fitted)


def _require_same_words(a: Vocabulary, b: Vocabulary) -> None:
    differences = [name for name in differing_settings(a.analyzer, b.analyzer) if name != "order"]
    if serious := [name for name in differences if name not in _ONLY_NARROW_THE_WORDS]:
        raise TextvecError(
            f"A and B differ in {', '.join(serious)}, so their terms do not mean the same. "
            "Make both with the same word options, or vectorize B with A's --vocab."
        )
    if differences:
        warn(f"A and B differ in {', '.join(differences)}, which shows as drift.")


def _only_in(counts: dict[str, int], other: dict[str, int], top: int) -> Change:
    terms = sorted((term for term in counts if term not in other), key=counts.__getitem__, reverse=True)
    return Change(len(terms), terms[:top])


def _unknown_words(a: _Side, b: _Side) -> int | None:
    """B's words that have no column in A."""
    strangers = a.vocabulary.unknown([term for term in b.vocabulary.terms if term not in a.vocabulary.column_of])
    if b.counts is None and strangers:
        return None
    named = sum((b.counts or {}).get(word, 0) for word in strangers)
    if not b.unknown or all(map(b.vocabulary.column_of.__contains__, a.vocabulary.terms)):
        return named + b.unknown
    warn("B has no columns for some of its words, and A may know those, so the unknown rate is a lower bound.")
    return named


def _comparable_counts(a: _Side, b: _Side) -> tuple[list[str], Array, Array]:
    """Words, and each side's counts of them with one more at the end: a bucket for all that cannot be told apart.

    Where one side has no column for a word, its count is somewhere among that side's unknown words, so the word
    joins the bucket on both sides. But a fitted side dropped only rare words. If the other side has far too many
    of a word for that, it stays apart, with the most that a rare word could have.
    """
    sides = (a, b)
    terms = list((a.counts or {}) | (b.counts or {}))
    listed = a.vocabulary.listed(terms) | b.vocabulary.listed(terms)
    is_single = (a if a.vocabulary.analyzer.joins_words else b).vocabulary.analyzer.is_single_word
    words = [term for term in terms if term not in listed and is_single(term)]
    counts = [np.array([(side.counts or {}).get(word, 0) for word in words], np.int64) for side in sides]
    buckets = [side.unknown for side in sides]
    is_pooled = np.zeros(len(words), bool)
    for this, side in enumerate(sides):
        is_unknown = among(words, side.vocabulary.unknown([w for w in words if w not in side.vocabulary.column_of]))
        is_unknown &= side.unknown > 0
        if side.is_fitted:
            rare = int(side.vocabulary.tally.tf.min())
            others = counts[1 - this]
            expected = others * side.eligible / max(sides[1 - this].eligible, 1)
            is_missed = is_unknown & (np.minimum(others, expected) > rare)
            is_missed &= ~among(words, side.vocabulary.dropped_though_frequent(words))
            counts[this][is_missed] = min(rare, side.unknown // max(int(is_missed.sum()), 1))
            buckets[this] -= int(counts[this][is_missed].sum())
            is_unknown &= ~is_missed
        is_pooled |= is_unknown
    with_bucket = [
        np.append(each[~is_pooled], each[is_pooled].sum() + rest) for each, rest in zip(counts, buckets, strict=True)
    ]
    return [words[index] for index in (~is_pooled).nonzero()[0]], with_bucket[0], with_bucket[1]
