"""A matrix with its vocabulary, weighting and row names; and the checks that a saved one is sound."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from textvec_cli.errors import TextvecError, named, some, spelled, warn
from textvec_cli.model import sequences
from textvec_cli.model.arrays import Array, joined, sizes_of
from textvec_cli.model.rows import IGNORED, Rows, project, to_csr
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.model.weighting import Weighting
from textvec_cli.options.reading import OWN_FIELDS
from textvec_cli.text.unicode import folded

NO_LABEL = -1
EMPTY_TEXT = 0  # the `text_hash` of a text that is empty or all white space


@dataclass
class RowNames:
    """What identifies each row of a block: its document's id, text hash, label and fields."""

    ids_json: bytes  # a JSON array; as Python strings, millions of ids would outweigh the counts
    text_hash: Array
    labels: Array  # codes into the label names
    fields_json: dict[str, bytes] = field(default_factory=dict)  # a JSON array for each saved field
    documents_json: bytes | None = None  # if the rows are chunks: the ids of their documents


def joined_arrays(arrays: Iterable[bytes]) -> Iterator[bytes]:
    """Concatenates JSON arrays without parsing them: `[1]` and `[2,3]` yield the pieces of `[1,2,3]`."""
    yield b"["
    for number, array in enumerate(array for array in arrays if array != b"[]"):
        yield (b"," if number else b"") + array[1:-1]
    yield b"]"


def joined_names(parts: list[RowNames]) -> RowNames:
    def as_one(arrays: Iterable[bytes | None]) -> bytes:
        return b"".join(joined_arrays(filter(None, arrays)))

    return RowNames(
        as_one(each.ids_json for each in parts),
        joined([each.text_hash for each in parts]),
        joined([each.labels for each in parts]),
        {name: as_one(each.fields_json[name] for each in parts) for name in parts[0].fields_json},
        parts[0].documents_json and as_one(each.documents_json for each in parts),
    )


#: Stands in for the names of rows that are never saved, such as those of the Python API.
NO_NAMES = RowNames(b"[]", np.zeros(0, np.uint64), np.zeros(0, np.int32))


@dataclass
class NamedRows(RowNames, Rows):
    @classmethod
    def of(cls, rows: Rows, names: RowNames = NO_NAMES) -> NamedRows:
        cells = (rows.indptr, rows.indices, rows.data, rows.lengths, rows.unknown)
        return cls(*cells, names.ids_json, names.text_hash, names.labels, names.fields_json, names.documents_json)


