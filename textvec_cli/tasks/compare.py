"""`compare`: how B's words differ from A's, and which of B's texts are in A."""

from dataclasses import dataclass, field
from typing import NamedTuple, cast

import numpy as np

from textvec_cli.analysis.drift import Drift, Move, largest_moves, measure_drift
from textvec_cli.analysis.expectations import limit_check
from textvec_cli.counting.hash_tables import ABSENT
from textvec_cli.counting.word_columns import places_in
from textvec_cli.errors import TextvecError, plural, warn
from textvec_cli.model.amounts import parse_amount, parse_share
from textvec_cli.model.arrays import Array, among, taken
from textvec_cli.model.matrix import EMPTY_TEXT, Check, Matrix, texts_among
from textvec_cli.model.vocabulary import Vocabulary, differing_settings
from textvec_cli.options.looking import CompareOptions
from textvec_cli.pipeline.job import Job
from textvec_cli.storage.loading import load_saved

_NOTHING_NEW = "no new rows"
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
    unknown: int | None = None  # how many of the eligible words A has no column for
    unknown_rate: float | None = None
    unknown_at_most: int | None = None  # more than `unknown` if B has words that it kept no column for
    drift: Drift | None = None
    moved: list[Move] = field(default_factory=list)
    not_measured: str | None = None  # why some of the above are None
    has_words: bool = True  # on both sides
    checks: list[Check] = field(default_factory=list)
    passed: bool = True


class _Side(NamedTuple):
    """What a comparison needs to know about A or about B, whether that is a vocabulary or a matrix."""

    vocabulary: Vocabulary
    counts: Array | None  # by column; None if weights hide them
    unknown: int  # words that have no column in this side's own vocabulary
    eligible: int
    documents: int
    tokens: int
    is_fitted: bool  # whether the vocabulary is of this text; then a term with no column is rare or was dropped


class _Both(NamedTuple):
    """The terms that occur on either side, A's first. Each array has a row for A and one for B."""

    terms: Array  # of strings
    columns: Array  # ABSENT where the side has none
    counts: Array

    @classmethod
    def of(cls, a: _Side, b: _Side, b_in_a: Array) -> _Both:
        counts_a, counts_b = (np.append(cast(Array, side.counts), [0]) for side in (a, b))  # ABSENT picks the 0
        a_in_b = np.full(len(counts_a), ABSENT)
        a_in_b[b_in_a] = np.arange(len(b_in_a))
        of_a, of_b = counts_a.nonzero()[0], ((counts_b[:-1] > 0) & (counts_a[b_in_a] == 0)).nonzero()[0]
        columns = np.array([np.append(of_a, b_in_a[of_b]), np.append(a_in_b[of_a], of_b)])
        terms = np.append(np.array(a.vocabulary.terms, object)[of_a], np.array(b.vocabulary.terms, object)[of_b])
        return cls(terms, columns, np.array([counts_a[columns[0]], counts_b[columns[1]]]))


def compare(a: Vocabulary | Matrix, b: Vocabulary | Matrix, new_only: bool, top: int) -> Comparison:
    overlap, new_rows = None, None
    if isinstance(a, Matrix) and isinstance(b, Matrix):
        is_shared = texts_among(b, a)
        shared = is_shared.nonzero()[0]
        examples = [(b.ids[row], a.ids[int((a.text_hash == b.text_hash[row]).argmax())]) for row in shared[:top]]
        overlap = Overlap(len(shared), b.documents, examples)
        # Empty texts never count as overlap. For --new-only, B's are new only beyond the number that A has.
        is_empty = b.text_hash == EMPTY_TEXT
        is_old = is_shared | (is_empty & (is_empty.cumsum() <= np.count_nonzero(a.text_hash == EMPTY_TEXT)))
        new_rows = (~is_old).nonzero()[0] if new_only else None
    first, second = _side_of(a), _side_of(b, new_rows)
    _require_same_words(first.vocabulary, second.vocabulary)
    report = Comparison((first.documents, second.documents), (first.tokens, second.tokens), overlap)

    b_in_a = places_in(first.vocabulary.terms, second.vocabulary.terms)
    both = _Both.of(first, second, b_in_a) if first.counts is not None and second.counts is not None else None
    if both is not None:
        report.gained, report.lost = (
            _only_in(second, both.columns[1], both.counts[0], top),
            _only_in(first, both.columns[0], both.counts[1], top),
        )
    if not (first.vocabulary.analyzer.has_single_words and second.vocabulary.analyzer.has_single_words):
        report.not_measured = "it goes by single words, which need --ngram-range 1 N"
        return report
    if unknown := _unknown_words(first, second, b_in_a):
        report.unknown, report.unknown_at_most, report.eligible_words = unknown
        report.unknown_rate = report.unknown / max(report.eligible_words, 1)
    if both is None:
        report.not_measured = "it needs plain counts, from --weight count and no --sequence"
        return report
    words, counts_a, counts_b, occurs = _comparable_counts(first, second, both)
    if not (counts_a.any() and counts_b.any()):
        report.has_words = False
        report.not_measured = f"{'B' if counts_a.any() else 'A'} has no words"
        return report
    report.drift, report.moved = (
        measure_drift(counts_a, counts_b),
        largest_moves(words, counts_a, counts_b, occurs, top),
    )
    return report


