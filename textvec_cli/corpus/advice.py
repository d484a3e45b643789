"""Signs that a corpus is about to be read in a way that the user did not mean."""

import re

from textvec_cli.corpus.folders import NOT_TEXT, File
from textvec_cli.corpus.sources import Source
from textvec_cli.errors import TextvecError, plural, some, warn

_SPLITS = frozenset({"train", "test", "unsup", "dev", "val", "valid", "validation"})
_FEW_FILES = 12
_MANY_LINES = 10
_SHORT_LINE_BYTES = 500


def refuse_if_not_one_text(source: Source) -> None:
    """A file named on the command line, whose suffix does not tell its format."""
    if source.suffix in NOT_TEXT:
        raise TextvecError(
            f"{source}: a {source.suffix} file is not plain text. Extract its text, or use --input-format text."
        )
    lines = _first_lines(source) if source.suffix != ".txt" else []
    if len(lines) < 2:
        return
    if all(re.fullmatch(rb'(\xef\xbb\xbf)?\s*\{\s*".*\}\s*', line) for line in lines):
        looks, options = "JSON Lines", "--input-format jsonl"
    elif options := _table_options(lines):
        looks = "a table"
    else:
        return
    raise TextvecError(
        f"{source}: this looks like {looks}, but its name does not say so. "
        f"Use {options}. To read it as one document, use --input-format text."
    )


def warn_of_short_lines(files: list[File]) -> None:
    if len(files) > _FEW_FILES or any(file.format != "text" for file in files):
        return
    sources = [Source(file.path) for file in files]
    lines = [line for source in sources if source.is_file for line in _first_lines(source)]
    if len(lines) < _MANY_LINES * len(files) or sum(map(len, lines)) > _SHORT_LINE_BYTES * len(lines):
        return
    by_name = len(files) > 1 and all("/" not in file.name for file in files)
    options = _table_options(lines) or ("--lines --label-from filename" if by_name else "--lines")
    warn(f"Read as {plural(len(files), 'document')} of many short lines. If each line is a document, use {options}.")


def warn_of_odd_labels(files: list[File], labels: list[str | None]) -> None:
    distinct = set(labels)
    if None in distinct and len(distinct) > 1:
        loose = [file.name for file, label in zip(files, labels, strict=True) if label is None]
        warn(f"These files lie outside the label folders and get no label: {some(loose)}. --exclude leaves them out.")
    if splits := sorted(label for label in distinct if label and label.lower() in _SPLITS):
        warn(
            f"These labels look like splits, not classes: {some(splits)}. "
            "Vectorize each split by itself, or use --exclude or --label-from folder:2."
        )


def _first_lines(source: Source) -> list[bytes]:
    head = source.head()
    lines = head[: 1 << 16].split(b"\n")
    return [line for line in (lines[:-1] if len(head) > 1 << 16 else lines) if line.strip()]


def _table_options(lines: list[bytes]) -> str:
    """The options that read these lines as a TSV, if every one has the same number of tabs."""
    rows = [line.rstrip(b"\r").split(b"\t") for line in lines]
    if len({len(row) for row in rows}) > 1 or len(rows[0]) < 2 or not all(row[0] for row in rows):
        return ""
    if b"text" in (cell.strip().lower() for cell in rows[0]):
        return "--input-format tsv"
    columns = list(zip(*rows, strict=True))
    text = max(range(len(columns)), key=lambda place: sum(map(len, columns[place])))
    label = f" --label-field {2 - text}" if len(columns) == 2 and len(set(columns[1 - text])) < len(rows) else ""
    return f"--input-format tsv --no-header --text-field {text + 1}{label}"
