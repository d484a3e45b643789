"""The record formats. To add one, write its reader, and list it here and in `INPUT_FORMATS`."""

from collections.abc import Callable, Iterator

from textvec_cli.corpus.fasttext import read_fasttext
from textvec_cli.corpus.json_records import read_json
from textvec_cli.corpus.lines import read_lines
from textvec_cli.corpus.parquet import read_parquet
from textvec_cli.corpus.reading import Reading
from textvec_cli.corpus.records import RecordBlock
from textvec_cli.corpus.sources import Source
from textvec_cli.corpus.tables import read_csv, read_tsv

READERS: dict[str, Callable[[Source, Reading], Iterator[RecordBlock]]] = {
    "lines": read_lines,
    "jsonl": read_json,
    "json": read_json,
    "csv": read_csv,
    "tsv": read_tsv,
    "parquet": read_parquet,
    "fasttext": read_fasttext,
}
FORMAT_BY_SUFFIX = {f".{name}": name for name in READERS if name not in ("lines", "fasttext")} | {
    ".ndjson": "jsonl",
    ".tab": "tsv",
}
