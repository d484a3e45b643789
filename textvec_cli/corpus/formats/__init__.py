"""From a file of records to its rows. A new format needs a reader, a case here and an entry in `RECORD_FORMATS`."""

from collections.abc import Iterator

from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.records import RecordBlock
from textvec_cli.corpus.settings import Reading


def read_records(file_format: str, source: Source, reading: Reading) -> Iterator[RecordBlock]:
    """Each reader is imported only when a file needs it, since start-up is much of a short run."""
    match file_format:
        case "jsonl" | "json":  # either name may hold an array or a record a line
            from textvec_cli.corpus.formats.jsonl import read_json

            return read_json(source, reading)
        case "csv" | "tsv":
            from textvec_cli.corpus.formats.table.reader import read_table

            return read_table(source, reading, is_tsv=file_format == "tsv")
        case "parquet":
            from textvec_cli.corpus.formats.parquet import read_parquet

            return read_parquet(source, reading)
        case _:
            from textvec_cli.corpus.formats.lines import read_lines

            return read_lines(source, reading, has_labels=file_format == "fasttext")
