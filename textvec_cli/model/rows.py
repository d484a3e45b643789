"""Blocks of rows in CSR form, and the two things done to them: counting and changing columns.

Both pack a row number and a column into one integer key, and sort the keys. NumPy sorts 32-bit integers twice as fast
as 64-bit ones, so rows are taken a few at a time, which lets most keys fit in 32 bits.
"""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np
lazy from scipy.sparse import csr_array

from textvec_cli.model.arrays import Array, joined, offsets_of, ranges, row_groups, row_sums, sizes_of

# What a word without a column maps to.
UNKNOWN = -1  # it is counted in its row's `unknown`
IGNORED = -2  # a rule dropped it

_ELEMENTS_PER_SORT = 1 << 15
_MOST_MAPPED_BLOCKS = 8
_ELEMENTS_PER_SUM = 1 << 16
_FEWEST_ROW_BITS = 5  # with fewer rows to a sort, calling NumPy costs more than 32-bit keys save


@dataclass
class Rows:
    """A block of sparse rows in CSR form, one for each document.

    Row i holds `data[indptr[i]:indptr[i + 1]]`, in the columns that `indices` gives.

    In a block of sequences, `indices` holds the ids in text order, and `data` is empty.
    """

    indptr: Array
    indices: Array
    data: Array
    lengths: Array  # words in the document, before any rule
    unknown: Array  # words that passed the word rules and have no column

    def __len__(self) -> int:
        return len(self.lengths)

    @classmethod
    def stacked(cls, blocks: Iterable[Rows]) -> Rows:
        sizes: list[Array] = []
        columns: list[list[Array]] = [[], [], [], []]
        for number, block in enumerate(blocks):
            sizes.append(sizes_of(block.indptr))
            for column, array in zip(columns, (block.indices, block.data, block.lengths, block.unknown), strict=True):
                # An array that is mapped from the spool keeps a file open, and there may be thousands.
                column.append(array if number < _MOST_MAPPED_BLOCKS or array.flags.owndata else array.copy())
        return cls(offsets_of(joined(sizes)), *map(joined, columns))

    def take(self, rows: Array) -> Rows:
        sizes = sizes_of(self.indptr)[rows]
        entries = ranges(self.indptr[rows], sizes)
        data = self.data[entries] if len(self.data) else self.data
        return Rows(offsets_of(sizes), self.indices[entries], data, self.lengths[rows], self.unknown[rows])

    def kept(self, is_kept: Array) -> Self:
        """Returns the same rows with only some of their entries."""
        indptr = offsets_of(row_sums(is_kept, self.indptr))
        return replace(self, indptr=indptr, indices=self.indices[is_kept], data=self.data[is_kept])

    def per_entry(self, per_row: Array) -> Array:
        """Repeats each row's value once for each entry that the row stores."""
        return per_row.repeat(sizes_of(self.indptr))

    def column_sums(self, width: int) -> Array:
        sums = np.zeros(max(width, int(self.indices.max()) + 1 if len(self.indices) else 0))
        for start in range(0, len(self.indices), _ELEMENTS_PER_SUM):  # `bincount` would copy both arrays whole
            some = slice(start, start + _ELEMENTS_PER_SUM)
            np.add.at(sums, self.indices[some], self.data[some].astype(np.float64))
        return sums

    def as_one_row(self) -> Rows:
        """Adds the rows up into one. A long document is counted in fragments, and this puts it together again."""
        sums = self.column_sums(0).astype(np.int64)
        columns = sums.nonzero()[0].astype(np.int32)
        totals = (np.array([values.sum()]) for values in (self.lengths, self.unknown))
        return Rows(np.array([0, len(columns)]), columns, sums[columns], *totals)


