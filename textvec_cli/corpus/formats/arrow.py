"""Parquet and Arrow, through pyarrow. A column becomes Python values only when it is asked for."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import IO, Any, NamedTuple

import numpy as np
lazy import pyarrow
lazy from pyarrow import feather, ipc, parquet, types

from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.records import BinaryColumn, EncodedColumn, LazyColumns, Records
from textvec_cli.corpus.settings import Reading
from textvec_cli.errors import TextvecError, require_extra
from textvec_cli.text.unicode import folded

_MOST_ROWS_PER_READ = 1 << 13
_NO_CLASS = -1


def read_columns(source: Source, reading: Reading, is_parquet: bool) -> Iterator[Records]:
    require_extra("parquet", f"Reading {source}")
    source.head()  # an unreadable file gets the usual message
    first_row = 1
    try:
        with open(source.path, "rb") if source.size is not None else io.BytesIO(source.read()) as file:
            schema, batches = _parquet_batches(file, reading) if is_parquet else _arrow_batches(file)
            columns = _Columns(str(source), reading, _class_names(schema))
            for batch in map(_without_views, batches):
                step = max(len(batch) * reading.shard_bytes // max(batch.nbytes, 1), 1)
                for start in range(0, len(batch), step):
                    some = batch.slice(start, step)
                    by_name = LazyColumns(some.schema.names, partial(columns.values, some))
                    # A slice is copied, or else the whole batch would be sent to a worker with it.
                    whole = (
                        ArrowRows(schema, pyarrow.concat_batches([some]), columns) if reading.with_own_fields else None
                    )
                    yield Records(by_name, range(first_row, first_row + len(some)), some.nbytes, arrow=whole)
                    first_row += len(some)
    except TextvecError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        source.require_unchanged()
        kind = "Parquet" if is_parquet else "Arrow"
        raise TextvecError(
            f"{source}: it is not {kind}, or it is cut short or damaged ({error}). Write it again."
        ) from error
    source.require_unchanged()


def _parquet_batches(file: IO[bytes], reading: Reading) -> tuple[Any, Iterable[Any]]:
    table = parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
    return table.schema_arrow, table.iter_batches(_rows_per_read(table.metadata, reading), use_threads=False)


def _arrow_batches(file: IO[bytes]) -> tuple[Any, Iterable[Any]]:
    """Arrow has a file form, which is Feather's too, and a stream form, which Hugging Face writes."""
    magic, options = file.read(6), ipc.IpcReadOptions(use_threads=False)
    file.seek(0)
    if magic.startswith(b"FEA1"):
        return (table := feather.read_table(file)).schema, table.to_batches()
    if magic == b"ARROW1":
        reader = ipc.open_file(file, options=options)
        return reader.schema, map(reader.get_batch, range(reader.num_record_batches))
    stream = ipc.open_stream(file, options=options)
    return stream.schema, _whole_stream(stream, file)


def _whole_stream(stream: Any, file: IO[bytes]) -> Iterator[Any]:
    """pyarrow stops without a word where a stream was cut between two batches, and where a second one follows."""
    end_of_batches = file.tell()
    for batch in stream:
        end_of_batches = file.tell()
        yield batch
    if file.tell() == end_of_batches:
        raise ValueError("the stream has no end mark")
    if file.read(1):
        raise ValueError("more bytes follow the end of the stream")


def _without_views(batch: Any) -> Any:
    """Polars writes strings as views, which cannot be measured or cut without copying."""
    for number, field in enumerate(batch.schema):
        if field.type == pyarrow.string_view():
            batch = batch.set_column(number, field.name, batch.column(number).cast(pyarrow.large_string()))
    return batch