def unknown_words(report: Comparison) -> str:
    fewest, most, total = report.unknown or 0, report.unknown_at_most or 0, max(report.eligible_words, 1)
    if fewest == most:
        return f"{plural(most, 'word')} of B ({most / total:.2%})"
    return f"{fewest:,} to {plural(most, 'word')} of B ({fewest / total:.2%} to {most / total:.2%})"


def unknown_words_check(report: Comparison, limit: str) -> Check:
    """Checks `--max-oov`. The number of unknown words may be known only as a range.

    The check passes if the whole range is within the limit, and fails if none of it is. Otherwise it raises an error.
    """
    name, allowed = f"--max-oov {limit}", parse_amount("--max-oov", limit, report.eligible_words)
    if not report.documents[1]:
        return Check(name, True, _NOTHING_NEW)
    if report.unknown is None or report.unknown_at_most is None:
        raise TextvecError(f"--max-oov cannot be checked on these files: {report.not_measured}.")
    if report.unknown == report.unknown_at_most:
        return limit_check("--max-oov", limit, report.unknown, report.eligible_words, "words")
    if report.unknown <= allowed < report.unknown_at_most:
        raise TextvecError(
            f"{name} cannot be decided: {unknown_words(report)} are unknown to A, and B has no columns for the "
            "words in doubt. Make B again with `textvec vectorize CORPUS --vocab A`."
        )
    return Check(name, report.unknown_at_most <= allowed, unknown_words(report))


def drift_check(report: Comparison, limit: str) -> Check:
    name, allowed = f"--max-drift {limit}", parse_share("--max-drift", limit)
    if not report.documents[1]:
        return Check(name, True, _NOTHING_NEW)
    if not report.has_words:
        return Check(name, False, "no words to judge")
    if report.drift is None:
        raise TextvecError(f"--max-drift cannot be checked on these files: {report.not_measured}.")
    return Check(name, report.drift.excess <= allowed, f"{report.drift.excess:.3f} bits over chance")


def overlap_check(report: Comparison, limit: str) -> Check:
    assert report.overlap is not None, "only two matrices take this check"
    return limit_check("--max-overlap", limit, report.overlap.texts, report.overlap.rows, "texts")


def _side_of(saved: Vocabulary | Matrix, only_rows: Array | None = None) -> _Side:
    def by_term(counts: Array) -> Array:
        return counts[: len(vocabulary.terms)].astype(np.int64)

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
    differences = [name for name in differing_settings(a, b) if name != "order"]
    if serious := [name for name in differences if name not in _ONLY_NARROW_THE_WORDS]:
        raise TextvecError(
            f"A and B differ in {', '.join(serious)}, so their terms do not mean the same. "
            "Make both with the same word options, or vectorize B with A's --vocab."
        )
    if differences:
        warn(f"A and B differ in {', '.join(differences)}, which shows as drift.")


def _only_in(side: _Side, columns: Array, other_counts: Array, top: int) -> Change:
    columns = np.sort(columns[other_counts == 0])
    most_frequent = columns[(-cast(Array, side.counts)[columns]).argsort(kind="stable")[:top]]
    return Change(len(columns), taken(side.vocabulary.terms, most_frequent))