def count(columns: Array, offsets: Array, lengths: Array) -> Rows:
    """Counts how often each column occurs in each document, given the column of every token.

    Columns [7, 3, 7, 5] with offsets [0, 3, 4] give indices [3, 7, 5], data [1, 2, 1] and indptr [0, 2, 3].
    """
    column_bits = int(columns.max(initial=0)).bit_length()
    key_type, most_rows = _key_layout(column_bits)
    sizes, indices, counts = [], [], []
    for first, last in row_groups(offsets, _ELEMENTS_PER_SORT, most_rows):
        row_keys = np.arange(last - first, dtype=key_type) << column_bits
        keys = row_keys.repeat(sizes_of(offsets[first : last + 1]))
        np.bitwise_or(keys, columns[offsets[first] : offsets[last]], out=keys, dtype=key_type, casting="unsafe")
        keys.sort()
        is_edge = np.ones(len(keys) + 1, bool)
        np.not_equal(keys[1:], keys[:-1], out=is_edge[1:-1])
        run_edges = is_edge.nonzero()[0]
        distinct = keys.take(run_edges[:-1])
        sizes.append(sizes_of(run_edges.searchsorted(offsets[first : last + 1] - offsets[first])))
        indices.append((distinct & (1 << column_bits) - 1).astype(_index_type(column_bits)))
        counts.append(sizes_of(run_edges))
    data = joined(counts)
    data = data.astype(np.min_scalar_type(data.max(initial=0)))
    return Rows(offsets_of(joined(sizes)), joined(indices, np.int32), data, lengths, np.zeros_like(lengths))


def project(rows: Rows, column_of: Array) -> Rows:
    """Returns the rows with each column c moved to `column_of[c]`, and each row sorted again.

    An entry that maps to IGNORED is dropped. One that maps to UNKNOWN is dropped too, and its count is added to the
    row's `unknown`.
    """
    count_bits = int(rows.data.max(initial=0)).bit_length()
    column_bits = int(column_of.max(initial=0)).bit_length()
    key_type, most_rows = _key_layout(column_bits + count_bits)
    indices = np.empty(len(rows.indices), _index_type(column_bits))
    counts = np.empty(len(rows.indices), np.min_scalar_type((1 << count_bits) - 1))
    sizes, unknown, filled = [], [], 0
    for first, last in row_groups(rows.indptr, _ELEMENTS_PER_SORT, most_rows):
        start, end = rows.indptr[first], rows.indptr[last]
        offsets = rows.indptr[first : last + 1] - start
        columns, data = column_of.take(rows.indices[start:end]), rows.data[start:end]
        is_lost = columns < 0
        lost = is_lost.nonzero()[0]
        lost_offsets = lost.searchsorted(offsets)
        unknown.append(row_sums(data[lost].astype(np.int64) * (columns[lost] == UNKNOWN), lost_offsets))
        sizes.append(sizes_of(offsets - lost_offsets))

        keys = columns.astype(key_type) << count_bits
        keys |= data.astype(key_type)
        keys |= (np.arange(last - first, dtype=key_type) << column_bits + count_bits).repeat(sizes_of(offsets))
        keys = keys[~is_lost]
        keys.sort()
        kept = slice(filled, filled := filled + len(keys))
        counts[kept] = keys & (1 << count_bits) - 1
        keys >>= count_bits
        indices[kept] = keys & (1 << column_bits) - 1
    return replace(
        rows,
        indptr=offsets_of(joined(sizes)),
        indices=indices[:filled],
        data=counts[:filled],
        unknown=rows.unknown + joined(unknown),
    )


def _key_layout(payload_bits: int) -> tuple[Any, int]:
    """Returns the integer type for sort keys, and how many rows can be numbered above their low `payload_bits`."""
    if payload_bits + _FEWEST_ROW_BITS <= 32:
        return np.uint32, 1 << 32 - payload_bits
    return np.uint64, 1 << 64 - payload_bits


def _index_type(column_bits: int) -> Any:
    """Returns a narrow type for column indices, which saves space while rows wait in the spool."""
    return np.uint16 if column_bits <= 16 else np.int32


LARGEST_INT32 = 2**31 - 1


def index_type_for(stored: int, shape: tuple[int, ...]) -> Any:
    return np.int32 if max(stored, *shape) <= LARGEST_INT32 else np.int64


def to_csr(rows: Rows, shape: tuple[int, ...], dtype: str) -> Any:
    """The rows as a `scipy.sparse.csr_array`."""
    # For one short text, SciPy's constructor would take longer to check the arrays than we take to count.
    csr = copy(_empty_csr(shape))
    index_type = index_type_for(len(rows.data), shape)
    csr.indptr, csr.indices = rows.indptr.astype(index_type), rows.indices.astype(index_type, copy=False)
    csr.data = rows.data.astype(dtype, copy=False)
    return csr


@lru_cache(maxsize=4)
def _empty_csr(shape: tuple[int, ...]) -> Any:
    return csr_array(shape)
