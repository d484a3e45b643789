"""The listings of `inspect`: a slice of the terms, documents' rows, and what each `--min-df` would leave."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, repeat

import numpy as np

from textvec_cli.errors import TextvecError
from textvec_cli.model.arrays import Array, offsets_of, row_groups, row_numbers, sizes_of, taken
from textvec_cli.model.matrix import Matrix
from textvec_cli.model.rows import Rows
from textvec_cli.model.tally import SHARE_SCALE, ranked
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.model.weighting import Weighting
from textvec_cli.options.looking import EVERY_ROW

_ENTRIES_AT_A_TIME = 1 << 15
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


def documents_in_batches(matrix: Matrix, ids: Sequence[str], top: int | None) -> Iterator[tuple[Array, Rows]]:
    """Returns the numbers of some rows, and the rows, a few at a time. With `top`, a row has its highest values."""
    numbers = np.arange(matrix.documents) if EVERY_ROW in ids else np.array(list(map(matrix.row_of, ids)), np.intp)
    if top and ids:
        matrix.require_bag("--top with --doc")
    offsets = offsets_of(sizes_of(matrix.rows.indptr)[numbers])
    batches = (numbers[first:last] for first, last in row_groups(offsets, _ENTRIES_AT_A_TIME, _ENTRIES_AT_A_TIME))
    return ((some, _highest(matrix.rows.take(some), top) if top else matrix.rows.take(some)) for some in batches)


def _highest(rows: Rows, top: int) -> Rows:
    """Equal values stay in the order of their columns."""
    row_of = row_numbers(rows.indptr)
    order = np.lexsort((-rows.data.astype(np.float64), row_of))
    ordered = replace(rows, indices=rows.indices[order], data=rows.data[order])
    return ordered.kept(np.arange(len(order)) - rows.indptr[row_of] < top)


def documents_of(matrix: Matrix, numbers: Array, rows: Rows) -> Iterator[Document]:
    length, names, columns = matrix.weighting.sequence, matrix.column_names, rows.indices.tolist()
    entries = list(map(Entry, columns, taken(names, rows.indices), repeat(None) if length else rows.data.tolist()))
    spans = pairwise(rows.indptr.tolist())
    for row, (start, end), *words in zip(numbers.tolist(), spans, rows.lengths, rows.unknown, strict=True):
        padding = length - (end - start) if length else None
        size, unknown = map(int, words)
        yield Document(matrix.ids[row], row, matrix.label_of(row), size, unknown, entries[start:end], padding)


def sweep(vocabulary: Vocabulary) -> list[SweepStep]:
    vocabulary.require_statistics("--sweep")
    df, tf = vocabulary.tally.df, vocabulary.tally.tf
    bounds = [int(df.min()), *(bound for bound in _SWEEP if df.min() < bound <= df.max())]
    return [
        SweepStep(bound, int((df >= bound).sum()), int(df[df >= bound].sum()), float(tf[df >= bound].sum() / tf.sum()))
        for bound in bounds
    ]
