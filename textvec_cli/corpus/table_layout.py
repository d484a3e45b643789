"""How a table is laid out, told from its first lines: the delimiter, the quoting and where the header is."""

import csv
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from textvec_cli.corpus.reading import Reading
from textvec_cli.corpus.records import folded, looks_like_a_name

if TYPE_CHECKING:
    from _csv import Reader

_MOST_TITLE_ROWS = 8


class Layout(NamedTuple):
    delimiter: str
    is_quoted: bool
    title_rows: int = 0  # above the header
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


def find_layout(sample: list[str], is_tsv: bool, reading: Reading) -> Layout:
    """The best fit: a header that names the text field, then rows as wide as the header, then the most columns."""
    wanted = folded(reading.text_names[0])
    fits = []
    for delimiter in "\t,;" if is_tsv else ",;\t":
        layout = Layout(delimiter, is_quoted=not is_tsv or delimiter != "\t" or _is_plainly_quoted(sample))
        rows = _filled_rows(layout, sample)
        if not rows:
            continue
        title_rows = _title_rows(rows, wanted) if reading.header else 0
        header, *body = rows[title_rows:]
        pads_cells = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
        is_even = len(header) > 1 and sum(len(row) == len(header) for row in body) >= 0.9 * len(body)
        fit = (wanted in map(folded, header), is_even, len(header))
        if is_tsv and delimiter != "\t" and not (fit[0] and reading.header):
            continue  # only its header can overrule the name of a TSV
        doubtful = rows[0][0] if title_rows and len(header) == 1 and looks_like_a_name(rows[0][0]) else ""
        fits.append((fit, Layout(delimiter, layout.is_quoted, title_rows, pads_cells, doubtful)))
    return max(fits, key=lambda pair: pair[0])[1] if fits else Layout(",", True)


def _filled_rows(layout: Layout, sample: list[str], strict: bool = False) -> list[list[str]]:
    return [row for row in layout.rows(iter(sample), strict) if any(map(str.strip, row))]


def _title_rows(rows: list[list[str]], wanted: str) -> int:
    def filled(row: list[str]) -> int:
        return sum(bool(cell.strip()) for cell in row)

    def is_title(row: list[str], header: list[str]) -> bool:
        """It starts at the left and stops short of the header. pandas' `,a,b` is a header."""
        return all(map(str.strip, row[: filled(row)])) and filled(row) < max(filled(header), 2)

    first_rows = rows[: _MOST_TITLE_ROWS + 1]
    for number, row in enumerate(first_rows):
        if wanted in map(folded, row) and all(is_title(above, row) for above in rows[:number]):
            return number
    # With no name to go by, titles are lone first cells above a header and a record that have more.
    number = next((at for at, row in enumerate(first_rows) if not is_title(row, [])), 0)
    return number if len(rows) - number > 1 and all(len(row) > 1 for row in rows[number:]) else 0


def _is_plainly_quoted(sample: list[str]) -> bool:
    """Whether a TSV was written by a CSV writer. In a true TSV, a quote is a character like any other."""
    bare = _filled_rows(Layout("\t", False), sample)
    if not any(cell.startswith('"') for row in bare for cell in row):
        return False
    try:
        quoted = _filled_rows(Layout("\t", True), sample, strict=True)
    except csv.Error as error:
        if "end of data" not in str(error):
            return False
        quoted = _filled_rows(Layout("\t", True), sample)[:-1]  # the sample may end inside a field
    # If the quotes join lines that are each a whole record, they may be a coincidence.
    width = max(map(len, quoted), default=0)
    return sum(len(row) == width for row in bare) <= len(quoted)
