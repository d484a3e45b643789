"""Telling a table's records from its titles, headers, empty rows and broken ones. The rows may come from any format."""

from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

from textvec_cli.corpus.decoding import BAD_BYTES_MARK, MARK_BAD_BYTES, UNDECODABLE
from textvec_cli.corpus.documents import LeftOut
from textvec_cli.corpus.formats.table.header import Header, Row, is_blank
from textvec_cli.corpus.records import LazyColumns, Records
from textvec_cli.corpus.settings import Reading
from textvec_cli.errors import TextvecError, named, plural, spelled
from textvec_cli.text.unicode import folded


class RowBatch(NamedTuple):
    rows: list[Any]  # each is a list of cells or, for a line that is not CSV, a string that says why
    lines: list[int]  # where each row starts
    size: int
    next_line: int


class Table:
    """Turns batches of rows into records. It has to be given the batches in order, from the file's first row."""

    def __init__(self, place: str, header: Header, reading: Reading) -> None:
        if header.title_or_header and not reading.text_field:
            raise TextvecError(
                f"{place}: the header may be the first row, or the row that says text. For the one, "
                f"use {spelled(text_field=header.title_or_header)}. For the other, use {spelled(text_field='text')}."
            )
        for wanted in (*reading.text_names, reading.id_name, reading.label_name, *reading.named_fields):
            if list(map(folded, header.names)).count(folded(wanted)) > 1:
                raise TextvecError(f"{place}: more than one column is named {wanted}. Rename all but one.")
        self.place, self.header, self.reading, self.width = place, header, reading, len(header.names)
        self.place_of = {name: at for at, name in enumerate(header.names) if name}
        self._top_size = header.rows_above + reading.header + header.rows_below
        self._top: list[Row] = []  # the rows above the first record, as far as they have been read
        self._empty_rows = 0  # since the last filled one
        #: In files joined by `cat`, the top comes again. A row whose first cell is none of these is no part of it.
        self.starts_of_the_top: set[str] = set()

    @property
    def is_between_records(self) -> bool:
        """Whether the rows so far leave nothing open, so that the next batch can be read by itself."""
        return self.width > 0 and len(self._top) == self._top_size and not self._empty_rows

    def records(self, batch: RowBatch) -> Records:
        if self.reading.decode_error == MARK_BAD_BYTES and BAD_BYTES_MARK in "".join(chain.from_iterable(batch.rows)):
            batch = batch._replace(rows=[UNDECODABLE if BAD_BYTES_MARK in "".join(row) else row for row in batch.rows])
        broken: list[tuple[int, str]] = []
        left_out = LeftOut()
        rows, lines = (batch.rows, batch.lines) if self._is_clean(batch) else self._sifted(batch, broken, left_out)
        columns = LazyColumns(self.place_of, lambda name: list(map(itemgetter(self.place_of[name]), rows)))
        whole = rows if self.reading.with_own_fields else ()
        return Records(columns, lines, batch.size, broken, self.header.names, left_out, rows=whole)

    def _is_clean(self, batch: RowBatch) -> bool:
        """Whether every row is plainly a record. That is true of most batches, which can then skip `_sifted`."""
        return (
            self.width > 1
            and self.is_between_records
            and set(map(type, batch.rows)) == {list}
            and set(map(len, batch.rows)) == {self.width}
            and all(first_cells := list(map(str.strip, map(itemgetter(0), batch.rows))))
            and self.starts_of_the_top.isdisjoint(first_cells)
        )

    def _sifted(self, batch: RowBatch, broken: list[tuple[int, str]], left_out: LeftOut) -> tuple[list[Row], list[int]]:
        """Returns the rows that are records, and their lines. The others are noted in `broken` and `left_out`."""
        rows, lines = [], []
        for row, line in zip(batch.rows, batch.lines, strict=True):
            is_in_the_top = len(self._top) < self._top_size
            is_an_empty_text = row == [""] and self.width == 1 and not is_in_the_top
            if is_blank(row) and not is_an_empty_text:
                self._empty_rows += len(row) > 1 and not is_in_the_top
                continue
            left_out.empty_rows, self._empty_rows = left_out.empty_rows + self._empty_rows, 0
            if is_in_the_top:
                self._add_to_the_top(row, line, left_out)
            elif isinstance(row, str):
                broken.append((line, row))
            elif row[0].strip() in self.starts_of_the_top and self._is_the_top_again(row, line, left_out):
                pass
            elif len(row) != self.width and not self.header.fits(row):
                broken.append((line, self._wrong_width(row)))
            else:
                rows.append(row)
                lines.append(line)
        return rows, lines

    def _add_to_the_top(self, row: Row | str, line: int, left_out: LeftOut) -> None:
        below_the_header = len(self._top) - self.header.rows_above
        if below_the_header == 0 and isinstance(row, str):
            raise TextvecError(f"{self.place}:{line}: {row}. Mend the line, or check {named('encoding')}.")
        left_out.title_lines += below_the_header < 0
        left_out.further_headers += below_the_header > 0
        self._top.append(list(row))
        if self.width > 1:  # a repeated header may follow a byte-order mark, and then it keeps its quotes
            self.starts_of_the_top |= {
                form.format(change(cell.strip()))
                for cell in (row[:1] if below_the_header else row)
                for change in (str, str.lower, str.upper, str.title)
                for form in ("{}", "\ufeff{}", '\ufeff"{}"')
            }

    def _is_the_top_again(self, row: Row, line: int, left_out: LeftOut) -> bool:
        above, as_written = self.header.rows_above, [row[0].lstrip("\ufeff"), *row[1:]]
        if as_written in self._top[:above]:
            left_out.title_lines += 1
            return True
        if not self.reading.header:
            return False
        header = list(map(folded, self._top[above]))
        cells = list(map(folded, [row[0].strip('\ufeff"'), *row[1 : self.width]]))
        if cells != header and sorted(cells) == sorted(header):
            raise TextvecError(
                f"{self.place}:{line}: the header comes again, with its columns in another order. "
                "Give the tables as separate files."
            )
        is_repeated = (cells == header[: len(cells)] and self.header.fits(row)) or as_written in self._top[above + 1 :]
        left_out.repeated_headers += is_repeated
        return is_repeated

    def _wrong_width(self, row: Row) -> str:
        cause = f"it has {plural(len(row), 'field')}, not {self.width}"
        was_cut_at_a_quote = (
            not self.reading.escape and any(cell.endswith("\\") for cell in row) and '"' in "".join(row)
        )
        return f"{cause} ({advice_on_quotes(has_escapes=True)})" if was_cut_at_a_quote else cause


def advice_on_quotes(has_escapes: bool) -> str:
    if has_escapes:
        return "if a backslash escapes quotes here, as Spark writes them, use " + spelled(escape="\\")
    return f"if quotes are just text here, use {spelled(quotes=False)}"
