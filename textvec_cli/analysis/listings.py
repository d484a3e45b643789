"""The listings of `inspect`: a slice of the terms, one document's row, and what each `--min-df` would leave."""

import re
from dataclasses import dataclass

import numpy as np

from textvec_cli.errors import TextvecError
from textvec_cli.model.matrix import Matrix
from textvec_cli.model.tally import SHARE_SCALE, ranked
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.model.weighting import Weighting

_SWEEP = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000)


@dataclass
class Term:
    column: int
    term: str
    rank: int | None
    df: int | None = None  # a word list and a reserved column have no counts
    tf: int | None = None
    mean_share: float | None = None


@dataclass
class Entry:
    column: int  # in a sequence, the id
    term: str
    value: float | None


@dataclass
class Document:
    id: str
    row: int
    label: str | None
    length: int
    unknown: int
    entries: list[Entry]
    padding: int | None


@dataclass
class SweepStep:
    min_df: int
    columns: int
    stored_elements: int
    share_of_tokens: float


def parse_slice(text: str) -> slice:
    if match := re.fullmatch(r"(?a)(-?\d{1,18})?(?:(:)(-?\d{1,18})?(?::(-?\d{1,18})?)?)?", text.replace(",", "")):
        start, stop, step = (number and int(number) for number in match.group(1, 3, 4))
        if match[2] and step != 0:
            return slice(start, stop, step)
        if isinstance(start, int) and not match[2]:
            return slice(start, start + 1 or None)
    raise TextvecError(f"--slice {text} is not a slice. Write it as in Python: 20010:20030, -5: or ::2000.")


def list_terms(vocabulary: Vocabulary, weighting: Weighting, which: slice, rank_by: str | None) -> list[Term]:
    """The terms at some columns or, with `rank_by`, at some ranks. Both count from 0, as slices do."""
    tally, names, first = vocabulary.tally, weighting.column_names(vocabulary.terms), weighting.first_term_column

    def term(column: int, rank: int | None) -> Term:
        index = column - first
        if not (vocabulary.documents and 0 <= index < len(tally)):
            return Term(column, names[column], rank)
        mean_share = int(tally.share_sum[index]) / SHARE_SCALE / vocabulary.documents
        return Term(column, names[column], rank, int(tally.df[index]), int(tally.tf[index]), mean_share)

    if not rank_by:
        return [term(column, None) for column in range(len(names))[which]]
    vocabulary.require_statistics("Ranking")
    order = ranked(vocabulary.terms, tally, rank_by).tolist()
    return [term(order[place] + first, place + 1) for place in range(len(order))[which]]


def show_document(matrix: Matrix, document: str) -> Document:
    row, length = matrix.row_of(document), matrix.weighting.sequence
    one, names = matrix.rows.take(np.array([row])), matrix.column_names
    values = [None] * len(one.indices) if length else one.data.tolist()
    entries = [Entry(column, names[column], value) for column, value in zip(one.indices.tolist(), values, strict=True)]
    padding = length - len(entries) if length else None
    return Document(document, row, matrix.label_of(row), int(one.lengths[0]), int(one.unknown[0]), entries, padding)


def sweep(vocabulary: Vocabulary) -> list[SweepStep]:
    vocabulary.require_statistics("--sweep")
    df, tf = vocabulary.tally.df, vocabulary.tally.tf
    bounds = [int(df.min()), *(bound for bound in _SWEEP if df.min() < bound <= df.max())]
    return [
        SweepStep(bound, int((df >= bound).sum()), int(df[df >= bound].sum()), float(tf[df >= bound].sum() / tf.sum()))
        for bound in bounds
    ]
