"""CSV and TSV: telling the records from titles, headers, empty rows and broken ones."""

import csv
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from typing import cast

from textvec_cli.corpus.decoding import BAD_BYTES_MARK, MARK_BAD_BYTES, UNDECODABLE, Lines, line_blocks
from textvec_cli.corpus.documents import LeftOut
from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.formats.table.choice import settled_stretches
from textvec_cli.corpus.formats.table.layout import (
    Layout,
    RowBatch,
    possible_layouts,
    row_batches,
    with_sample,
)
from textvec_cli.corpus.formats.table.regular import Cells, WholeRecords, cells_of
from textvec_cli.corpus.records import LazyColumns, RecordBlock, Records
from textvec_cli.corpus.settings import LARGEST_RECORD, Reading
from textvec_cli.errors import TextvecError, named, plural, spelled
from textvec_cli.text.unicode import folded


def read_table(source: Source, reading: Reading, is_tsv: bool) -> Iterator[RecordBlock]:
    csv.field_size_limit(LARGEST_RECORD)
    blocks, sample = with_sample(line_blocks(source, reading))
    table = None
    for layout, stretch, line in settled_stretches(str(source), possible_layouts(sample, is_tsv, reading), blocks):
        if (first := next(stretch, None)) is None:
            continue
        table = table or _Table(str(source), reading, layout)
        whole = WholeRecords(chain([first], stretch), layout, line)
        for block in whole:
            if table.is_between_records:
                yield _TableBlock(copy(table), layout, block)
            else:
                yield from table.parsed(layout, iter([block]), block.first_line)
        yield from table.parsed(layout, whole.rest, whole.next_line)


@dataclass
class _TableBlock:
    """Whole records from below the header, which a worker parses."""

    table: "_Table"
    layout: Layout
    lines: Lines

    @property
    def size(self) -> int:
        return self.lines.size

    def parse(self, sample: bool = False) -> Records:
        return self.table.block_of_records(self.layout, self.lines)


