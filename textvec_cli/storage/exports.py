"""Formats that other tools read: Matrix Market, svmlight and CSV."""

import re
from collections.abc import Callable, Iterator
from typing import BinaryIO

import numpy as np

from textvec_cli.model.arrays import Array, row_groups, row_numbers
from textvec_cli.model.matrix import Matrix
from textvec_cli.model.rows import Rows

_ENTRIES_AT_A_TIME = 1 << 17
# What a spreadsheet would run as a formula, or turn into a number, a date or a truth value.
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_NOT_TAKEN_AS_TEXT = re.compile(
    rf"(?is)\s*[=+@'-].*|[\t\r].*|\s*(true|false)\s*|[\s.$€£(]*\d[\d\s.,:/%$€£)e+-]*+([ap]m)?"
    rf"|\d*[\s-]*({_MONTH})[a-z]*[\s-]*\d+|\d+[\s-]*({_MONTH})[a-z]*"
)


def csv_cell(text: str) -> str:
    """Behind an apostrophe, if a spreadsheet would otherwise take it for anything but text."""
    cell = f"'{text}" if _NOT_TAKEN_AS_TEXT.fullmatch(text) else text
    return '"' + cell.replace('"', '""') + '"' if re.search('[",;\t\r\n]', cell) else cell


def tsv_cell(text: str) -> str:
    """A TSV goes to `cut` and `sort` too, so only what could run as a formula gets the apostrophe."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@", '"')) else text


def write_matrix_market(matrix: Matrix, file: BinaryIO) -> None:
    field = "real" if np.dtype(matrix.weighting.dtype).kind == "f" else "integer"
    rows, columns = matrix.shape
    file.write(
        f"%%MatrixMarket matrix coordinate {field} general\n{rows} {columns} {matrix.stored_elements}\n".encode()
    )
    column_names = _numerals(1, columns, " ")
    for first, offsets, indices, values in _chunks(matrix):
        row_names = _numerals(first + 1, len(offsets) - 1, " ")
        file.write(_text([row_names[row_numbers(offsets)], column_names[indices], _spelled(values, "\n")]))


def write_svmlight(matrix: Matrix, file: BinaryIO) -> None:
    """Columns count from 1, as in libsvm. The target is the label's code, and -1 for none."""
    column_names = " " + _numerals(1, matrix.width, ":")
    for first, offsets, indices, values in _chunks(matrix):
        entries = np.stack([column_names[indices], _spelled(values)], axis=1).ravel().tolist()
        labels = matrix.labels[first : first + len(offsets) - 1].tolist()
        spans = zip(labels, (2 * offsets[:-1]).tolist(), (2 * offsets[1:]).tolist(), strict=True)
        file.write("".join(f"{label}{''.join(entries[start:end])}\n" for label, start, end in spans).encode())


def write_csv(matrix: Matrix, file: BinaryIO) -> None:
    """Dense. The brackets keep the first two names apart from the terms `id` and `label`."""
    names = matrix.column_names if matrix.is_sparse else [f"position {at + 1}" for at in range(matrix.shape[1])]
    has_labels = bool(matrix.label_names)
    header = ["[id]", *(["[label]"] * has_labels), *map(csv_cell, names)]
    file.write(("\ufeff" + ",".join(header) + "\n").encode())  # without the mark, Excel reads a local encoding
    for row, cells in enumerate(_dense_rows(matrix)):
        label = [csv_cell(matrix.label_of(row) or "")] * has_labels
        file.write((",".join([csv_cell(matrix.ids[row]), *label, *cells]) + "\n").encode())


EXPORTS: dict[str, Callable[[Matrix, BinaryIO], None]] = {
    ".mtx": write_matrix_market,
    ".svmlight": write_svmlight,
    ".csv": write_csv,
}


def _dense_rows(matrix: Matrix) -> Iterator[list[str]]:
    if not matrix.is_sparse:
        for block in matrix.dense_blocks():
            yield from block.astype(str).tolist()
        return
    zeros = ["0"] * matrix.width
    for _, offsets, indices, values in _chunks(matrix):
        entries = list(zip(indices.tolist(), _spelled(values).tolist(), strict=True))
        for start, end in zip(offsets[:-1].tolist(), offsets[1:].tolist(), strict=True):
            cells = zeros.copy()
            for column, value in entries[start:end]:
                cells[column] = value
            yield cells


def _chunks(matrix: Matrix) -> Iterator[tuple[int, Array, Array, Array]]:
    """The first row's number, the offsets, the indices and the values of a few rows at a time."""
    rows_before = 0
    for block in matrix.sparse_blocks():
        rows = Rows.stacked([block])
        for first, last in row_groups(rows.indptr, _ENTRIES_AT_A_TIME, _ENTRIES_AT_A_TIME):
            entries = slice(rows.indptr[first], rows.indptr[last])
            values = rows.data[entries].astype(matrix.weighting.dtype)
            yield (rows_before + first, rows.indptr[first : last + 1] - entries.start, rows.indices[entries], values)
        rows_before += len(rows.indptr) - 1


def _numerals(first: int, number: int, end: str) -> Array:
    return np.array([f"{numeral}{end}" for numeral in range(first, first + number)], object)


def _spelled(values: Array, end: str = "") -> Array:
    """Each value in the fewest digits that read back exactly. Counts repeat, so each is spelled once."""
    distinct, inverse = np.unique(values, return_inverse=True)
    spellings = distinct.astype(str).tolist() if values.dtype == np.float32 else map(repr, distinct.tolist())
    spelled: Array = np.array([spelling + end for spelling in spellings], object)[inverse]
    return spelled


def _text(columns: list[Array]) -> bytes:
    return "".join(np.stack(columns, axis=1).ravel().tolist()).encode()
