"""Excel and OpenDocument workbooks, through python-calamine. A sheet is read as the same table would be as CSV."""

import io
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from itertools import chain, dropwhile, filterfalse, islice
from typing import Any

import python_calamine as calamine

from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.formats.table.header import Row, find_header, is_blank
from textvec_cli.corpus.formats.table.rows import RowBatch, Table
from textvec_cli.corpus.records import Records, WhichRecords, looks_like_a_name
from textvec_cli.corpus.settings import Reading
from textvec_cli.corpus.text_field import is_a_usual_name
from textvec_cli.errors import Choices, TextvecError, plural, some, spelled
from textvec_cli.text.unicode import folded

LARGEST_UNPACKED = 1 << 30
_SAMPLE_ROWS = 1000
_ROWS_AT_A_TIME = 100
_BYTES_PER_CELL = 8  # what a cell costs beside its text, in bytes of text
_SIGNS_OF_ENCRYPTION = ("EncryptedPackage".encode("utf-16-le"), b"encrypted-package")  # Excel's and LibreOffice's
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

#: For the row and column where each merged cell starts, its last row.
Merged = dict[tuple[int, int], int]


def read_workbook(source: Source, reading: Reading) -> Iterator[Records]:
    data = _content(source)
    with _explaining_faults(source, data):
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet = _chosen_sheet(workbook, str(source), reading)
    if not (sheet and (sample := list(islice(dropwhile(is_blank, _rows(sheet)), _SAMPLE_ROWS)))):
        return
    _require_a_sure_header(sample, str(source), reading)
    table = Table(str(source), find_header(sample, reading), reading)
    rows = _with_merged_values(_rows(sheet), table, partial(_merged_cells, workbook, sheet.name))
    origin = "" if reading.records else f"sheet {sheet.name}"
    yield from (replace(table.records(batch), origin=origin) for batch in _batches(rows, reading.shard_bytes))


def _content(source: Source) -> bytes:
    """The file's bytes. The whole sheet has to fit in memory, so a workbook that is too large is refused first."""
    chunks, size = [], 0
    for chunk in source.chunks():
        chunks.append(chunk)
        if (size := size + len(chunk)) > LARGEST_UNPACKED or (source.size or 0) > LARGEST_UNPACKED:
            raise _too_large(source)
    data = b"".join(chunks)
    with suppress(zipfile.BadZipFile, ValueError, NotImplementedError), zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > LARGEST_UNPACKED:
        raise _too_large(source)
    return data


def _too_large(source: Source) -> TextvecError:
    return TextvecError(
        f"{source}: the workbook unpacks to over the limit of {LARGEST_UNPACKED >> 20:,} MiB. Save it as CSV."
    )


@contextmanager
def _explaining_faults(source: Source, data: bytes) -> Iterator[None]:
    try:
        yield
    except TextvecError, MemoryError:
        raise
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":  # which is how Rust fails
            raise
        if "password" in str(error).lower() or any(sign in data for sign in _SIGNS_OF_ENCRYPTION):
            cause = "the workbook is encrypted. Save a copy without its password"
        elif "Cell limit" in str(error):
            cause = "a sheet spans over 100 million cells. Delete any stray cell far from its table, or save it as CSV"
        elif data.startswith((_ZIP, _OLD_OFFICE)):
            cause = f"the workbook is cut short or damaged ({error}). Fetch or save it again"
        elif not data.strip() or data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<") or b"\0" in data[:1000]:
            cause = "it is not a workbook, in spite of its name. Open it in a spreadsheet, and save it as .xlsx or CSV"
        else:
            cause = f"it is text, in spite of its name. If it is a table, use {spelled(input_format='csv')}"
        raise TextvecError(f"{source}: {cause}.") from error


