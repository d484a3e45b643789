"""Formats that other tools read: Matrix Market, svmlight, CSV and a long TSV."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import BinaryIO

import numpy as np

from textvec_cli.errors import TextvecError
from textvec_cli.model.arrays import Array, row_groups, row_numbers, sizes_of
from textvec_cli.model.matrix import NO_LABEL, Matrix
from textvec_cli.model.strings import Spans
from textvec_cli.model.vocabulary import are_whole_numbers
from textvec_cli.storage.cells import FORMULA_START, quoted
from textvec_cli.storage.replacing import LONG_TABLE_HEADER
from textvec_cli.storage.schema import dumps

_ENTRIES_AT_A_TIME = 1 << 15
_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])  # all that are exact
_QUOTED_IN_CSV, _QUOTED_IN_TSV = re.compile('[",;\t\r\n]'), re.compile('["\t\r\n]')
# What a spreadsheet would run as a formula, or turn into a number, a date or a truth value.
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_NOT_TAKEN_AS_TEXT = re.compile(
    rf"(?is)({FORMULA_START}|\s*').*|\s*(true|false)\s*|[\s.$€£(]*\d[\d\s.,:/%$€£)e+-]*+([ap]m)?"
    rf"|\d*[\s-]*({_MONTH})[a-z]*[\s-]*\d+|\d+[\s-]*({_MONTH})[a-z]*"
)


def csv_cell(text: str) -> str:
    """Escapes a CSV cell. It gets a leading apostrophe if a spreadsheet would not take it for text."""
    return quoted(f"'{text}" if _NOT_TAKEN_AS_TEXT.fullmatch(text) else text, _QUOTED_IN_CSV)


def tsv_cell(text: str) -> str:
    """A TSV goes to `cut` and `sort` too, so only what could run as a formula gets the apostrophe."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@", '"')) else text


def write_matrix_market(matrix: Matrix, file: BinaryIO) -> None:
    field = "real" if np.dtype(matrix.weighting.dtype).kind == "f" else "integer"
    rows, columns = matrix.shape
    file.write(f"%%MatrixMarket matrix coordinate {field} general\n{rows} {columns} {matrix.stored_elements}".encode())
    column_names = _padded(Spans.of([f"{column} " for column in range(1, columns + 1)]))
    for first, offsets, indices, values in _chunks(matrix):
        row_names = _padded(Spans.of([f"\n{row} " for row in range(first + 1, first + len(offsets))]))
        entries = [
            row_names.repeat(sizes_of(offsets), axis=0),
            column_names.take(indices, axis=0),
            _padded_numerals(values),
        ]
        file.write(_without_padding(np.hstack(entries)))
    file.write(b"\n")


def write_svmlight(matrix: Matrix, file: BinaryIO) -> None:
    """Writes the svmlight format, whose columns count from 1, as in libsvm."""
    targets = [*_targets(matrix), NO_LABEL]
    column_names = _padded(Spans.of([f" {column}:" for column in range(1, matrix.width + 1)]))
    for first, offsets, indices, values in _chunks(matrix):
        entries = np.hstack([column_names.take(indices, axis=0), _padded_numerals(values)])
        labels = matrix.labels[first : first + len(offsets) - 1].tolist()
        line_starts = Spans.of([f"\n{targets[label]}" for label in labels]).cells(entries.shape[1])
        file.write(_without_padding(np.insert(entries, offsets[:-1], line_starts, axis=0))[1:] + b"\n")


def _targets(matrix: Matrix) -> Sequence[int]:
    """The number that stands for each label."""
    names = matrix.label_names
    if matrix.vocabulary.targets == "codes":
        return range(len(names))
    is_unlabelled = matrix.labels == NO_LABEL
    if not are_whole_numbers(names) or (is_unlabelled.any() and not is_unlabelled.all()):
        raise TextvecError(
            "The vocabulary's labels are whole numbers, which svmlight holds as they are, and some rows here have "
            "another label or none. Mend those labels, or write .npz."
        )
    return list(map(int, names))


def write_row_names(matrix: Matrix, file: BinaryIO) -> None:
    """The id and label of each row, for a format that cannot hold them."""
    labels = [*map(csv_cell, matrix.label_names), ""]
    rows_per_document = matrix.shape[0] // matrix.documents
    is_ascii = all(block.ids_json.isascii() for block in matrix.blocks) and "".join(labels).isascii()
    file.write(b"id,label\n" if is_ascii else "\ufeffid,label\n".encode())
    for block in matrix.blocks:
        rows = zip(json.loads(block.ids_json), block.labels.tolist(), strict=True)
        file.write("".join(f"{csv_cell(name)},{labels[code]}\n" * rows_per_document for name, code in rows).encode())


