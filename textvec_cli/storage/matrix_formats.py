"""Formats that other tools read: Matrix Market, svmlight, CSV and a long TSV."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import BinaryIO

import numpy as np

from textvec_cli.errors import TextvecError
from textvec_cli.model.arrays import Array, row_groups, row_numbers, sizes_of, taken
from textvec_cli.model.matrix import NO_LABEL, Matrix
from textvec_cli.model.strings import Spans
from textvec_cli.model.vocabulary import are_whole_numbers
from textvec_cli.storage.cells import numerals
from textvec_cli.storage.replacing import LONG_TABLE_COLUMNS
from textvec_cli.storage.tables import CSV, TSV, FieldValues, with_fields
from textvec_cli.text.unicode import folded

_ENTRIES_AT_A_TIME = 1 << 15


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
    """The id, label and fields of each row, for a format that cannot hold them."""
    labels, header = [*matrix.label_names, None], with_fields(["id", "label"], matrix.other_fields)
    rows_per_document = matrix.shape[0] // matrix.documents
    arrays = (array for block in matrix.blocks for array in (block.ids_json, *block.fields_json.values()))
    is_ascii = all(map(bytes.isascii, arrays)) and "".join([*matrix.label_names, *header]).isascii()
    file.write((CSV._replace(byte_order_mark="") if is_ascii else CSV).header(header).encode())
    for block in matrix.blocks:
        fields = [FieldValues(json.loads(block.fields_json[name])) for name in matrix.other_fields]
        lines = CSV.lines([json.loads(block.ids_json), taken(labels, block.labels), *fields])
        file.write("".join(f"{line}\n" * rows_per_document for line in lines).encode())


def write_csv(matrix: Matrix, file: BinaryIO) -> None:
    """Writes a dense CSV. The headers `[id]` and `[label]` have brackets, since `id` and `label` may be terms."""
    names = matrix.column_names if matrix.is_sparse else [f"position {at + 1}" for at in range(matrix.shape[1])]
    own = ["id", "label"] if matrix.label_names else ["id"]
    file.write(CSV.header([*(f"[{name}]" for name in (*own, *matrix.other_fields)), *names]).encode())
    fields = (FieldValues(matrix.fields[name]) for name in matrix.other_fields)
    for start, cells in zip(CSV.lines([*map(matrix.values_of, own), *fields]), _dense_rows(matrix), strict=True):
        file.write((",".join([start, *cells]) + "\n").encode())


def write_long_table(matrix: Matrix, file: BinaryIO) -> None:
    """A line for each stored value, as tidytext and pandas take it."""
    fields = [name for name in matrix.fields if folded(name) != "id"]
    file.write(TSV.header(with_fields(LONG_TABLE_COLUMNS, fields)).encode())
    # Each name is made a cell once, though it stands in many lines.
    ids, terms = (Spans.of([f"{cell}\t" for cell in TSV.cells(each)]) for each in (matrix.ids, matrix.column_names))
    of_fields = TSV.lines([[None] * matrix.documents, *(FieldValues(matrix.fields[name]) for name in fields)])
    ends = np.array([f"{line}\n".encode() for line in of_fields], object)
    for first, offsets, indices, values in _chunks(matrix):
        rows = first + row_numbers(offsets)
        cells = [each.packed().split(b"\0")[:-1] for each in (ids.take(rows), terms.take(indices), numerals(values))]
        file.write(b"".join(map(b"".join, zip(*cells, ends[rows].tolist(), strict=True))))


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
        entries = list(zip(indices.tolist(), numerals(values).decoded(), strict=True))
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


def _padded_numerals(values: Array) -> Array:
    if values.max(initial=0) < len(values) and np.array_equal(counts := values.astype(np.intp), values):
        each_count = np.arange(counts.max() + 1, dtype=values.dtype)  # it is less work to spell each once
        return _padded(numerals(each_count)).take(counts, axis=0)
    return _padded(numerals(values))


def _padded(strings: Spans) -> Array:
    """Returns a NUL-padded row for each string, so that NumPy can build lines by stacking such tables."""
    return strings.cells((int(strings.sizes.max(initial=1)) + 7) // 8)


def _without_padding(table: Array) -> bytes:
    return table.tobytes().translate(None, b"\0")