@dataclass(frozen=True)
class Matrix:
    vocabulary: Vocabulary
    weighting: Weighting
    blocks: Sequence[NamedRows]
    eligible_words: int  # the words that passed the word rules and word lists, with or without a column
    label_names: tuple[str, ...] = ()
    corpus: str = ""
    skipped: int = 0  # broken records
    skipped_places: list[str] = field(default_factory=list)  # where the first few broken records are
    embedding_table: Array | None = None  # to look sequences up in, when they are written
    loaded_vectors: Array | None = None  # the looked-up vectors, if the matrix was read from a file

    @cached_property
    def rows(self) -> Rows:
        return Rows.stacked(self.blocks)

    @cached_property
    def documents(self) -> int:
        return sum(len(block.lengths) for block in self.blocks)

    @cached_property
    def ids(self) -> list[str]:
        return [name for block in self.blocks for name in json.loads(block.ids_json)]

    @cached_property
    def text_hash(self) -> Array:
        return joined([block.text_hash.copy() for block in self.blocks], np.uint64)

    @cached_property
    def labels(self) -> Array:
        return joined([block.labels.copy() for block in self.blocks], np.int32)

    @cached_property
    def fields(self) -> dict[str, list[str | None]]:
        """The values of each saved field."""
        fields: dict[str, list[str | None]] = {}
        for block in self.blocks:
            for name, values in block.fields_json.items():
                fields.setdefault(name, []).extend(json.loads(values))
        return fields

    @property
    def other_fields(self) -> list[str]:
        """The names of the saved fields, except `id` and `label`, which every row has anyway."""
        return [name for name in self.blocks[0].fields_json if folded(name) not in OWN_FIELDS]

    @cached_property
    def chunk_documents(self) -> list[str] | None:
        """If the rows are chunks, the id of the document that each was cut from."""
        parts = [block.documents_json for block in self.blocks if block.documents_json is not None]
        return [name for part in parts for name in json.loads(part)] if parts else None

    def values_of(self, name: str) -> list[str | None]:
        """Returns each row's value of a saved field. `id` and `label` always mean the row's own id and label."""
        if folded(name) == "id":
            return list(self.ids)
        if folded(name) == "label":
            return list(map([*self.label_names, None].__getitem__, self.labels.tolist()))
        for saved, values in self.fields.items():
            if folded(saved) == folded(name):
                return values
        raise TextvecError(
            f"The matrix has no field {name}. Its fields are: {some(['id', 'label', *self.fields], 20)}. "
            f"To save one, vectorize with {spelled(field=name)}."
        )

    def label_of(self, row: int) -> str | None:
        return None if self.labels[row] == NO_LABEL else self.label_names[self.labels[row]]

    def row_of(self, document: str) -> int:
        if (rows := self.ids.count(document)) > 1:
            warn(f"{rows:,} documents have the id {document}. This is the first of them.")
        if rows:
            return self.ids.index(document)
        alike = [name for name in self.ids if document.casefold() in name.casefold()]
        raise TextvecError(f"No document has the id '{document}'. Ids look like this: {some(alike or self.ids, 3)}.")

    def rows_of_same_document(self, row: int) -> Array:
        """Returns the row itself or, if it is a chunk, all the chunks of its document."""
        if self.chunk_documents is None:
            return np.array([row])
        return np.flatnonzero(self._document_numbers == self._document_numbers[row])

    @cached_property
    def _document_numbers(self) -> Array:
        """Two documents may have the same id, so they are told apart by where their first chunks are."""
        return np.cumsum([name.endswith("#1") for name in self.ids])

    @property
    def reserved_columns(self) -> dict[str, int]:
        return self.weighting.reserved_columns(len(self.vocabulary.terms))

    @property
    def width(self) -> int:
        return len(self.vocabulary.terms) + len(self.reserved_columns)

    @cached_property
    def column_names(self) -> list[str]:
        return self.weighting.column_names(self.vocabulary.terms)

    @property
    def form(self) -> str:
        return self.weighting.form

    @property
    def is_sparse(self) -> bool:
        return self.weighting.is_sparse

    @property
    def has_the_size_of_its_vocabulary(self) -> bool:
        """Whether the rows have as many documents and words as the vocabulary was fitted on: a quick, rough test."""
        words = sum(int(block.lengths.sum()) for block in self.blocks)
        return (self.documents, words) == (self.vocabulary.documents, self.vocabulary.tokens)

    @cached_property
    def is_fitted_on_its_rows(self) -> bool:
        """Whether the vocabulary's counts are those of these rows, and not of some training set."""
        vocabulary, rows = self.vocabulary, self.rows
        if self.weighting.sequence or not self.has_the_size_of_its_vocabulary:
            return False
        width = len(vocabulary.terms)
        if self.weighting.is_plain_counts:
            return np.array_equal(rows.column_sums(self.width)[:width], vocabulary.tally.tf)
        df = replace(rows, data=np.broadcast_to(1, len(rows.data))).column_sums(self.width)[:width]
        weighs_nothing = (vocabulary.tally.df == vocabulary.documents) & (self.weighting.idf == "plain")
        return bool(((df == vocabulary.tally.df) | weighs_nothing).all())

    @property
    def shape(self) -> tuple[int, ...]:
        length = self.weighting.sequence or 0
        if self.form == "embed":
            vectors = self.embedding_table if self.loaded_vectors is None else self.loaded_vectors
            return self.documents, length, 0 if vectors is None else vectors.shape[-1]
        if self.form == "ids":
            return self.documents, length
        return self.documents * (length if self.form == "one-hot" else 1), self.width

    @cached_property
    def stored_by_block(self) -> list[int]:
        return [int(block.indptr[-1]) for block in self.sparse_blocks()]

    @property
    def stored_elements(self) -> int:
        return sum(self.stored_by_block)

    def sparse_blocks(self) -> Iterator[Rows]:
        if length := self.weighting.sequence:
            for rows in sequences.in_small_blocks(self.blocks, length):
                yield sequences.one_hot(rows, length) if self.form == "one-hot" else sequences.multi_hot(rows)
        else:
            yield from self.blocks

    def id_blocks(self, cells_per_id: int = 1) -> Iterator[Array]:
        length = self.weighting.sequence or 0
        for rows in sequences.in_small_blocks(self.blocks, length * cells_per_id):
            yield sequences.padded(rows, length)

    def dense_blocks(self) -> Iterator[Array]:
        if self.loaded_vectors is not None:
            yield self.loaded_vectors
        elif self.embedding_table is not None:
            yield from (self.embedding_table[ids] for ids in self.id_blocks(self.shape[-1]))
        else:
            yield from self.id_blocks()

    def to_array(self) -> Any:
        """A SciPy CSR matrix or, for ids and embeddings, a NumPy array."""
        if not self.is_sparse:
            return joined(list(self.dense_blocks())).astype(self.weighting.dtype, copy=False).reshape(self.shape)
        rows = Rows.stacked(self.sparse_blocks())
        return to_csr(rows, self.shape, self.weighting.dtype)

    def require_bag(self, purpose: str) -> None:
        if self.weighting.sequence:
            raise TextvecError(
                f"{purpose} needs a row of terms for each document. Vectorize without {named('sequence')}."
            )

    def require_counts(self, purpose: str) -> None:
        self.require_bag(purpose)
        if not self.weighting.is_plain_counts:
            raise TextvecError(
                f"{purpose} needs plain counts, and this matrix is weighted. Vectorize with {spelled(weight='count')}; "
                "`textvec vectorize counts.npz --weight ...` adds the weights afterwards."
            )

    def counts(self, purpose: str) -> Rows:
        """Returns the rows as integer counts, without any [UNK] column. `purpose` names the caller in an error."""
        self.require_counts(purpose)
        rows = self.rows
        if self.weighting.oov_column:
            rows = project(rows, np.append(np.arange(len(self.vocabulary.terms)), IGNORED))
        return replace(rows, data=rows.data.astype(np.int64, copy=False))


def repeats(text_hash: Array) -> Array:
    """Which rows have a non-empty text that an earlier row has too."""
    is_repeat: Array = text_hash != EMPTY_TEXT
    is_repeat[np.unique(text_hash, return_index=True)[1]] = False
    return is_repeat


def texts_among(matrix: Matrix, other: Matrix) -> Array:
    """Which rows have a non-empty text that the other matrix has too."""
    found: Array = np.isin(matrix.text_hash, other.text_hash) & (matrix.text_hash != EMPTY_TEXT)
    return found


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
