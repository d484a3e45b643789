"""Parquet, through pyarrow. A column becomes Python values only when it is asked for."""

import io
import json
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.records import BinaryColumn, EncodedColumn, LazyColumns, Records
from textvec_cli.corpus.settings import Reading
from textvec_cli.errors import TextvecError, needs_extra

_MOST_ROWS_PER_READ = 1 << 13
_NO_CLASS = -1


def read_parquet(source: Source, reading: Reading) -> Iterator[Records]:
    with needs_extra("parquet", f"Reading {source}"):
        import pyarrow
        from pyarrow import parquet

    source.head()  # an unreadable file gets the usual message
    first_row = 1
    try:
        with open(source.path, "rb") if source.size is not None else io.BytesIO(source.read()) as file:
            table = parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            classes = _class_names(table.schema_arrow)
            for batch in table.iter_batches(_rows_per_read(table.metadata, reading), use_threads=False):
                step = max(len(batch) * reading.shard_bytes // max(batch.nbytes, 1), 1)
                for start in range(0, len(batch), step):
                    some = batch.slice(start, step)
                    columns = LazyColumns(some.schema.names, partial(_column, str(source), some, classes))
                    yield Records(columns, range(first_row, first_row + len(some)), some.nbytes)
                    first_row += len(some)
    except TextvecError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        source.require_unchanged()
        raise _damaged(str(source), error) from error
    source.require_unchanged()


def _rows_per_read(metadata: Any, reading: Reading) -> int:
    """About a shard's worth. The sizes in a file understate a column that repeats itself, so there is a limit too."""
    size = sum(metadata.row_group(number).total_byte_size for number in range(metadata.num_row_groups))
    return int(min(max(metadata.num_rows * reading.shard_bytes * 3 // max(4 * size, 1), 1), _MOST_ROWS_PER_READ))


def _damaged(place: str, error: Exception) -> TextvecError:
    return TextvecError(f"{place}: it is not Parquet, or it is damaged ({error}). Write it again.")


def _class_names(schema: Any) -> dict[str, list[str]]:
    """By column, the names of the classes that Hugging Face's `datasets` has stored as numbers."""
    try:
        features = json.loads((schema.metadata or {})[b"huggingface"])["info"]["features"]
        return {
            name: list(map(str, feature["names"]))
            for name, feature in features.items()
            if isinstance(feature, dict) and feature.get("_type") == "ClassLabel" and feature.get("names")
        }
    except (KeyError, TypeError, AttributeError, ValueError):
        return {}


def _column(place: str, batch: Any, classes: dict[str, list[str]], name: str) -> Sequence[Any]:
    import pyarrow

    try:
        array = batch.column(name)
        if pyarrow.types.is_binary(array.type) or pyarrow.types.is_large_binary(array.type):
            array = _as_strings(array, place, name)  # some writers do not mark their strings
        array.validate(full=True)
        if array.type in (pyarrow.string(), pyarrow.large_string()) and not array.null_count:
            return _encoded(array, np.int32 if array.type == pyarrow.string() else np.int64)
        plain_type = _without_nanoseconds(array.type)
        values: list[Any] = (array if plain_type == array.type else array.cast(plain_type)).to_pylist()
    except BinaryColumn:
        raise
    except (pyarrow.ArrowException, ValueError, KeyError, OverflowError) as error:
        raise _damaged(place, error) from error
    if name not in classes or not pyarrow.types.is_integer(array.type):
        return values
    name_of: dict[int | None, str | None] = {None: None, _NO_CLASS: None, **dict(enumerate(classes[name]))}
    if strangers := set(values) - name_of.keys():
        raise TextvecError(
            f"{place}: {name} holds {min(strangers)}, which its schema has no class for. Write it again."
        )
    return list(map(name_of.__getitem__, values))


def _encoded(strings: Any, offset_type: Any) -> EncodedColumn:
    _, offsets, data = strings.buffers()
    bounds = np.frombuffer(offsets, offset_type)[strings.offset :][: len(strings) + 1]
    used = np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]
    return EncodedColumn(used, bounds[:-1] - bounds[0], bounds[1:] - bounds[0])


def _as_strings(array: Any, place: str, name: str) -> Any:
    import pyarrow

    try:
        return array.cast(pyarrow.large_string())
    except pyarrow.ArrowInvalid as error:
        raise BinaryColumn(f"{place}: the column {name} holds bytes that are not UTF-8. Name another field.") from error


def _without_nanoseconds(kind: Any) -> Any:
    """The type, with strings for times that are too fine for Python's own."""
    import pyarrow

    if pyarrow.types.is_struct(kind):
        return pyarrow.struct([field.with_type(_without_nanoseconds(field.type)) for field in kind])
    if pyarrow.types.is_list(kind) or pyarrow.types.is_large_list(kind):
        of_items = pyarrow.list_ if pyarrow.types.is_list(kind) else pyarrow.large_list
        return of_items(kind.value_field.with_type(_without_nanoseconds(kind.value_type)))
    return pyarrow.string() if getattr(kind, "unit", None) == "ns" else kind
