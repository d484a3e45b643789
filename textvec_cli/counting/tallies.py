"""From counted rows to the statistics of each column."""

import numpy as np

from textvec_cli.model.arrays import Array
from textvec_cli.model.rows import Rows
from textvec_cli.model.tally import NEVER, Tally, share_units, shares


def tally_columns(rows: Rows, width: int) -> Tally:
    columns, counts = rows.indices.astype(np.intp), rows.data.astype(np.int64)
    tally = Tally.zeros(width)
    tally.df = np.bincount(columns, minlength=width)
    np.add.at(tally.tf, columns, counts)
    np.add.at(tally.share_sum, columns, shares(rows.data, rows.per_entry(share_units(rows.lengths))))
    return tally


def first_positions(columns: Array, positions: Array, width: int) -> Array:
    """Returns the lowest position at which each column occurs, or NEVER if it does not occur."""
    first = np.full(width, NEVER)
    np.minimum.at(first, columns.astype(np.intp), positions)
    return first
