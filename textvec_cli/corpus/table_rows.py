"""From a table's lines to rows of cells, a batch at a time."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from textvec_cli.corpus.lines import Lines
from textvec_cli.corpus.reading import LARGEST_RECORD, too_large
from textvec_cli.corpus.table_layout import Layout
from textvec_cli.errors import TextvecError

_SAMPLE_LINES = 1000


class RowBatch(NamedTuple):
    rows: list[Any]  # each is a list of cells or, for a line that is not CSV, a string that says why
    lines: list[int]  # where each starts
    size: int


def with_sample(blocks: Iterator[Lines]) -> tuple[Iterator[Lines], list[str]]:
    """The same blocks, and their first lines."""
    taken: list[Lines] = []
    sample: list[str] = []
    while len(sample) < _SAMPLE_LINES and (block := next(blocks, None)):
        taken.append(block)
        sample += islice(_decoded(block), _SAMPLE_LINES - len(sample))
    return chain(taken, blocks), sample


def row_batches(place: str, layout: Layout, blocks: Iterator[Lines]) -> Iterator[RowBatch]:
    """A batch ends with the first row that reaches into a new block."""
    rows: list[Any] = []
    lines = [1]  # the last is that of the row being parsed
    size = 0  # of the blocks that the parser has finished since the last batch

    def measured_blocks() -> Iterator[Lines]:
        nonlocal size
        for block in blocks:
            yield block
            if size > LARGEST_RECORD:
                raise too_large(f"{place}:{lines[-1]}", "the record", "Look for a quote left open.")
            size += block.size

    parser = layout.rows(chain.from_iterable(map(_decoded, measured_blocks())))
    while True:
        try:
            for row in parser:
                rows.append(row)
                lines.append(parser.line_num + 1)
                if size:
                    break
            else:
                yield RowBatch(rows, lines[:-1], size)
                return
        except csv.Error as error:
            if parser.line_num > lines[-1]:  # skipping it would take good records along
                raise TextvecError(
                    f"{place}:{lines[-1]}: {_cause(error)}, in a record that runs to line {parser.line_num}. "
                    "Close the quote, and double any quote inside a quoted field."
                ) from error
            rows.append(_cause(error))
            lines.append(parser.line_num + 1)
        if size:
            yield RowBatch(rows, lines[:-1], size)
            rows, lines, size = [], lines[-1:], 0


def _decoded(block: Lines) -> Iterator[str]:
    return map(bytes.decode, block.utf8().splitlines(keepends=True))


def _cause(error: csv.Error) -> str:
    is_open = "end of data" in str(error)
    return "a quote is never closed" if is_open else "a quoted field has text after its closing quote"
