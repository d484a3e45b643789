"""CSV and TSV: from a file to blocks of records. Where the quotes allow it, the workers parse the blocks."""

import csv
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from itertools import chain

from textvec_cli.corpus.decoding import BAD_BYTES_MARK, MARK_BAD_BYTES, Lines, line_blocks
from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.formats.table.choice import settled_stretches
from textvec_cli.corpus.formats.table.layout import Layout, possible_layouts, row_batches, with_sample
from textvec_cli.corpus.formats.table.regular import Cells, WholeRecords, cells_of
from textvec_cli.corpus.formats.table.rows import Table
from textvec_cli.corpus.records import LazyColumns, RecordBlock, Records
from textvec_cli.corpus.settings import LARGEST_RECORD, Reading


def read_table(source: Source, reading: Reading, is_tsv: bool) -> Iterator[RecordBlock]:
    csv.field_size_limit(LARGEST_RECORD)
    blocks, sample = with_sample(line_blocks(source, reading))
    table = None
    for layout, stretch, line in settled_stretches(str(source), possible_layouts(sample, is_tsv, reading), blocks):
        if (first := next(stretch, None)) is None or not layout.header.names:
            continue
        table = table or Table(str(source), layout.header, reading)
        whole = WholeRecords(chain([first], stretch), layout, line)
        for block in whole:
            if table.is_between_records:
                yield _TableBlock(copy(table), layout, block)
            else:
                yield from _parsed(table, layout, iter([block]), block.first_line)
        yield from _parsed(table, layout, whole.rest, whole.next_line)


def _parsed(table: Table, layout: Layout, blocks: Iterator[Lines], first_line: int) -> Iterator[Records]:
    records = map(table.records, row_batches(table.place, layout, blocks, first_line))
    return (each for each in records if each.size or each.numbers or each.broken)


@dataclass
class _TableBlock:
    """Whole records from below the header, which a worker parses."""

    table: Table
    layout: Layout
    lines: Lines

    @property
    def size(self) -> int:
        return self.lines.size

    def parse(self, sample: bool = False) -> Records:
        table, lines = copy(self.table), self.lines
        if (cells := cells_of(lines, self.layout, table.width)) and self._are_plain_records(cells):
            columns = LazyColumns(table.place_of, lambda name: cells.column(table.place_of[name]))
            numbers = (cells.lines_before + lines.first_line).tolist()
            rows = [*zip(*map(cells.column, range(table.width)), strict=True)] if table.reading.with_own_fields else ()
            return Records(columns, numbers, lines.size, header=table.header.names, rows=rows)
        csv.field_size_limit(LARGEST_RECORD)  # this may be another process
        [batch] = row_batches(table.place, self.layout, iter([lines]), lines.first_line)
        return table.records(batch)

    def _are_plain_records(self, cells: Cells) -> bool:
        """Whether no row is blank, is a header or holds bad bytes."""
        first_cells, delimiter = list(map(str.strip, cells.column(0))), self.layout.delimiter
        doubtful = (cells.record(number) for number, cell in enumerate(first_cells) if not cell)
        return (
            not (self.table.reading.decode_error == MARK_BAD_BYTES and BAD_BYTES_MARK.encode() in cells.data)
            and self.table.starts_of_the_top.isdisjoint(first_cells)
            and all(each.replace(delimiter, "").replace('"', "").strip() or each == '""' for each in doubtful)
        )
