"""Parquet, through pyarrow."""

import io
from collections.abc import Iterator
from typing import Any

from textvec_cli.corpus.reading import Reading
from textvec_cli.corpus.records import LazyColumns, Records
from textvec_cli.corpus.sources import Source
from textvec_cli.errors import TextvecError, needs_extra

_ROWS_PER_READ = 1 << 12


def read_parquet(source: Source, reading: Reading) -> Iterator[Records]:
    with needs_extra("parquet", f"Reading {source}"):
        import pyarrow
        from pyarrow import parquet

    def damaged(error: Exception) -> TextvecError:
        return TextvecError(f"{source}: it is not Parquet, or it is damaged ({error}). Write it again.")

    def records(batch: Any, first_row: int) -> Records:
        def column(name: str) -> list[Any]:
            try:
                values = batch.column(name)
                if pyarrow.types.is_binary(values.type) or pyarrow.types.is_large_binary(values.type):
                    values = values.cast(pyarrow.large_string())  # some writers do not mark their strings
                values.validate(full=True)
                return list(values.to_pylist())
            except (pyarrow.ArrowException, ValueError, KeyError, OverflowError) as error:
                raise damaged(error) from error

        return Records(LazyColumns(batch.schema.names, column), range(first_row, first_row + len(batch)), batch.nbytes)

    source.head()  # an unreadable file gets the usual message
    first_row = 1
    try:
        with open(source.path, "rb") if source.size is not None else io.BytesIO(source.read()) as file:
            table = parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            for batch in table.iter_batches(_ROWS_PER_READ, use_threads=False):
                step = max(len(batch) * reading.shard_bytes // max(batch.nbytes, 1), 1)
                for start in range(0, len(batch), step):
                    yield records(batch.slice(start, step), first_row + start)
                first_row += len(batch)
    except TextvecError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise damaged(error) from error
