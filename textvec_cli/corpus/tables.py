"""CSV and TSV."""

import csv
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from textvec_cli.corpus.lines import Lines, line_blocks
from textvec_cli.corpus.reading import LARGEST_RECORD, Reading, too_large
from textvec_cli.corpus.records import LazyColumns, Records, folded
from textvec_cli.corpus.sources import Source
from textvec_cli.corpus.table_layout import Layout, find_layout
from textvec_cli.errors import TextvecError

_SAMPLE_LINES = 1000


def read_csv(source: Source, reading: Reading) -> Iterator[Records]:
    return _Table(source, reading).records(is_tsv=False)


def read_tsv(source: Source, reading: Reading) -> Iterator[Records]:
    return _Table(source, reading).records(is_tsv=True)


class _Table:
    def __init__(self, source: Source, reading: Reading) -> None:
        self.source, self.reading = source, reading
        self.record_line = 1  # where the record being parsed starts
        self.size = 0  # of the blocks that were finished since the last batch
        self.passed_over: Counter[str] = Counter()

    def records(self, is_tsv: bool) -> Iterator[Records]:
        csv.field_size_limit(LARGEST_RECORD)
        blocks, sample = _with_sample(line_blocks(self.source, self.reading))
        layout = find_layout(sample, is_tsv, self.reading)
        if layout.title_or_header and not self.reading.text_field:
            raise TextvecError(
                f"{self.source}: the header may be the first row, or the row that says text. "
                f"Use --text-field '{layout.title_or_header}' for the one, or --text-field text for the other."
            )
        rows = self._filled_rows(layout, chain.from_iterable(map(_decoded, self._measured(blocks))))
        first = next(islice(rows, layout.title_rows, None), None)
        if first is None:
            return
        if isinstance(first, csv.Error):
            raise TextvecError(f"{self.source}:{self.record_line}: {_cause(first)}. Mend the line.")
        names = self._names(first)
        needed, width = max(names.values(), default=0) + 1, len(first)

        self.passed_over = Counter({"title lines": layout.title_rows})
        cells: list[Any] = []
        numbers: list[int] = []
        broken: list[tuple[int, str]] = []
        for row in rows if self.reading.header else chain([first], rows):
            is_usual = type(row) is list and len(row) == width > 1
            if not is_usual and (cause := _fault(row, layout, needed, width)):
                broken.append((self.record_line, cause))
            else:
                cells.append(row)
                numbers.append(self.record_line)
            if self.size:
                yield self._batch(names, cells, numbers, broken)
                cells, numbers, broken = [], [], []
        yield self._batch(names, cells, numbers, broken)

    def _batch(
        self, names: dict[str, int], cells: list[list[str]], numbers: list[int], broken: list[tuple[int, str]]
    ) -> Records:
        columns = LazyColumns(names, lambda name: list(map(itemgetter(names[name]), cells)))
        batch = Records(columns, numbers, self.size, broken, True, self.passed_over)
        self.size, self.passed_over = 0, Counter()
        return batch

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
        rows = layout.rows(lines)
        is_one_column, empty_rows = False, 0
        while True:
            self.record_line = rows.line_num + 1
            try:
                for row in rows:
                    if "".join(row).strip() or (row == [""] and is_one_column):  # one column writes "" for no text
                        if empty_rows:
                            self.passed_over["rows of empty cells"] += empty_rows
                        is_one_column, empty_rows = len(row) == 1, 0
                        yield row
                    else:
                        empty_rows += len(row) > 1
                    self.record_line = rows.line_num + 1
                return
            except csv.Error as error:
                if rows.line_num > self.record_line:  # skipping it would take good records along
                    raise TextvecError(
                        f"{self.source}:{self.record_line}: {_cause(error)}, in a record that runs to line "
                        f"{rows.line_num}. Close the quote, and double any quote inside a quoted field."
                    ) from error
                yield error

    def _measured(self, blocks: Iterator[Lines]) -> Iterator[Lines]:
        """A block is finished when the parser asks for the next."""
        open_size = 0  # of the record that is being parsed, in whole blocks
        for block in blocks:
            record_line = self.record_line
            yield block
            self.size += block.size
            open_size = open_size + block.size if self.record_line == record_line else 0
            if open_size > LARGEST_RECORD:
                raise too_large(f"{self.source}:{self.record_line}", "the record", "Look for a quote left open.")


def _with_sample(blocks: Iterator[Lines]) -> tuple[Iterator[Lines], list[str]]:
    taken: list[Lines] = []
    sample: list[str] = []
    while len(sample) < _SAMPLE_LINES and (block := next(blocks, None)):
        taken.append(block)
        sample += islice(_decoded(block), _SAMPLE_LINES - len(sample))
    return chain(taken, blocks), sample


def _decoded(block: Lines) -> Iterator[str]:
    return map(bytes.decode, block.utf8().splitlines(keepends=True))


def _fault(row: list[str] | csv.Error, layout: Layout, needed: int, width: int) -> str | None:
    if isinstance(row, csv.Error):
        return _cause(row)
    if len(row) < needed or (len(row) > width and any(map(str.strip, row[width:]))):
        hint = "" if layout.is_quoted else " (if its fields are quoted, use --input-format csv)"
        return f"it has {len(row)} fields, not {width}{hint}"
    if width == 1 and not layout.is_quoted and row[0].startswith('"') and row[0].count('"') % 2:
        return "it opens a quote (if fields are quoted, use --input-format csv; if quotes are text, use --lines)"
    return None


def _cause(error: csv.Error) -> str:
    is_open = "end of data" in str(error)
    return "a quote is never closed" if is_open else "a quoted field has text after its closing quote"
