"""Writing documents for `export` as Parquet. Rows from Parquet or Arrow are copied, and so keep their types."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from typing import Any, BinaryIO

import pyarrow
from pyarrow import parquet

from textvec_cli.corpus.documents import Documents
from textvec_cli.corpus.originals import Original
from textvec_cli.corpus.settings import Reading
from textvec_cli.errors import TextvecError
from textvec_cli.execution.spool import Ref
from textvec_cli.storage.columns import Columns
from textvec_cli.storage.document_files import Shards
from textvec_cli.storage.json_values import as_cell
from textvec_cli.storage.outgoing import Completing, Outgoing, Written

_ROW_GROUP_BYTES = 32 << 20


def write_parquet(shards: Shards, reading: Reading, fields: tuple[str, ...], file: BinaryIO) -> Written:
    parts = list(shards.map_keeping(partial(_spooled, Completing(reading, fields, "parquet"))))
    columns = Columns.union(columns for (columns, _), _ in parts)
    _require_the_same_classes([each for (_, classes), _ in parts for each in classes])
    typed = list(shards.runner.map_keeping(partial(_tables, columns), [kept for _, kept in parts]))
    with _explaining("the records"):
        schema = pyarrow.unify_schemas([each for schemas, _ in typed for each in schemas], promote_options="permissive")
        schema = pyarrow.schema(map(schema.field, columns.header()), schema.metadata)
        for name in schema.names:
            if any(name not in each.names for schemas, _ in typed for each in schemas):
                schema = schema.set(schema.get_field_index(name), schema.field(name).with_nullable(True))
        with parquet.ParquetWriter(file, schema) as writer:
            group, size = [], 0
            for number, (_, kept) in enumerate(typed, 1):
                tables = [_fitted(table, schema) for table in kept.take()]
                group += tables
                size += sum(table.nbytes for table in tables)
                if group and (size >= _ROW_GROUP_BYTES or number == len(typed)):
                    writer.write_table(pyarrow.concat_tables(group))
                    group, size = [], 0
    return Written(schema.names)


def _spooled(completing: Completing, documents: Documents) -> tuple[tuple[Columns, list[Any]], list[Outgoing]]:
    outgoing = list(completing(documents))
    of_files = {id(rows.columns): rows.columns for each, _ in outgoing if each and (rows := each.block.source.arrow)}
    return (Columns.of(outgoing), [(each.place, each.classes) for each in of_files.values()]), outgoing


def _require_the_same_classes(files: list[tuple[str, dict[str, list[str]]]]) -> None:
    for place, classes in files:
        if classes != files[0][1]:
            raise TextvecError(
                f"{files[0][0]} and {place} number their classes differently, so one schema cannot hold both. "
                "Write .jsonl, which has the classes' names."
            )


@contextmanager
def _explaining(what: str) -> Iterator[None]:
    try:
        yield
    except (pyarrow.ArrowException, OverflowError, UnicodeError) as error:
        raise TextvecError(
            f"Parquet has one type for a column, and none fits {what} ({error}). Write .jsonl."
        ) from error


def _tables(columns: Columns, kept: Ref[list[Outgoing]]) -> tuple[list[Any], list[Any]]:
    """Returns a shard's rows as tables, with their schemas first."""
    tables = []
    for _, same in groupby(kept.take(), lambda each: id(each.original and each.original.block.source.arrow)):
        outgoing = list(same)
        originals = [each.original for each in outgoing if each.original and each.original.block.source.arrow]
        tables.append(_copied(originals, outgoing, columns) if originals else _from_values(outgoing, columns))
    return [table.schema for table in tables], tables


def _from_values(outgoing: list[Outgoing], columns: Columns) -> Any:
    rows = columns.rows(outgoing, (original.record if original else {} for original, _ in outgoing))
    ours, arrays = set(map(columns.key, columns.added | columns.plain)), {}
    for key in columns.header():
        values = [row.get(key) for row in rows]
        with _explaining(f"the field {key}"):
            arrays[key] = _strings(values) if key in ours else pyarrow.array(values)
    return pyarrow.table(arrays)


def _copied(originals: list[Original], outgoing: list[Outgoing], columns: Columns) -> Any:
    block = originals[0].block
    source = block.source.arrow
    with _explaining(source.columns.place):
        table = _rows_of(source.batch, [each.row for each in originals])
        fields = {field.name: field for field in source.schema}
        arrays = dict(zip(fields, table.columns, strict=True))
        for key in set().union(*block.changed.values()):
            arrays[key] = source.array_of(key, [each.record.get(key) for each in originals])
            if key not in fields or arrays[key].type != table[key].type:
                fields[key] = pyarrow.field(key, arrays[key].type)
            elif arrays[key].null_count:
                fields[key] = fields[key].with_nullable(True)
        moved = columns.moved()
        for key in moved.keys() & fields.keys():
            fields[moved[key]], arrays[moved[key]] = fields[key].with_name(moved[key]), arrays[key]
        rows = columns.rows(outgoing, (each.record if moved else {} for each in originals)) if columns.added else []
        for key in map(columns.key, columns.added):
            fields[key], arrays[key] = pyarrow.field(key, pyarrow.string()), _strings([row.get(key) for row in rows])
        # What pandas and Hugging Face noted of a column is untrue once it has moved.
        schema = pyarrow.schema(fields.values(), None if moved else source.schema.metadata)
        return pyarrow.table([arrays[key] for key in fields], schema=schema)


def _rows_of(batch: Any, rows: list[int]) -> Any:
    """Slices work for every type, and `take` does not work for the views that Polars writes."""
    runs = [[row for _, row in run] for _, run in groupby(enumerate(rows), lambda pair: pair[1] - pair[0])]
    return pyarrow.Table.from_batches([batch.slice(run[0], len(run)) for run in runs]).combine_chunks()


def _strings(values: list[Any]) -> Any:
    return pyarrow.array([None if each is None else as_cell(each) for each in values], pyarrow.string())


def _fitted(table: Any, schema: Any) -> Any:
    names = set(table.schema.names)
    arrays = [table[each.name] if each.name in names else pyarrow.nulls(len(table), each.type) for each in schema]
    return pyarrow.table(arrays, schema=schema)
