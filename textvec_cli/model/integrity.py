"""Checks that the parts of a matrix fit together. Loading fails if one does not pass, and `inspect` lists them."""

from dataclasses import dataclass

import numpy as np

from textvec_cli.model.arrays import Array, sizes_of
from textvec_cli.model.matrix import NO_LABEL, Matrix
from textvec_cli.model.rows import Rows


@dataclass
class Check:
    name: str
    passed: bool
    found: str


def matrix_checks(matrix: Matrix, shape: tuple[int, ...], payload: Rows | Array) -> list[Check]:
    """Runs every check on a matrix. `shape` and `payload` are the shape and the cells as the file stores them."""
    rows, ids = matrix.rows, len(matrix.ids)
    by_row = (rows.indptr[1:], rows.lengths, rows.unknown, matrix.text_hash, matrix.labels)
    rows_fit = shape[:1] == matrix.shape[:1] and all(len(values) == ids for values in by_row)
    per_id = f" x {matrix.weighting.sequence} positions" if matrix.form == "one-hot" else ""
    checks = [
        columns_check(shape, matrix.shape[1:], "names" if matrix.is_sparse else "positions"),
        Check("rows equal ids", rows_fit, f"{sum(shape[:1]):,} rows, {ids:,} ids{per_id}"),
        Check(
            "labels have names",
            _lie_between(matrix.labels, NO_LABEL, len(matrix.label_names)),
            f"{len(matrix.label_names):,} names",
        ),
    ]
    if isinstance(payload, Rows):
        checks += sparse_checks(payload, shape)
        is_negative = any((values < 0).any() for values in (rows.lengths, rows.unknown))
        is_negative |= bool((payload.data < matrix.weighting.is_plain_counts).any())  # a stored count is 1 or more
        checks.append(Check("counts are positive", not is_negative, "some are not" if is_negative else "all"))
    else:
        checks.append(_finite_check(payload))
    if matrix.weighting.sequence:
        fits = (
            _lie_between(rows.indices, 0, matrix.width)
            and sizes_of(rows.indptr).max(initial=0) <= matrix.weighting.sequence
        )
        checks.append(Check("ids are in range", bool(fits), _span(rows.indices)))
    return checks


def columns_check(shape: tuple[int, ...], expected: tuple[int, ...], noun: str = "names") -> Check:
    return Check(f"columns equal {noun}", shape[1:] == expected, f"{sum(shape[1:2]):,} columns, {expected[0]:,} {noun}")


def sparse_checks(rows: Rows, shape: tuple[int, ...]) -> list[Check]:
    offsets_fit = (
        len(shape) == 2
        and len(rows.indptr) == shape[0] + 1 > 0
        and rows.indptr[0] == 0
        and rows.indptr[-1] == len(rows.indices) == len(rows.data)
        and (rows.indptr[1:] >= rows.indptr[:-1]).all()
    )
    in_range = bool(offsets_fit) and _lie_between(rows.indices, 0, shape[1])
    found = _span(rows.indices) if offsets_fit else "the row offsets do not fit the data"
    return [Check("indices are in range", in_range, found), _finite_check(rows.data)]


def _finite_check(values: Array) -> Check:
    bad = values.size - int(np.count_nonzero(np.isfinite(values))) if values.dtype.kind in "fc" else 0
    return Check("values are finite", bad == 0, f"{bad:,} are not" if bad else f"all {values.size:,}")


def _lie_between(values: Array, lowest: int, end: int) -> bool:
    return not len(values) or bool(values.min() >= lowest and values.max() < end)


def _span(values: Array) -> str:
    return f"{values.min():,} to {values.max():,}" if len(values) else "none"
