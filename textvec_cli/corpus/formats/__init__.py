"""From a file of records to its rows. A new format needs a reader, a case here and an entry in `RECORD_FORMATS`."""

from collections.abc import Iterator

from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.records import RecordBlock
from textvec_cli.corpus.settings import Reading
from textvec_cli.errors import require_extra
lazy from textvec_cli.corpus.formats.arrow import read_columns
lazy from textvec_cli.corpus.formats.jsonl import read_json
lazy from textvec_cli.corpus.formats.lines import read_lines
lazy from textvec_cli.corpus.formats.table.reader import read_table
lazy from textvec_cli.corpus.formats.workbook import read_workbook


def read_records(file_format: str, source: Source, reading: Reading) -> Iterator[RecordBlock]:
    """Each reader is imported only when a file needs it, since start-up is much of a short run."""
    match file_format:
        case "jsonl" | "json":
            return read_json(source, reading, is_jsonl=file_format == "jsonl")
        case "csv" | "tsv":
            return read_table(source, reading, is_tsv=file_format == "tsv")
        case "excel":
            require_extra("excel", f"Reading {source}")
            return read_workbook(source, reading)
        case "parquet" | "arrow":
            return read_columns(source, reading, is_parquet=file_format == "parquet")
        case _:
            return read_lines(source, reading, has_labels=file_format == "fasttext")