def _chosen_sheet(workbook: Any, place: str, reading: Reading) -> Any:
    """Returns the sheet with the records, or None if no sheet has rows."""
    names = [each.name for each in workbook.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet]
    load = partial(workbook.get_sheet_by_name, load_merged_cells=False)
    if reading.records is not None:
        for name in names:
            if folded(name) == folded(reading.records):
                return load(name)
        raise TextvecError(f"{place}: no sheet is named {reading.records}. The sheets are: {some(names, 50)}.")
    chosen, choices = None, []
    for sheet in map(load, names):
        if first_row := next(filterfalse(is_blank, _rows(sheet)), None):
            chosen, start = sheet, ", ".join(filter(None, first_row))
            choices.append((spelled(records=sheet.name), f"{plural(sheet.height, 'row')}: {start}"))
    if len(choices) > 1:
        raise WhichRecords(f"{place}: {len(choices)} sheets have rows. Name the one that holds the records:", choices)
    return chosen


def _require_a_sure_header(rows: list[Row], place: str, reading: Reading) -> None:
    """In a sheet of one column, a title, a header and a short answer all look alike."""
    rows = list(filterfalse(is_blank, rows))
    cells = [cell.strip() for row in rows for cell in row if cell.strip()]
    if len(cells) != len(rows) or reading.text_field or not reading.header or "text" in map(folded, cells[:3]):
        return
    are_names = list(map(looks_like_a_name, cells))
    may_have_a_title = any(are_names[1:3]) and 2 * sum(are_names[3:]) < len(are_names[3:])
    if len(cells) > 1 and (may_have_a_title or (are_names[0] and not is_a_usual_name(cells[0]))):
        headers = [at for at in ([2, 1, 0] if may_have_a_title else [0]) if are_names[at]]
        choices = [(spelled(text_field=cells[at]), f"the first text: {cells[at + 1]}") for at in headers]
        choices.append((spelled(header=False, text_field=str(len(rows[0]))), f"the first text: {cells[0]}"))
        raise Choices(f"{place}: its one column does not show which row is the header. Choose one:", choices)


def _rows(sheet: Any) -> Iterator[Row]:
    """Every row from the sheet's first, with its cells from column A."""
    margin = [""] * sheet.start[1] if sheet.start else []
    for row in sheet.iter_rows(preserve_errors=True):
        yield margin + [cell if type(cell) is str else _as_text(cell) for cell in row]


def _as_text(cell: Any) -> str:
    """A whole number has no `.0`, a date is ISO, and an error is its code, such as `#N/A`."""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else repr(cell)
    return str(cell).upper() if isinstance(cell, bool) else str(getattr(cell, "value", cell))


def _with_merged_values(rows: Iterator[Row], table: Table, find_merged: Callable[[], Merged]) -> Iterator[Row]:
    """A label or a field that is merged down a column belongs to each of those rows, though only the first holds it."""
    wanted = {folded(table.reading.label_name), *table.reading.named_fields}
    last_filled = {place: (-1, "") for name, place in table.place_of.items() if folded(name) in wanted}
    merged = cache(find_merged)  # that reads the sheet again, so it waits until a value is missing
    for number, row in enumerate(rows):
        for column, (top, value) in last_filled.items():
            if row[column]:
                last_filled[column] = number, row[column]
            elif value and not is_blank(row) and number <= merged().get((top, column), -1):
                row[column] = value
        yield row


def _merged_cells(workbook: Any, sheet_name: str) -> Merged:
    try:
        ranges = workbook.get_sheet_by_name(sheet_name, load_merged_cells=True).merged_cell_ranges
    except calamine.MergedCellsNotSupported:  # in OpenDocument
        return {}
    return {first: last_row for first, (last_row, _) in ranges}


def _batches(rows: Iterator[Row], batch_bytes: int) -> Iterator[RowBatch]:
    batch: list[Row] = []
    size, first = 0, 1
    while some_rows := list(islice(rows, _ROWS_AT_A_TIME)):
        if len(some_rows[0]) == 1:  # in a CSV, a row of one empty cell is an empty text, but here it is a gap
            some_rows = [["", ""] if is_blank(row) else row for row in some_rows]
        batch += some_rows
        size += sum(map(len, chain.from_iterable(some_rows))) + _BYTES_PER_CELL * sum(map(len, some_rows))
        if size >= batch_bytes:
            yield RowBatch(batch, list(range(first, first + len(batch))), size, first := first + len(batch))
            batch, size = [], 0
    if batch:
        yield RowBatch(batch, list(range(first, first + len(batch))), size, first + len(batch))
