"""CSV and TSV."""

import csv
from collections.abc import Iterator
from itertools import chain, islice

from textvec_cli.corpus.lines import line_blocks
from textvec_cli.corpus.reading import LARGEST_RECORD, Reading, too_large
from textvec_cli.corpus.records import Records, folded
from textvec_cli.corpus.sources import Source
from textvec_cli.corpus.table_layout import Layout, find_layout
from textvec_cli.errors import TextvecError

_SAMPLE_LINES = 1000
_MOST_ROWS = 1 << 16


def read_csv(source: Source, reading: Reading) -> Iterator[Records]:
    return _Table(source, reading).records(",;\t")


def read_tsv(source: Source, reading: Reading) -> Iterator[Records]:
    return _Table(source, reading).records("\t")


class _Table:
    def __init__(self, source: Source, reading: Reading) -> None:
        self.source, self.reading = source, reading
        self.line = 0  # the last one that the parser took
        self.record_line = 1  # where the record being parsed starts
        self.size = self.size_before_record = 0

    def records(self, delimiters: str) -> Iterator[Records]:
        csv.field_size_limit(LARGEST_RECORD)
        blocks = line_blocks(self.source, self.reading)
        lines = map(bytes.decode, chain.from_iterable(block.utf8().splitlines(keepends=True) for block in blocks))
        sample = list(islice(lines, _SAMPLE_LINES))
        layout = find_layout(sample, delimiters, self.reading)
        rows = self._filled_rows(layout, chain(sample, lines))
        first = next(islice(rows, layout.title_rows, None), None)
        if first is None:
            return
        if isinstance(first, csv.Error):
            raise TextvecError(f"{self.source}:{self.record_line}: {_cause(first)}. Mend the line.")
        names = self._names(first)
        needed, width = max(names.values(), default=0) + 1, len(first)

        cells: list[list[str]] = []
        batch = Records({}, numbers := [], 0, is_table=True, title_lines=layout.title_rows)
        size_before = 0
        for row in rows if self.reading.header else chain([first], rows):
            if isinstance(row, csv.Error):
                batch.broken.append((self.record_line, _cause(row)))
            elif len(row) < needed or (len(row) > width and any(map(str.strip, row[width:]))):
                hint = "" if layout.is_quoted else " (if its fields are quoted, use --input-format csv)"
                batch.broken.append((self.record_line, f"it has {len(row)} fields, not {width}{hint}"))
            else:
                cells.append(row)
                numbers.append(self.record_line)
            if self.size - size_before >= self.reading.shard_bytes or len(cells) >= _MOST_ROWS:
                yield _filled(batch, names, cells, self.size - size_before)
                cells, batch, size_before = [], Records({}, numbers := [], 0, is_table=True), self.size
        yield _filled(batch, names, cells, self.size - size_before)

    def _names(self, header: list[str]) -> dict[str, int]:
        """The place of each named column."""
        if not self.reading.header:
            return {str(place + 1): place for place in range(len(header))}
        names = [folded(name) for name in header]
        reading = self.reading
        for wanted in (*(reading.text_field or ["text"]), reading.id_field or "id", reading.label_field or "label"):
            if names.count(folded(wanted)) > 1:
                raise TextvecError(f"{self.source}: more than one column is named {wanted}. Rename all but one.")
        return {name.strip(): place for place, name in enumerate(header) if name.strip()}

    def _filled_rows(self, layout: Layout, lines: Iterator[str]) -> Iterator[list[str] | csv.Error]:
        rows = layout.rows(self._counted(lines))
        is_one_column = None
        while True:
            self.record_line, self.size_before_record = self.line + 1, self.size
            try:
                row = next(rows)
            except StopIteration:
                return
            except csv.Error as error:
                if self.line > self.record_line:  # skipping it would take good records along
                    raise TextvecError(
                        f"{self.source}:{self.record_line}: {_cause(error)}, in a record that runs to line "
                        f"{self.line}. Close the quote, and double any quote inside a quoted field."
                    ) from error
                yield error
                continue
            if any(map(str.strip, row)):
                is_one_column = len(row) == 1
                yield row
            elif row == [""] and is_one_column:  # "" is how one column writes an empty text
                yield row

    def _counted(self, lines: Iterator[str]) -> Iterator[str]:
        for line in lines:
            self.line += 1
            self.size += len(line)
            if self.size - self.size_before_record > LARGEST_RECORD:
                raise too_large(f"{self.source}:{self.record_line}", "the record", "Look for a quote left open.")
            yield line


def _filled(batch: Records, names: dict[str, int], cells: list[list[str]], size: int) -> Records:
    batch.columns = {name: [row[place] for row in cells] for name, place in names.items()}
    batch.size = size
    return batch


def _cause(error: csv.Error) -> str:
    return (
        "a quote is never closed" if "end of data" in str(error) else "a quoted field has text after its closing quote"
    )
