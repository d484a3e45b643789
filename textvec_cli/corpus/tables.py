"""CSV and TSV: telling the records from titles, the header, empty rows and broken ones."""

import csv
from collections import Counter
from collections.abc import Iterator
from operator import itemgetter

from textvec_cli.corpus.lines import line_blocks
from textvec_cli.corpus.reading import LARGEST_RECORD, Reading
from textvec_cli.corpus.records import LazyColumns, Records, folded
from textvec_cli.corpus.sources import Source
from textvec_cli.corpus.table_layout import Layout, find_layout
from textvec_cli.corpus.table_rows import RowBatch, row_batches, with_sample
from textvec_cli.errors import TextvecError


def read_csv(source: Source, reading: Reading, is_tsv: bool = False) -> Iterator[Records]:
    csv.field_size_limit(LARGEST_RECORD)
    blocks, sample = with_sample(line_blocks(source, reading))
    layout = find_layout(sample, is_tsv, reading)
    if layout.title_or_header and not reading.text_field:
        raise TextvecError(
            f"{source}: the header may be the first row, or the row that says text. "
            f"Use --text-field '{layout.title_or_header}' for the one, or --text-field text for the other."
        )
    table = _Table(str(source), reading, layout)
    return filter(None, map(table.records, row_batches(str(source), layout, blocks)))


def read_tsv(source: Source, reading: Reading) -> Iterator[Records]:
    return read_csv(source, reading, is_tsv=True)


class _Table:
    def __init__(self, place: str, reading: Reading, layout: Layout) -> None:
        self._place, self._reading, self._layout = place, reading, layout
        self._titles_left = layout.title_rows
        self._passed_over = Counter({"title lines": layout.title_rows})
        self._empty_rows = 0  # since the last filled one
        # These come from the header.
        self._width = self._needed_width = 0
        self._places: dict[str, int] = {}

    def records(self, batch: RowBatch) -> Records | None:
        """None until the header has been met."""
        broken: list[tuple[int, str]] = []
        rows, lines, size = batch if self._is_clean(batch) else self._sifted(batch, broken)
        if not self._width:
            return None
        columns = LazyColumns(self._places, lambda name: list(map(itemgetter(self._places[name]), rows)))
        passed_over, self._passed_over = self._passed_over, Counter()
        return Records(columns, lines, size, broken, True, passed_over)

    def _is_clean(self, batch: RowBatch) -> bool:
        """Nearly every batch is, and this is much quicker than sifting it."""
        return (
            self._width > 1
            and not self._empty_rows
            and set(map(type, batch.rows)) == {list}
            and set(map(len, batch.rows)) == {self._width}
            and all(map(str.strip, map(itemgetter(0), batch.rows)))
        )

    def _sifted(self, batch: RowBatch, broken: list[tuple[int, str]]) -> RowBatch:
        sound = RowBatch([], [], batch.size)
        for row, line in zip(batch.rows, batch.lines, strict=True):
            if not "".join(row).strip() and not (row == [""] and self._width == 1):  # one column writes "" for no text
                self._empty_rows += len(row) > 1 and self._width > 0
                continue
            if self._empty_rows:
                self._passed_over["rows of empty cells"] += self._empty_rows
                self._empty_rows = 0
            if self._titles_left:
                self._titles_left -= 1
                continue
            if not self._width:
                self._take_header(row, line)
                if self._reading.header:
                    continue
            if cause := self._fault(row):
                broken.append((line, cause))
            else:
                sound.rows.append(row)
                sound.lines.append(line)
        return sound

    def _take_header(self, row: list[str] | str, line: int) -> None:
        if isinstance(row, str):
            raise TextvecError(f"{self._place}:{line}: {row}. Mend the line.")
        reading = self._reading
        names = row if reading.header else [str(place + 1) for place in range(len(row))]
        folded_names = list(map(folded, names))
        for wanted in (*reading.text_names, reading.id_name, reading.label_name):
            if folded_names.count(folded(wanted)) > 1:
                raise TextvecError(f"{self._place}: more than one column is named {wanted}. Rename all but one.")
        self._places = {name.strip(): place for place, name in enumerate(names) if name.strip()}
        self._width, self._needed_width = len(row), max(self._places.values(), default=0) + 1

    def _fault(self, row: list[str] | str) -> str | None:
        if isinstance(row, str):
            return row
        width, is_quoted = self._width, self._layout.is_quoted
        if len(row) < self._needed_width or (len(row) > width and "".join(row[width:]).strip()):
            hint = "" if is_quoted else " (if its fields are quoted, use --input-format csv)"
            return f"it has {len(row)} fields, not {width}{hint}"
        if width == 1 and not is_quoted and row[0].startswith('"') and row[0].count('"') % 2:
            return "it opens a quote (if fields are quoted, use --input-format csv; if quotes are text, use --lines)"
        return None
