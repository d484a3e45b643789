"""The ways in which a CSV or a TSV could be laid out, and the rows that each one gives."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple
lazy from _csv import Reader

from textvec_cli.corpus.decoding import Lines
from textvec_cli.corpus.formats.table.header import Header, find_header, is_blank
from textvec_cli.corpus.formats.table.rows import RowBatch, advice_on_quotes
from textvec_cli.corpus.settings import LARGEST_RECORD, Reading, too_large
from textvec_cli.errors import TextvecError

_DELIMITERS = ",;\t|"
_SAMPLE_LINES = 1000
_EXCEL_DELIMITER_LINE = re.compile(r'(?i)"?sep=([^"\r\n])"?\s*')


class Layout(NamedTuple):
    delimiter: str
    is_quoted: bool
    escape: str | None = None
    header: Header = Header()
    pads_cells: bool = False  # a space follows each delimiter

    def rows(self, lines: Iterator[str], strict: bool = True) -> Reader:
        if self.escape:  # it escapes only a quote and itself, but Python would drop it from `C:\temp` too
            escape = re.escape(self.escape)
            lines = map(partial(re.compile(f'({escape}["{escape}])|({escape})').sub, r"\1\2\2"), lines)
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.is_quoted else csv.QUOTE_NONE,
            escapechar=self.escape,
            strict=strict,
            skipinitialspace=self.pads_cells,
        )


def possible_layouts(sample: list[str], is_tsv: bool, reading: Reading) -> list[Layout]:
    """One layout, or several that only the rest of the file can tell apart. The usual one is first."""
    stated = _EXCEL_DELIMITER_LINE.fullmatch(sample[0]) if sample else None
    delimiters = reading.delimiter_character or (stated[1] if stated else _DELIMITERS)
    is_quoted = reading.quotes is not False
    found = [
        _with_header(Layout(each, is_quoted, reading.escape), sample, reading)
        for each in delimiters
        if each != reading.escape
    ]
    layouts = [layout for layout in found if len(layout.header.names) > 1 and layout.header.names_the_text(reading)]
    if not layouts and is_tsv and len(found) > 1:
        layouts = [layout for layout in found if layout.delimiter == "\t"]  # only a header overrules that name
    layouts = layouts or [layout for layout in found if layout.header.names_the_text(reading)] or _widest(found, sample)
    if is_tsv and reading.quotes is None and not reading.escape and layouts[0].delimiter == "\t":
        return [layouts[0], _with_header(Layout("\t", is_quoted=False), sample, reading)]
    return layouts


def _with_header(layout: Layout, sample: list[str], reading: Reading) -> Layout:
    if not (rows := _non_blank_rows(layout, sample)):
        return layout
    header = find_header(
        list(layout.rows(iter(sample), strict=False)),
        reading,
        int(len(rows) > 1 and bool(_EXCEL_DELIMITER_LINE.fullmatch(sample[0]))),
    )
    showing_the_style = rows[header.rows_above :][: 1 if reading.header else None]
    pads_cells = len(header.names) > 1 and all(cell.startswith(" ") for row in showing_the_style for cell in row[1:])
    layout = layout._replace(pads_cells=pads_cells)
    if pads_cells:  # only now are the quotes of ` "a"` seen as quotes
        header = find_header(list(layout.rows(iter(sample), strict=False)), reading, header.rows_above)
    return layout._replace(header=header)


def _widest(layouts: list[Layout], sample: list[str]) -> list[Layout]:
    """Returns the layouts that find several columns in the header and in at least half the rows, or else all.

    The rows are checked because a delimiter in the first row may be just punctuation.
    """

    def fits_half_the_rows(layout: Layout) -> bool:
        rows = _non_blank_rows(layout, sample)[layout.header.rows_above :]
        return 2 * sum(len(row) > 1 for row in rows) >= len(rows)

    return [layout for layout in layouts if len(layout.header.names) > 1 and fits_half_the_rows(layout)] or layouts


def _non_blank_rows(layout: Layout, sample: list[str]) -> list[list[str]]:
    return [row for row in layout.rows(iter(sample), strict=False) if not is_blank(row)]


class BrokenAcrossLines(TextvecError):
    """A broken record that spans several lines. It cannot be skipped, since good records may be among them."""

    line = 0


def with_sample(blocks: Iterator[Lines]) -> tuple[Iterator[Lines], list[str]]:
    """Returns the blocks, with none used up, and a sample of their first lines."""
    taken: list[Lines] = []
    sample: list[str] = []
    while len(sample) < _SAMPLE_LINES and (block := next(blocks, None)):
        taken.append(block)
        start = b"".join(block.split(_SAMPLE_LINES))
        sample += islice(map(bytes.decode, start.splitlines(keepends=True)), _SAMPLE_LINES - len(sample))
    return chain(taken, blocks), sample


def row_batches(place: str, layout: Layout, blocks: Iterator[Lines], first_line: int = 1) -> Iterator[RowBatch]:
    """Parses the blocks and yields batches of rows. A batch ends with the first row that reaches into a new block."""
    rows: list[Any] = []
    lines = [first_line]  # the last is that of the row being parsed
    size = 0  # of the blocks that the parser has finished since the last batch
    block_lines: list[str] = []  # those of the block that the parser is in
    lines_before = 0

    def fatal(message: str) -> BrokenAcrossLines:
        error = BrokenAcrossLines(message)
        error.line = lines[-1]
        return error

    def lines_by_block() -> Iterator[list[str]]:
        nonlocal size, block_lines, lines_before
        for block in blocks:
            lines_before += len(block_lines)
            yield (block_lines := list(map(bytes.decode, block.utf8().splitlines(keepends=True))))
            if size > LARGEST_RECORD:
                raise fatal(str(too_large(f"{place}:{lines[-1]}", "the record", "Look for a quote left open.")))
            size += block.size

    parser = layout.rows(chain.from_iterable(lines_by_block()))
    while True:
        try:
            for row in parser:
                rows.append(row)
                lines.append(first_line + parser.line_num)
                if size:
                    break
            else:
                yield RowBatch(rows, lines[:-1], size, lines[-1])
                return
        except csv.Error as error:
            record = block_lines[max(lines[-1] - first_line - lines_before, 0) : parser.line_num - lines_before]
            advice = advice_on_quotes(has_escapes=not layout.escape and '\\"' in "".join(record))
            if (last_line := first_line + parser.line_num - 1) > lines[-1]:
                raise fatal(
                    f"{place}:{lines[-1]}: {_cause(error)}, in a record that runs to line {last_line}. Close the "
                    f"quote, and double any quote inside a quoted field. Or, {advice}."
                ) from error
            rows.append(f"{_cause(error)} ({advice})")
            lines.append(first_line + parser.line_num)
        if size:
            yield RowBatch(rows, lines[:-1], size, lines[-1])
            rows, lines, size = [], lines[-1:], 0


def _cause(error: csv.Error) -> str:
    is_open = "end of data" in str(error)
    return "a quote is never closed" if is_open else "a quoted field has text after its closing quote"