def _rows_per_read(metadata: Any, reading: Reading) -> int:
    """About a shard's worth. The sizes in a file understate a column that repeats itself, so there is a limit too."""
    size = sum(metadata.row_group(number).total_byte_size for number in range(metadata.num_row_groups))
    return int(min(max(metadata.num_rows * reading.shard_bytes * 3 // max(4 * size, 1), 1), _MOST_ROWS_PER_READ))


def _class_names(schema: Any) -> dict[str, list[str]]:
    """By column, the names of the classes that Hugging Face's `datasets` has stored as numbers."""
    try:
        features = json.loads((schema.metadata or {})[b"huggingface"])["info"]["features"]
        # A column of several labels is a list of a feature.
        features = {name: each.get("feature", each) for name, each in features.items() if isinstance(each, dict)} | {
            name: each[0] for name, each in features.items() if isinstance(each, list)
        }
        return {
            name: list(map(str, feature["names"]))
            for name, feature in features.items()
            if feature.get("_type") == "ClassLabel" and feature.get("names")
        }
    except KeyError, TypeError, AttributeError, ValueError:
        return {}


class _Columns(NamedTuple):
    """Turns the columns of one file into Python's values."""

    place: str
    reading: Reading
    classes: dict[str, list[str]]

    def values(self, batch: Any, name: str) -> Sequence[Any]:
        try:
            array = batch.column(name)
            array.validate(full=True)
            if (
                types.is_binary(kind := array.type)
                or types.is_large_binary(kind)
                or types.is_binary_view(kind)
                or types.is_fixed_size_binary(kind)
            ):
                if folded(name) in map(
                    folded, (self.reading.id_name, self.reading.label_name, *self.reading.named_fields)
                ):
                    return list(map(_as_name, array.to_pylist()))
                array = _as_strings(array, self.place, name)  # some writers do not mark their strings
            if array.type in (pyarrow.string(), pyarrow.large_string()) and not array.null_count:
                return _encoded(array, np.int32 if array.type == pyarrow.string() else np.int64)
            plain_type = _without_nanoseconds(array.type)
            values: list[Any] = (array if plain_type == array.type else array.cast(plain_type)).to_pylist()
        except BinaryColumn:
            raise
        except (pyarrow.ArrowException, ValueError, KeyError, OverflowError) as error:
            raise TextvecError(f"{self.place}: the column {name} is damaged ({error}). Write it again.") from error
        return [self._class_of(value, name) for value in values] if name in self.classes else values

    def _class_of(self, value: Any, name: str) -> Any:
        if isinstance(value, list):
            return [self._class_of(each, name) for each in value]
        if type(value) is not int:
            return value
        if not _NO_CLASS <= value < len(self.classes[name]):
            raise TextvecError(
                f"{self.place}: {name} holds {value}, which its schema has no class for. Write it again."
            )
        return None if value == _NO_CLASS else self.classes[name][value]


class ArrowRows(NamedTuple):
    """Some rows of a file with all their columns, for `export`."""

    schema: Any  # the file's
    batch: Any
    columns: _Columns

    def records(self) -> Iterator[dict[str, Any]]:
        names = self.schema.names
        return (dict(zip(names, row, strict=True)) for row in zip(*map(self._values, names), strict=True))

    def _values(self, name: str) -> Sequence[Any]:
        try:
            values = self.columns.values(self.batch, name)
        except BinaryColumn:
            return list(self.batch.column(name).to_pylist())
        if folded(name) in map(folded, (self.columns.reading.id_name, self.columns.reading.label_name)):
            return [
                str(each) if isinstance(each, datetime | timedelta) else each for each in values
            ]  # as they are read
        return values

    def array_of(self, name: str, values: list[Any]) -> Any:
        """A column of new values, with the type of the old ones if they fit it."""
        kind = self.batch.schema.field(name).type if name in self.schema.names else pyarrow.string()
        is_for_text = types.is_dictionary(kind) or "string" in str(kind) or "binary" in str(kind)
        if (types.is_nested(kind) or not is_for_text) and any(isinstance(each, str) for each in values):
            kind = pyarrow.string()
        return pyarrow.array(values, _without_nanoseconds(kind)).cast(kind)


def _as_name(value: bytes | None) -> str | None:
    """Bytes that are not text, such as those of a UUID, are written in hexadecimal."""
    if value is None:
        return None
    text = value.decode(errors="surrogateescape")
    return text if text.rstrip("\t\r\n").isprintable() else value.hex()


def _encoded(strings: Any, offset_type: Any) -> EncodedColumn:
    _, offsets, data = strings.buffers()
    bounds = np.frombuffer(offsets, offset_type)[strings.offset :][: len(strings) + 1]
    used = np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]
    return EncodedColumn(used, bounds[:-1] - bounds[0], bounds[1:] - bounds[0])


def _as_strings(array: Any, place: str, name: str) -> Any:
    try:
        return array.cast(pyarrow.large_string())
    except pyarrow.ArrowInvalid as error:
        raise BinaryColumn(f"{place}: the column {name} holds bytes that are not UTF-8. Name another field.") from error


def _without_nanoseconds(kind: Any) -> Any:
    """The type, with strings for times that are too fine for Python's own."""
    if pyarrow.types.is_struct(kind):
        return pyarrow.struct([field.with_type(_without_nanoseconds(field.type)) for field in kind])
    if pyarrow.types.is_list(kind) or pyarrow.types.is_large_list(kind):
        of_items = pyarrow.list_ if pyarrow.types.is_list(kind) else pyarrow.large_list
        return of_items(kind.value_field.with_type(_without_nanoseconds(kind.value_type)))
    return pyarrow.string() if getattr(kind, "unit", None) == "ns" else kind
