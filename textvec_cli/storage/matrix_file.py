"""A matrix or sequences as .npz. docs/formats.md specifies it."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, BinaryIO

import msgspec
import numpy as np
from xxhash import xxh3_64_hexdigest
lazy from scipy import sparse

from textvec_cli import system
from textvec_cli.errors import TextvecError
from textvec_cli.execution.runner import Runner
from textvec_cli.model import sequences
from textvec_cli.model.arrays import Array
from textvec_cli.model.matrix import Check, Matrix, NamedRows, RowNames, joined_arrays, matrix_checks
from textvec_cli.model.rows import Rows, index_type_for
from textvec_cli.model.weighting import Weighting
from textvec_cli.options.declare import names_of
from textvec_cli.options.reading import ReadingOptions
from textvec_cli.storage.npz import NpzWriter, Stretch, npz_writer, read_npz
from textvec_cli.storage.schema import (
    Count,
    Damaged,
    converted,
    dumps,
    loading,
    parse_json,
    require_format,
    settings_from_json,
)
from textvec_cli.storage.vocabulary_file import vocabulary_from_json


class Origin(msgspec.Struct):
    """Where a matrix's corpus was and how it was read. It holds only hashes, since a path may name a person."""

    paths: list[str]  # from the matrix's folder to the corpus: as it was given, and with its links followed
    reading: str  # the options that chose the documents

    @classmethod
    def of(cls, corpus_path: str, reading: ReadingOptions) -> Origin:
        """The paths are relative to the current folder, where the matrix goes, so that moving both changes nothing."""
        paths = {system.relative_path(path) for path in (corpus_path, os.path.realpath(corpus_path))}
        options = {name: getattr(reading, name) for name in names_of(ReadingOptions) if name != "labels"}  # a path
        used = sorted((name, value) for name, value in options.items() if value)
        return cls(
            sorted(xxh3_64_hexdigest(os.fsencode(path)) for path in paths), xxh3_64_hexdigest(ascii(used).encode())
        )

    def has_the_path_of(self, other: Origin) -> bool:
        return not set(self.paths).isdisjoint(other.paths)


MATRIX_FORMAT, SEQUENCE_FORMAT = "textvec-matrix", "textvec-sequences"
VERSION = 1


class _Skipped(msgspec.Struct):
    count: Count
    first: list[str]


class _Header(msgspec.Struct):
    corpus: str
    weighting: dict[str, Any]
    eligible_words: Count
    label_names: tuple[str, ...]
    skipped_records: _Skipped
    vocabulary: Any


def write_matrix(
    matrix: Matrix,
    encoded_vocabulary: list[bytes],
    file: BinaryIO,
    compress: bool = False,
    origin: Origin | None = None,
    runner: Runner | None = None,
) -> None:
    """If the runner that made the matrix has workers on this machine, they write its rows."""
    documents = (matrix.documents,)
    with npz_writer(file, compress) as archive:
        _add_json(archive, "textvec", lambda: _header(matrix, encoded_vocabulary, origin))
        if matrix.is_sparse:
            _add_csr(archive, matrix, runner)
        else:
            archive.add_blocks("sequences", matrix.weighting.dtype, matrix.shape, matrix.dense_blocks())
        if matrix.form not in ("bag", "ids"):
            archive.add_blocks("token_ids", np.int32, (*documents, matrix.weighting.sequence or 0), matrix.id_blocks())
        _add_json(archive, "ids", lambda: joined_arrays(block.ids_json for block in matrix.blocks))
        archive.add_blocks("lengths", np.int64, documents, (block.lengths for block in matrix.blocks))
        archive.add_blocks("unknown", np.int64, documents, (block.unknown for block in matrix.blocks))
        archive.add_blocks("text_hash", np.uint64, documents, (block.text_hash for block in matrix.blocks))
        archive.add_blocks("labels", np.int32, documents, (block.labels for block in matrix.blocks))
        for first in matrix.blocks[:1]:
            if first.fields_json:
                _add_json(archive, "fields", partial(_fields_object, matrix, list(first.fields_json)))
            if first.documents_json is not None:
                _add_json(archive, "documents", lambda: joined_arrays(b.documents_json or b"[]" for b in matrix.blocks))


def _fields_object(matrix: Matrix, names: list[str]) -> Iterator[bytes]:
    for number, name in enumerate(names):
        yield (b"," if number else b"{") + dumps(name) + b":"
        yield from joined_arrays(block.fields_json[name] for block in matrix.blocks)
    yield b"}"


def _header(matrix: Matrix, encoded_vocabulary: list[bytes], origin: Origin | None) -> Iterator[bytes]:
    header = {
        "format": SEQUENCE_FORMAT if matrix.weighting.sequence else MATRIX_FORMAT,
        "version": VERSION,
        "corpus": matrix.corpus,
        **({"origin": origin} if origin else {}),
        "weighting": matrix.weighting.saved(),
        "reserved_columns": matrix.reserved_columns,
        "eligible_words": matrix.eligible_words,
        "label_names": matrix.label_names,
        "skipped_records": {"count": matrix.skipped, "first": matrix.skipped_places},
    }
    yield dumps(header)[:-1] + b',"vocabulary":'
    yield from encoded_vocabulary
    yield b"}"


def _add_json(archive: NpzWriter, name: str, chunks: Callable[[], Iterable[bytes]]) -> None:
    archive.add_bytes(name, chunks(), sum(map(len, chunks())))


