"""Writing documents for `export`: as JSON Lines, as CSV, or as one text on each line."""

import json
import os
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from textvec_cli.corpus.documents import Column, Documents
from textvec_cli.corpus.records import MISSING_CELLS, as_names
from textvec_cli.errors import TextvecError
from textvec_cli.storage.atomic import is_stream
from textvec_cli.storage.schema import dumps

_LINE_BREAKS = r"[\r\n\v\f\x1c-\x1e\x85\u2028\u2029]+"
_FORMULA = r"(?s)[\t\r].*|\s*[=+@-](?!\d+(\.\d+)?$).*"


class DocumentFormat(NamedTuple):
    """How to write one format. Both functions take the names of the fields to add to the id, label and text."""

    header: Callable[[tuple[str, ...]], bytes]
    encode: Callable[[Documents, tuple[str, ...]], bytes]


def document_format(path: str, fields: tuple[str, ...]) -> DocumentFormat:
    suffix = os.path.splitext(path)[1].lower() or (".jsonl" if is_stream(path) else "")
    if suffix not in _FORMATS:
        raise TextvecError(f"-o {path}: the name must end in one of {', '.join(_FORMATS)}.")
    if fields and suffix == ".txt":
        raise TextvecError(f"-o {path}: a text a line has no room for --field {fields[0]}. Write .jsonl or .csv.")
    return _FORMATS[suffix]


def _no_header(fields: tuple[str, ...]) -> bytes:
    return b""


def _as_json_lines(documents: Documents, fields: tuple[str, ...]) -> bytes:
    own_records = documents.columns.get(Column.RECORD) or [None] * len(documents.texts)
    names = ("id", "label", *fields)
    columns = zip(documents.ids, documents.labels, *(documents.values_of(name) for name in fields), strict=True)
    lines = []
    for own, values, text in zip(own_records, columns, documents.texts, strict=True):
        record = dict(zip(names, values, strict=True)) | {"text": text.decode()}
        lines.append(dumps(record) if own is None else _with_own_fields(own, record))
    return b"\n".join([*lines, b""])


def _with_own_fields(own: dict[str, Any], record: dict[str, Any]) -> bytes:
    """Encodes the input's record, `own`, with the id, label, text and fields of `record` merged in.

    The id 7 stays a number if ours is "7". If ours is "8", the input's value is kept as `original_id`.
    """
    for name, value in record.items():
        if name not in own:
            own[name] = value
        elif own[name] != value and as_names([own[name]]) != [value or None] and value is not None:
            own |= {f"original_{name}": own[name], name: value}
    try:
        return json.dumps(own, ensure_ascii=False, separators=(",", ":")).encode()
    except UnicodeEncodeError:  # a lone surrogate
        return json.dumps(own, separators=(",", ":")).encode()


def _csv_header(fields: tuple[str, ...]) -> bytes:
    return "\ufeff".encode() + _csv_row(("id", "label", "text", *fields))  # without the mark, Excel misreads UTF-8


def _as_csv(documents: Documents, fields: tuple[str, ...]) -> bytes:
    columns = documents.ids, documents.labels, map(_text_cell, documents.texts)
    return b"".join(map(_csv_row, zip(*columns, *(documents.values_of(name) for name in fields), strict=True)))


def _text_cell(text: bytes) -> str:
    """A space after a text such as NA keeps it from being read back as a missing value."""
    cell = text.decode()
    return f"{cell} " if cell and cell in MISSING_CELLS else cell


def _csv_row(cells: tuple[str | None, ...]) -> bytes:
    """A cell that a spreadsheet would run as a formula gets an apostrophe in front."""
    guarded = (f"'{cell}" if cell and re.fullmatch(_FORMULA, cell) else cell or "" for cell in cells)
    quoted = ('"' + cell.replace('"', '""') + '"' if re.search('[",;|\t\r\n]', cell) else cell for cell in guarded)
    return (",".join(quoted) + "\n").encode()


def _as_lines(documents: Documents, fields: tuple[str, ...]) -> bytes:
    return "".join(re.sub(_LINE_BREAKS, " ", text.decode()).strip() + "\n" for text in documents.texts).encode()


_FORMATS = {
    ".jsonl": DocumentFormat(_no_header, _as_json_lines),
    ".csv": DocumentFormat(_csv_header, _as_csv),
    ".txt": DocumentFormat(_no_header, _as_lines),
}