class _Table:
    def __init__(self, place: str, reading: Reading, layout: Layout) -> None:
        if layout.title_or_header and not reading.text_field:
            raise TextvecError(
                f"{place}: the header may be the first row, or the row that says text. For the one, "
                f"use {spelled(text_field=layout.title_or_header)}. For the other, use {spelled(text_field='text')}."
            )
        self._place, self._reading, self._layout = place, reading, layout
        self._titles_left = layout.title_rows
        self._left_out = LeftOut(title_lines=layout.title_rows)
        self._titles: list[list[str]] = []
        self._empty_rows = 0  # since the last filled one
        # These come from the header.
        self._width = 0
        self._places: dict[str, int] = {}
        self._starts_of_a_header: set[str] = set()

    @property
    def is_between_records(self) -> bool:
        """Whether the rows so far leave nothing open, so that the next block can be read by itself."""
        return self._width > 0 and not self._empty_rows

    def parsed(self, layout: Layout, blocks: Iterator[Lines], first_line: int) -> Iterator[Records]:
        records = map(self._records, row_batches(self._place, layout, blocks, first_line))
        return (each for each in records if each and (each.size or each.numbers or each.broken))

    def block_of_records(self, layout: Layout, block: Lines) -> Records:
        cells = cells_of(block, layout, self._width)
        if cells and self._are_plain_records(cells, layout):
            columns = LazyColumns(self._places, lambda name: cells.column(self._places[name]))
            return Records(columns, (cells.lines_before + block.first_line).tolist(), block.size, is_table=True)
        csv.field_size_limit(LARGEST_RECORD)  # this may be another process
        self._left_out = LeftOut()
        [batch] = row_batches(self._place, layout, iter([block]), block.first_line)
        return cast(Records, self._records(batch))

    def _are_plain_records(self, cells: Cells, layout: Layout) -> bool:
        """Whether no row is blank, is a header or holds bad bytes."""
        first_cells = list(map(str.strip, cells.column(0)))
        doubtful = (cells.record(number) for number, cell in enumerate(first_cells) if not cell)
        return (
            not (self._reading.decode_error == MARK_BAD_BYTES and BAD_BYTES_MARK.encode() in cells.data)
            and self._starts_of_a_header.isdisjoint(first_cells)
            and all(each.replace(layout.delimiter, "").replace('"', "").strip() or each == '""' for each in doubtful)
        )

    def _records(self, batch: RowBatch) -> Records | None:
        """Returns the records in a batch, or None if the header has not been reached yet."""
        broken: list[tuple[int, str]] = []
        if self._reading.decode_error == MARK_BAD_BYTES and BAD_BYTES_MARK in "".join(chain.from_iterable(batch.rows)):
            batch = batch._replace(rows=[UNDECODABLE if BAD_BYTES_MARK in "".join(row) else row for row in batch.rows])
        rows, lines = (batch.rows, batch.lines) if self._is_clean(batch) else self._sifted(batch, broken)
        if not self._width:
            return None
        columns = LazyColumns(self._places, lambda name: list(map(itemgetter(self._places[name]), rows)))
        left_out, self._left_out = self._left_out, LeftOut()
        return Records(columns, lines, batch.size, broken, True, left_out)

    def _is_clean(self, batch: RowBatch) -> bool:
        """Whether every row is plainly a record. That is true of most batches, which can then skip `_sifted`."""
        return (
            self._width > 1
            and not self._empty_rows
            and set(map(type, batch.rows)) == {list}
            and set(map(len, batch.rows)) == {self._width}
            and all(first_cells := list(map(str.strip, map(itemgetter(0), batch.rows))))
            and self._starts_of_a_header.isdisjoint(first_cells)
        )

    def _sifted(self, batch: RowBatch, broken: list[tuple[int, str]]) -> tuple[list[list[str]], list[int]]:
        """Returns the rows that are records, and their line numbers. Broken rows are reported in `broken`."""
        rows, lines = [], []
        for row, line in zip(batch.rows, batch.lines, strict=True):
            if not any(map(str.strip, row)) and not (row == [""] and self._width == 1):  # there, "" is an empty text
                self._empty_rows += len(row) > 1 and self._width > 0
                continue
            if self._empty_rows:
                self._left_out.empty_rows += self._empty_rows
                self._empty_rows = 0
            if self._titles_left:
                self._titles_left -= 1
                self._titles.append(row)
                continue
            if not self._width:
                self._take_header(row, line)
                if self._reading.header:
                    continue
            if isinstance(row, str):
                broken.append((line, row))
            elif self._width > 1 and [row[0].lstrip("\ufeff"), *row[1:]] in self._titles:
                self._left_out.title_lines += 1
            elif len(row) != self._width and not self._layout.fits(row):
                broken.append((line, f"it has {plural(len(row), 'field')}, not {self._width}"))
            elif row[0].strip() in self._starts_of_a_header and self._is_the_header_again(row, line):
                self._left_out.repeated_headers += 1
            else:
                rows.append(row)
                lines.append(line)
        return rows, lines

    def _take_header(self, row: list[str] | str, line: int) -> None:
        if isinstance(row, str):
            raise TextvecError(f"{self._place}:{line}: {row}. Mend the line, or check {named('encoding')}.")
        reading = self._reading
        names = [name.strip() for name in row] if reading.header else [str(place + 1) for place in range(len(row))]
        folded_names = list(map(folded, names))
        for wanted in (*reading.text_names, reading.id_name, reading.label_name, *reading.named_fields):
            if folded_names.count(folded(wanted)) > 1:
                raise TextvecError(f"{self._place}: more than one column is named {wanted}. Rename all but one.")
        self._layout, self._width = self._layout._replace(header=tuple(names)), len(row)
        self._places = {name: place for place, name in enumerate(names) if name}
        if reading.header and self._width > 1:
            # In files joined by `cat`, a repeated header may follow a byte-order mark, and then it keeps its quotes.
            self._starts_of_a_header = {
                form.format(change(name))
                for name in names
                for change in (str, str.lower, str.upper, str.title)
                for form in ("{}", "\ufeff{}", '\ufeff"{}"')
            } | {mark + title[0].strip() for title in self._titles for mark in ("", "\ufeff")}

    def _is_the_header_again(self, row: list[str], line: int) -> bool:
        header = list(map(folded, self._layout.header))
        cells = list(map(folded, [row[0].strip('\ufeff"'), *row[1 : self._width]]))
        if cells != header and sorted(cells) == sorted(header):
            raise TextvecError(
                f"{self._place}:{line}: the header comes again, with its columns in another order. "
                "Give the tables as separate files."
            )
        return cells == header
