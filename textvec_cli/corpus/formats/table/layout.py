"""The ways in which a table could be laid out, and the rows that each one gives."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple

from textvec_cli.corpus.decoding import Lines
from textvec_cli.corpus.records import looks_like_a_name
from textvec_cli.corpus.settings import LARGEST_RECORD, Reading, too_large
from textvec_cli.errors import TextvecError, spelled
from textvec_cli.text.unicode import folded

if TYPE_CHECKING:
    from _csv import Reader

_DELIMITERS = ",;\t|"
_MOST_TITLE_ROWS = 8
_EXCEL_DELIMITER_LINE = re.compile(r'(?i)"?sep=([^"\r\n])"?\s*')


class Layout(NamedTuple):
    delimiter: str
    is_quoted: bool
    title_rows: int = 0  # above the header
    header: tuple[str, ...] = ()  # the first row's cells, or their numbers under --no-header
    pads_cells: bool = False  # a space follows each delimiter
    title_or_header: str = ""  # with one column, a title that could be the header just as well

    def rows(self, lines: Iterator[str], strict: bool = True) -> "Reader":
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.is_quoted else csv.QUOTE_NONE,
            strict=strict,
            skipinitialspace=self.pads_cells,
        )

    def fits(self, row: list[str]) -> bool:
        """Whether a row is as wide as the header. Empty cells past the last name make no difference."""
        return not "".join([*self.header[len(row) :], *row[len(self.header) :]]).strip()


def possible_layouts(sample: list[str], is_tsv: bool, reading: Reading) -> list[Layout]:
    """One layout, or several that only the rest of the file can tell apart. The usual one is first."""
    stated = _EXCEL_DELIMITER_LINE.fullmatch(sample[0]) if sample else None
    delimiters = reading.delimiter_character or (stated[1] if stated else _DELIMITERS)
    found = [_with_header(Layout(each, reading.quotes is not False), sample, reading) for each in delimiters]
    layouts = [layout for layout in found if len(layout.header) > 1 and _names_the_text(layout, reading)]
    if not layouts and is_tsv and len(found) > 1:
        layouts = [layout for layout in found if layout.delimiter == "\t"]  # only a header overrules that name
    layouts = layouts or [layout for layout in found if _names_the_text(layout, reading)] or _widest(found, sample)
    if is_tsv and reading.quotes is None and layouts[0].delimiter == "\t":
        return [layouts[0], _with_header(Layout("\t", is_quoted=False), sample, reading)]
    return layouts


def _with_header(layout: Layout, sample: list[str], reading: Reading) -> Layout:
    if not (rows := _non_blank_rows(layout, sample)):
        return layout
    title_rows = _title_rows(rows, set(map(folded, reading.text_names))) if reading.header else 0
    if len(rows) > 1 and _EXCEL_DELIMITER_LINE.fullmatch(sample[0]):
        title_rows = max(title_rows, 1)
    first = rows[title_rows]
    showing_the_style = [first] if reading.header else rows[title_rows:]
    is_doubtful = title_rows and len(first) == 1 and looks_like_a_name(rows[0][0])
    return layout._replace(
        title_rows=title_rows,
        header=tuple(first if reading.header else map(str, range(1, len(first) + 1))),
        pads_cells=len(first) > 1 and all(cell.startswith(" ") for row in showing_the_style for cell in row[1:]),
        title_or_header=rows[0][0] if is_doubtful else "",
    )


def _names_the_text(layout: Layout, reading: Reading) -> bool:
    return reading.header and not set(map(folded, reading.text_names)).isdisjoint(map(folded, layout.header))


def _widest(layouts: list[Layout], sample: list[str]) -> list[Layout]:
    """Returns the layouts that find several columns in the header and in at least half the rows, or else all.

    The rows are checked because a delimiter in the first row may be just punctuation.
    """

    def fits_half_the_rows(layout: Layout) -> bool:
        rows = _non_blank_rows(layout, sample)[layout.title_rows :]
        return 2 * sum(len(row) > 1 for row in rows) >= len(rows)

    return [layout for layout in layouts if len(layout.header) > 1 and fits_half_the_rows(layout)] or layouts


def _non_blank_rows(layout: Layout, sample: list[str]) -> list[list[str]]:
    return [row for row in layout.rows(iter(sample), strict=False) if any(map(str.strip, row))]


def _title_rows(rows: list[list[str]], wanted: set[str]) -> int:
    """Returns how many title rows lie above the header. `wanted` holds the folded names of the text columns."""

    def filled(row: list[str]) -> int:
        return sum(bool(cell.strip()) for cell in row)

    def is_title(row: list[str], header: list[str]) -> bool:
        """Whether the row's filled cells start at the left, and are a single one or fewer than the header's.

        So `,a,b`, which pandas writes as a header, is not a title.
        """
        return all(map(str.strip, row[: filled(row)])) and filled(row) < max(filled(header), 2)

    first_rows = rows[: _MOST_TITLE_ROWS + 1]
    for number, row in enumerate(first_rows):
        if not wanted.isdisjoint(map(folded, row)) and all(is_title(above, row) for above in rows[:number]):
            return number
    # No row names the text column. Rows of one cell are then titles if two or more rows follow, all of them wider.
    number = next((at for at, row in enumerate(first_rows) if not is_title(row, [])), 0)
    return number if len(rows) - number > 1 and all(len(row) > 1 for row in rows[number:]) else 0


_SAMPLE_LINES = 1000


class RowBatch(NamedTuple):
    rows: list[Any]  # each is a list of cells or, for a line that is not CSV, a string that says why
    lines: list[int]  # where each starts
    size: int
    next_line: int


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

    def fatal(message: str) -> BrokenAcrossLines:
        error = BrokenAcrossLines(message)
        error.line = lines[-1]
        return error

    def measured_blocks() -> Iterator[Lines]:
        nonlocal size
        for block in blocks:
            yield block
            if size > LARGEST_RECORD:
                raise fatal(str(too_large(f"{place}:{lines[-1]}", "the record", "Look for a quote left open.")))
            size += block.size

    parser = layout.rows(chain.from_iterable(map(_decoded, measured_blocks())))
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
            if (last_line := first_line + parser.line_num - 1) > lines[-1]:
                raise fatal(
                    f"{place}:{lines[-1]}: {_cause(error)}, in a record that runs to line {last_line}. Close the "
                    "quote, and double any quote inside a quoted field. "
                    f"If quotes are just text here, use {spelled(quotes=False)}."
                ) from error
            rows.append(f"{_cause(error)} (if quotes are just text here, use {spelled(quotes=False)})")
            lines.append(first_line + parser.line_num)
        if size:
            yield RowBatch(rows, lines[:-1], size, lines[-1])
            rows, lines, size = [], lines[-1:], 0


def _decoded(block: Lines) -> Iterator[str]:
    return map(bytes.decode, block.utf8().splitlines(keepends=True))


def _cause(error: csv.Error) -> str:
    is_open = "end of data" in str(error)
    return "a quote is never closed" if is_open else "a quoted field has text after its closing quote"
