"""From a table's lines to rows of cells, a batch at a time."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from textvec_cli.corpus.formats.table.layout import Layout
from textvec_cli.corpus.line_blocks import Lines
from textvec_cli.corpus.reading import LARGEST_RECORD, too_large
from textvec_cli.errors import TextvecError, spelled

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
