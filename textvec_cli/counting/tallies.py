"""From counted rows to the statistics of each column."""

import numpy as np

from textvec_cli.model.arrays import Array
from textvec_cli.model.rows import Rows
from textvec_cli.model.tally import NEVER, Tally, share_units, shares


def add_rows(tally: Tally, rows: Rows, are_documents: bool = True) -> None:
    """A fragment of a document adds only to `tf`, since the rest depends on the whole document."""
    columns = rows.indices.astype(np.intp)
    np.add.at(tally.tf, columns, rows.data.astype(np.int64))
    if are_documents:
        np.add.at(tally.df, columns, np.int64(1))
        np.add.at(tally.share_sum, columns, shares(rows.data, rows.per_entry(share_units(rows.lengths))))


def first_positions(columns: Array, positions: Array, width: int) -> Array:
    """Returns the lowest position at which each column occurs, or NEVER if it does not occur."""
    first = np.full(width, NEVER)
    np.minimum.at(first, columns.astype(np.intp), positions)
    return first
