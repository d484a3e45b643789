"""Sequences: each text as term ids in word order, and their padded, one-hot and multi-hot forms."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from textvec_cli.errors import TextvecError
from textvec_cli.model.arrays import Array, offsets_of, ranges, row_groups, row_sums, sizes_of
from textvec_cli.model.rows import IGNORED, UNKNOWN, Rows, count

RESERVED_IDS = ("[PAD]", "[UNK]")
LARGEST_DENSE_BYTES = 8 << 30

_CELLS_AT_A_TIME = 1 << 20


def to_sequences(columns: Array, lengths: Array, limit: int) -> Rows:
    """Returns the first `limit` ids of each document, given the column of every token.

    An id is the column plus 2, which turns UNKNOWN (-1) into 1, the id of [UNK]. IGNORED tokens are left out. So
    columns [0, UNKNOWN, IGNORED, 5] give ids [2, 1, 7].
    """
    offsets = offsets_of(lengths)
    is_kept = columns != IGNORED
    kept_sizes = row_sums(is_kept, offsets)
    sizes = np.minimum(kept_sizes, limit)
    ids = columns[is_kept][ranges(offsets_of(kept_sizes)[:-1], sizes)] + len(RESERVED_IDS)
    return Rows(offsets_of(sizes), ids, np.zeros(0), lengths, row_sums(columns == UNKNOWN, offsets))


def as_one_sequence(fragments: Rows, limit: int) -> Rows:
    ids = fragments.indices[:limit]
    totals = (np.array([values.sum()]) for values in (fragments.lengths, fragments.unknown))
    return Rows(np.array([0, len(ids)]), ids, fragments.data, *totals)


def padded(rows: Rows, length: int) -> Array:
    ids = np.zeros((len(rows), length), np.int32)
    ids[np.arange(length) < sizes_of(rows.indptr)[:, None]] = rows.indices
    return ids


def unpadded(ids: Array, lengths: Array, unknown: Array) -> Rows:
    is_word = ids != 0
    return Rows(offsets_of(is_word.sum(axis=1)), ids[is_word], np.zeros(0), lengths, unknown)


def in_small_blocks(blocks: Iterable[Rows], cells_per_row: int) -> Iterator[Rows]:
    """Yields the same rows in blocks that are small enough to be made dense."""
    for rows in blocks:
        for first, last in row_groups(rows.indptr, len(rows.indices), max(_CELLS_AT_A_TIME // cells_per_row, 1)):
            yield rows.take(np.arange(first, last))


def one_hot(rows: Rows, length: int) -> Rows:
    """A row for each position, padding too, with a 1 in the column of its id."""
    ids = padded(rows, length).ravel()
    return replace(rows, indptr=np.arange(len(ids) + 1), indices=ids, data=np.ones(len(ids), np.uint8))


def multi_hot(rows: Rows) -> Rows:
    """A row for each text, with a 1 in the column of each of its ids."""
    counts = count(rows.indices, rows.indptr, rows.lengths)
    return replace(counts, data=np.ones_like(counts.data), unknown=rows.unknown)


def require_dense_fits(shape: tuple[int, ...], cell_bytes: int, remedy: str) -> None:
    size = float(np.prod(shape, dtype=float)) * cell_bytes
    if size > LARGEST_DENSE_BYTES:
        raise TextvecError(
            f"A dense output of {' x '.join(f'{side:,}' for side in shape)} would take {size / 2**30:,.1f} GiB, "
            f"and the limit is {LARGEST_DENSE_BYTES >> 30} GiB. {remedy}"
        )