def _add_csr(archive: NpzWriter, matrix: Matrix, runner: Runner | None) -> None:
    def indptr() -> Iterator[Array]:
        yield (ends := np.zeros(1, np.int64))
        for block in matrix.sparse_blocks():
            offsets = block.indptr + ends[-1]
            ends = offsets[-1:]
            yield offsets[1:]

    stored = matrix.stored_elements
    index_type = index_type_for(stored, matrix.shape)
    archive.add("format", np.array(b"csr"))
    archive.add("shape", np.array(matrix.shape, np.int64))
    archive.add_blocks("indptr", index_type, (matrix.shape[0] + 1,), indptr())
    for name, dtype in (("indices", index_type), ("data", matrix.weighting.dtype)):
        if archive.path and runner and runner.has_local_workers and matrix.form == "bag":
            archive.add_stretches(name, dtype, matrix.stored_by_block, partial(_fill_each, runner, matrix.blocks, name))
        else:
            archive.add_blocks(name, dtype, (stored,), (getattr(block, name) for block in matrix.sparse_blocks()))


def _fill_each(runner: Runner, blocks: Sequence[Rows], member: str, stretches: list[Stretch]) -> Iterator[int]:
    """Each task gets a slice with one block, since a slice of spooled blocks is sent without being loaded."""
    return runner.map(_fill, ((blocks[at : at + 1], stretch) for at, stretch in enumerate(stretches)), member)


def _fill(task: tuple[Sequence[Rows], Stretch], member: str) -> int:
    [block], stretch = task
    return stretch.fill(getattr(block, member))


def read_header(file: str | bytes, name: str) -> dict[str, Any]:
    """Reads a matrix's JSON header, which includes its vocabulary, without reading its rows."""
    with loading(name):
        return _parse_header(read_npz(file, only=("textvec",)))


def read_members(file: str | bytes, name: str) -> dict[str, Array]:
    with loading(name):
        return read_npz(file)


def read_matrix(file: str | bytes, name: str) -> Matrix:
    matrix, checks = unchecked_matrix(read_members(file, name), name)
    with loading(name):
        for check in checks:
            if not check.passed:
                raise Damaged(f"it fails the check that {check.name} ({check.found})")
    return matrix


def unchecked_matrix(members: dict[str, Array], name: str) -> tuple[Matrix, list[Check]]:
    """Returns the matrix and the results of its checks. The matrix is safe to use only if all of them passed."""
    with loading(name):
        header = converted(_parse_header(members), _Header)
        weighting = settings_from_json(header.weighting, Weighting, "weighting")
        names = _row_names(members)
        matrix = Matrix(
            vocabulary_from_json(header.vocabulary),
            weighting,
            [NamedRows.of(_id_rows(members, weighting) if weighting.sequence else _csr_rows(members), names)],
            header.eligible_words,
            header.label_names,
            header.corpus,
            header.skipped_records.count,
            header.skipped_records.first,
            loaded_vectors=_member(members, "sequences", "f", 3) if weighting.form == "embed" else None,
        )
        if matrix.is_sparse:
            return matrix, matrix_checks(matrix, tuple(_member(members, "shape", "i").tolist()), _csr_rows(members))
    return matrix, matrix_checks(matrix, members["sequences"].shape, members["sequences"])


def _row_names(members: dict[str, Array]) -> RowNames:
    def json_member(key: str, kind: Any) -> tuple[bytes, Any]:
        data = _member(members, key, "u").tobytes()
        return data, converted(parse_json(data), kind, key)

    ids_json, ids = json_member("ids", list[str])
    fields = json_member("fields", dict[str, list[str | None]])[1] if "fields" in members else {}
    documents_json, documents = json_member("documents", list[str]) if "documents" in members else (None, ids)
    if any(len(values) != len(ids) for values in (documents, *fields.values())):
        raise Damaged("its fields or documents do not have a value for each id")
    arrays = _member(members, "text_hash", "u"), _member(members, "labels", "i")
    return RowNames(ids_json, *arrays, {name: dumps(values) for name, values in fields.items()}, documents_json)


def _csr_rows(members: dict[str, Array]) -> Rows:
    keys = ("indptr", "indices", "data", "lengths", "unknown")
    return Rows(*(_member(members, key, "iuf" if key == "data" else "i") for key in keys))


def _id_rows(members: dict[str, Array], weighting: Weighting) -> Rows:
    ids = _member(members, "sequences" if weighting.form == "ids" else "token_ids", "iuf", 2).astype(np.int64)
    return sequences.unpadded(ids, _member(members, "lengths", "i"), _member(members, "unknown", "i"))


def foreign_rows(file: str | bytes, name: str) -> tuple[Rows, tuple[int, ...]]:
    """The rows and the shape of a sparse matrix that SciPy saved, in any of its formats."""
    with loading(name):
        try:
            foreign = sparse.load_npz(file if isinstance(file, str) else io.BytesIO(file))
            if foreign.format in ("csc", "bsr"):
                foreign.check_format()  # load_npz takes an index out of range, and converting would crash on it
            csr = foreign.tocsr()
        except Exception as error:
            raise Damaged(f"it is not a sparse matrix as SciPy saves one ({error})") from error
    zeros = np.zeros(csr.shape[0], np.int64)
    return Rows(csr.indptr, csr.indices, csr.data, zeros, zeros), csr.shape


def _parse_header(members: dict[str, Array]) -> dict[str, Any]:
    if "textvec" not in members:
        raise TextvecError("textvec did not write it, so it holds no vocabulary. Make it with `textvec vectorize`.")
    header: dict[str, Any] = parse_json(members["textvec"].tobytes())
    require_format(header, (MATRIX_FORMAT, SEQUENCE_FORMAT), VERSION)
    return header


def _member(members: dict[str, Array], key: str, kinds: str, dimensions: int = 1) -> Array:
    if key not in members or members[key].dtype.kind not in kinds or members[key].ndim != dimensions:
        raise Damaged(f"its member {key} is missing or has the wrong type")
    return members[key]