def write_csv(matrix: Matrix, file: BinaryIO) -> None:
    """Writes a dense CSV. The headers `[id]` and `[label]` have brackets, since `id` and `label` may be terms."""
    names = matrix.column_names if matrix.is_sparse else [f"position {at + 1}" for at in range(matrix.shape[1])]
    has_labels = bool(matrix.label_names)
    header = ["[id]", *(["[label]"] * has_labels), *map(csv_cell, names)]
    file.write(("\ufeff" + ",".join(header) + "\n").encode())  # without the mark, Excel reads a local encoding
    for row, cells in enumerate(_dense_rows(matrix)):
        label = [csv_cell(matrix.label_of(row) or "")] * has_labels
        file.write((",".join([csv_cell(matrix.ids[row]), *label, *cells]) + "\n").encode())


def write_long_table(matrix: Matrix, file: BinaryIO) -> None:
    """A line for each stored value, as tidytext and pandas take it."""
    file.write(LONG_TABLE_HEADER)
    terms = Spans.of([_long_table_cell(name) + "\t" for name in matrix.column_names])
    for first, offsets, indices, values in _chunks(matrix):
        ids = Spans.of([_long_table_cell(name) + "\t" for name in matrix.ids[first : first + len(offsets) - 1]])
        cells = (ids.take(row_numbers(offsets)), terms.take(indices), _numerals(values))
        file.write(
            b"\n".join([*map(b"".join, zip(*(each.packed().split(b"\0")[:-1] for each in cells), strict=True)), b""])
        )


def _long_table_cell(text: str) -> str:
    return quoted(tsv_cell(text).replace("\0", "\ufffd"), _QUOTED_IN_TSV)


EXPORTS: dict[str, Callable[[Matrix, BinaryIO], None]] = {
    ".mtx": write_matrix_market,
    ".svmlight": write_svmlight,
    ".csv": write_csv,
    ".tsv": write_long_table,
}


def _dense_rows(matrix: Matrix) -> Iterator[list[str]]:
    if not matrix.is_sparse:
        for block in matrix.dense_blocks():
            yield from block.astype(str).tolist()
        return
    zeros = ["0"] * matrix.width
    for _, offsets, indices, values in _chunks(matrix):
        entries = list(zip(indices.tolist(), _numerals(values).decoded(), strict=True))
        for start, end in zip(offsets[:-1].tolist(), offsets[1:].tolist(), strict=True):
            cells = zeros.copy()
            for column, value in entries[start:end]:
                cells[column] = value
            yield cells


def _chunks(matrix: Matrix) -> Iterator[tuple[int, Array, Array, Array]]:
    """The first row's number, the offsets, the indices and the values of a few rows at a time."""
    rows_before = 0
    for rows in matrix.sparse_blocks():
        for first, last in row_groups(rows.indptr, _ENTRIES_AT_A_TIME, _ENTRIES_AT_A_TIME):
            entries = slice(rows.indptr[first], rows.indptr[last])
            values = rows.data[entries].astype(matrix.weighting.dtype)
            yield (rows_before + first, rows.indptr[first : last + 1] - entries.start, rows.indices[entries], values)
        rows_before += len(rows.indptr) - 1


def _numerals(values: Array) -> Spans:
    """Each value in the fewest digits that read back exactly."""
    numbers = (_shortest_decimals(values) if values.dtype == np.float32 else values).tolist()
    numerals = dumps(numbers)[1:-1]  # ten times as fast as `repr`
    return Spans.of_packed(numerals + b"," if numbers else b"", end=b",")


def _shortest_decimals(values: Array) -> Array:
    """Doubles that print short and read back as these float32s: 0.1, where widening gives 0.10000000149011612."""
    exact: Array = values.astype(np.float64)
    decimals = exact
    first_place = np.floor(np.log10(np.abs(exact), where=exact != 0, out=np.zeros_like(exact))).astype(np.intp)
    for digits in (9, 8, 7, 6):  # six digits that end in zeros print as fewer
        scale = _POWERS_OF_TEN.take(digits - 1 - first_place, mode="clip")
        rounded = np.rint(exact * scale) / scale
        decimals = np.where(rounded.astype(np.float32) == values, rounded, decimals)
    return decimals


def _padded_numerals(values: Array) -> Array:
    if values.max(initial=0) < len(values) and np.array_equal(counts := values.astype(np.intp), values):
        each_count = np.arange(counts.max() + 1, dtype=values.dtype)  # it is less work to spell each once
        return _padded(_numerals(each_count)).take(counts, axis=0)
    return _padded(_numerals(values))


def _padded(strings: Spans) -> Array:
    """Returns a NUL-padded row for each string, so that NumPy can build lines by stacking such tables."""
    return strings.cells((int(strings.sizes.max(initial=1)) + 7) // 8)


def _without_padding(table: Array) -> bytes:
    return table.tobytes().translate(None, b"\0")
