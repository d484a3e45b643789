"""The options that say how to read a corpus, and where the work is done."""

from textvec_cli.errors import TextvecError, spelled
from textvec_cli.options.declare import Options, choice, option, switch, whole_number

#: Each record format with its suffixes. `corpus/formats/__init__.py` calls its reader.
RECORD_FORMATS = {
    "lines": (),
    "jsonl": (".jsonl", ".ndjson"),
    "json": (".json",),
    "csv": (".csv",),
    "tsv": (".tsv", ".tab"),
    "parquet": (".parquet",),
    "arrow": (".arrow", ".feather"),
    "excel": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "fasttext": (),
}
FORMAT_BY_SUFFIX = {suffix: name for name, suffixes in RECORD_FORMATS.items() for suffix in suffixes}
#: Their text is Unicode already, and their records have no lines.
BINARY_FORMATS = frozenset({"parquet", "arrow", "excel"})
#: These names always mean a document's own id and label, wherever those came from.
OWN_FIELDS = ("id", "label")
_INPUT_FORMATS = ("text", *RECORD_FORMATS)


class SourceOptions(Options):
    title = "Reading"

    input_format: str | None = choice(
        _INPUT_FORMATS, f"{', '.join(_INPUT_FORMATS)} (default: by suffix; jsonl from a pipe)."
    )
    lines: bool = switch("Read a document a line.")
    records: str | None = option("text", "NAME", "The sheet, or the key of a JSON object, that holds the records.")
    text_field: tuple[str, ...] = option(
        "text", "NAME", "The field with the text (default: text); repeatable; a.b nests.", repeatable=True
    )
    id_field: str | None = option("text", "NAME", "The field with the id (default: id).")
    label_field: str | None = option("text", "NAME", "The field with the label (default: label).")
    header: bool = switch("A table has no header; its columns are 1, 2, ...", True)
    delimiter: str | None = option("text", "CHAR", "What parts a table's cells: one character, or tab.")
    quotes: bool | None = switch("Quotes enclose a table's cells; with --no-quotes they are text.", None)
    escape: str | None = option("text", "CHAR", "What stands before a quote inside a table's cell; Spark writes '\\'.")
    labels: str | None = option(
        "input", "FILE", "Take labels from a table joined on id, or from a label a line.", once=True
    )
    label_order: str | None = choice(
        ("path", "numeric"), "A label a line goes with the files in path or numeric order.", metavar="ORDER"
    )
    label_from: str | None = option("text", "WHAT", "Label by folder:N (default: folder:1) or by filename.")
    glob: tuple[str, ...] = option("text", "PATTERN", "Read only these files of a folder; repeatable.", repeatable=True)
    exclude: tuple[str, ...] = option("text", "PATTERN", "Skip these files or folders; repeatable.", repeatable=True)
    encoding: str = option("text", "NAME", "The text's encoding (default: utf-8).", "utf-8")
    decode_error: str = choice(
        ("strict", "replace", "ignore"), "On bad bytes: strict (default), replace or ignore.", "strict", "HOW"
    )
    on_error: str = choice(("stop", "skip"), "On a broken record: stop (default) or skip.", "stop", "WHAT")
    dedupe: bool = switch("Keep only the first of equal texts.")
    part: str | None = option(
        "text", "LOW..HIGH", "Keep this percent range of text hashes: 0..80 and 80..100 are a stable split."
    )


class ReadingOptions(SourceOptions):
    title = "Fields and rows"

    field: tuple[str, ...] = option("text", "NAME", "Keep this field with each row; repeatable.", repeatable=True)
    id_pattern: str | None = option("text", "REGEX", "Its named groups, searched in each id, are fields.", once=True)
    where: tuple[str, ...] = option(
        "text", "CONDITION", "Read only such documents, as in 'date>=1800'; repeatable.", repeatable=True
    )
    date_format: str | None = option(
        "text", "FORMAT", "How the fields of --where and of groups spell dates, as in '%m/%d/%Y'.", once=True
    )
    group_by: str | None = option(
        "text", "FIELD", "Make one row of each value's documents; year:10 or date:month makes bins.", once=True
    )
    chunk: int | None = whole_number("N", "Make a row of every N words.", most=1 << 30)
    drop_tail: bool = switch("With --chunk: leave out each document's shorter last row.")


class Execution(Options):
    title = "Workers"

    jobs: int | None = option(
        "integer", "N", "Worker processes; -1 is all the usable cores (default).", bounds=(-1, 1024), flag="-j --jobs"
    )
    scheduler: str | None = option("text", "ADDRESS", "Run on this Dask cluster.")

    def __post_init__(self) -> None:
        if self.jobs == 0:
            raise TextvecError(f"{spelled(jobs=0)} would do no work. Give 1 or more, or -1 for all the usable cores.")
