"""What a vocabulary or a matrix holds, in brief."""

from dataclasses import dataclass

import numpy as np

from textvec_cli.model.arrays import sizes_of
from textvec_cli.model.column_rules import AlwaysKeep
from textvec_cli.model.matrix import NO_LABEL, Matrix
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.model.weighting import Weighting
from textvec_cli.text.analyzer import Analyzer

_NAMES_PER_SLICE = 6


@dataclass
class Step:
    """What one column rule did: how many terms it dropped, and how many were left."""

    rule: str
    value: str
    cutoff: int | None
    rank_by: str | None
    dropped: int
    left: int
    terms: tuple[str, ...]  # the dropped terms, if the rule drops frequent ones


@dataclass
class VocabularyOverview:
    terms: int
    documents: int
    tokens: int
    fingerprint: str
    analyzer: Analyzer
    dropped_tokens: dict[str, int]
    filters: list[Step]
    feature_names: dict[str, list[str]]


@dataclass
class MatrixOverview:
    form: str
    stored_elements: int
    density: float
    empty_rows: int
    eligible_words: int
    unknown: int
    unknown_rate: float
    labels: dict[str, int]
    unlabelled: int
    skipped_records: int
    weighting: Weighting


def of_vocabulary(vocabulary: Vocabulary) -> VocabularyOverview:
    left = len(vocabulary.terms) + sum(rule.dropped for rule in vocabulary.filters)
    funnel = []
    for rule in vocabulary.filters:
        left -= rule.dropped
        if not isinstance(rule, AlwaysKeep):
            funnel.append(Step(rule.rule, rule.value, rule.cutoff, rule.rank_by, rule.dropped, left, rule.terms))
    return VocabularyOverview(
        len(vocabulary.terms),
        vocabulary.documents,
        vocabulary.tokens,
        vocabulary.fingerprint,
        vocabulary.analyzer,
        vocabulary.dropped_tokens,
        funnel,
        _feature_names(vocabulary.terms),
    )


def of_matrix(matrix: Matrix) -> MatrixOverview:
    empty = unknown = entries = 0
    by_code = np.zeros(len(matrix.label_names) + 1, np.int64)
    for block in matrix.blocks:
        sizes, unknown_by_row = sizes_of(block.indptr), block.unknown
        only_unknown = (unknown_by_row > 0) & matrix.weighting.oov_column  # such a row still has no term
        empty += int((sizes == only_unknown).sum())
        unknown += int(unknown_by_row.sum())
        entries += int(sizes.sum())
        by_code += np.bincount(block.labels - NO_LABEL, minlength=len(by_code))
    stored = matrix.stored_elements if matrix.is_sparse else entries
    return MatrixOverview(
        matrix.form,
        stored,
        stored / max(matrix.shape[0] * matrix.shape[1], 1),
        empty,
        matrix.eligible_words,
        unknown,
        unknown / max(matrix.eligible_words, 1),
        dict(zip(matrix.label_names, by_code[1:].tolist(), strict=True)),
        int(by_code[0]),
        matrix.skipped,
        matrix.weighting,
    )


def _feature_names(terms: list[str]) -> dict[str, list[str]]:
    size = _NAMES_PER_SLICE
    if len(terms) <= 4 * size:
        return {"all": terms}
    middle, step = (len(terms) - size) // 2, len(terms) // size
    return {
        "first": terms[:size],
        "middle": terms[middle : middle + size],
        "last": terms[-size:],
        "spaced": terms[step // 2 :: step][:size],
    }