def _unknown_words(a: _Side, b: _Side, b_in_a: Array) -> tuple[int, int, int] | None:
    """Returns the fewest and the most of B's tokens that can be unknown to A, and the total to compare them with.

    It is a range because B does not record the words that it has no column for, or that its own rules dropped. The
    result is None if it depends on counts that B's weights hide.
    """
    absent = ((b_in_a == ABSENT) & b.vocabulary.is_single_word).nonzero()[0]
    if b.counts is None and len(absent):
        return None
    words, counts = taken(b.vocabulary.terms, absent), absent if b.counts is None else b.counts[absent]
    is_dropped_by_a = among(words, a.vocabulary.listed(words).union(a.vocabulary.analyzer.rejected(words)))
    named, eligible = int(counts[~is_dropped_by_a].sum()), b.eligible - int(counts[is_dropped_by_a].sum())
    rules_of_a, rules_of_b = _word_rules(a.vocabulary), _word_rules(b.vocabulary)
    hidden = 0 if rules_of_b <= rules_of_a else b.tokens - b.eligible
    lacks_no_column = np.count_nonzero(b_in_a != ABSENT) == len(a.vocabulary.terms)
    surely_unknown = b.unknown if lacks_no_column and rules_of_a <= rules_of_b else 0
    return named + surely_unknown, named + b.unknown + hidden, eligible + hidden


def _word_rules(vocabulary: Vocabulary) -> set[tuple[object, ...]]:
    """Returns the vocabulary's word rules as a set, so that a subset means rules that are no stricter."""
    analyzer = vocabulary.analyzer
    rules: set[tuple[object, ...]] = {
        (rule.rule, rule.cutoff, rule.words, rule.prefixes) for rule in vocabulary.word_lists
    }
    rules |= {("min-length", length) for length in range(2, min(analyzer.min_length, 100) + 1)}
    rules |= {("word", word) for word in (*analyzer.stop_words, *analyzer.drop) if word not in analyzer.always_keep}
    rules |= {("prefix", prefix) for prefix in (*analyzer.stop_words_prefixes, *analyzer.drop_prefixes)}
    return rules | {(name, value) for name in ("max_length", "drop_numbers") if (value := getattr(analyzer, name))}


def _comparable_counts(a: _Side, b: _Side, both: _Both) -> tuple[Array, Array, Array, Array]:
    """Returns the words to compare, each side's counts with a last one for all other words, and where they are known.

    If one side has no column for a word, its count there is hidden among that side's unknown words, so the word goes
    into the last count on both sides. The exception is a side that was fitted on its own text, where such a word must
    be rare. If the word is frequent on the other side, it is kept, and the fitted side gets the highest count that a
    rare word could have.
    """
    sides = (a, b)
    terms = both.terms.tolist()
    is_word = ~among(terms, a.vocabulary.listed(terms) | b.vocabulary.listed(terms))
    for side, columns in zip(sides, both.columns, strict=True):
        is_word &= np.append(side.vocabulary.is_single_word, True)[columns]
    words, counts = both.terms[is_word], both.counts[:, is_word]
    occurs = counts > 0
    buckets = [side.unknown for side in sides]
    is_pooled = np.zeros(len(words), bool)
    for this, side in enumerate(sides):
        is_unknown = (both.columns[this][is_word] == ABSENT) & (side.unknown > 0)
        if side.is_fitted:
            rare = int(side.vocabulary.tally.tf.min())
            others = counts[1 - this]
            expected = others * side.eligible / max(sides[1 - this].eligible, 1)
            is_missed = is_unknown & (np.minimum(others, expected) > rare)
            missed = words[is_missed].tolist()
            is_missed[is_missed.nonzero()[0]] = ~among(missed, side.vocabulary.dropped_though_frequent(missed))
            counts[this][is_missed] = min(rare, side.unknown // max(int(is_missed.sum()), 1))
            buckets[this] -= int(counts[this][is_missed].sum())
            is_unknown &= ~is_missed
        is_pooled |= is_unknown
    with_bucket = [
        np.append(each[~is_pooled], each[is_pooled].sum() + rest) for each, rest in zip(counts, buckets, strict=True)
    ]
    return words[~is_pooled], with_bucket[0], with_bucket[1], occurs[:, ~is_pooled] | (counts[:, ~is_pooled] == 0)


def compare_files(job: Job, options: CompareOptions) -> Comparison:
    a, b = map(load_saved, job.sources)
    if isinstance(a, Vocabulary) or isinstance(b, Vocabulary):
        options = options.without(["new_only", "max_overlap"], "on a vocabulary, which has no texts")
    report = compare(a, b, options.new_only, options.top)
    limits = (
        (options.max_oov, unknown_words_check),
        (options.max_drift, drift_check),
        (options.max_overlap, overlap_check),
    )
    report.checks = [check(report, limit) for limit, check in limits if limit is not None]
    report.passed = all(check.passed for check in report.checks)
    return report
