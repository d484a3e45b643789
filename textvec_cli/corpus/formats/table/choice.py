"""Choosing between a table's possible layouts by trying each on the whole file.

A layout drops out at the first row that it cannot read and another can, and the last one left is used. If several reach
the end and give different records, the file is ambiguous, and the user must choose with an option.
"""

import os
import re
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, count
from typing import Self

import numpy as np
import xxhash

from textvec_cli.corpus.decoding import Lines
from textvec_cli.corpus.formats.table.header import is_blank
from textvec_cli.corpus.formats.table.layout import BrokenAcrossLines, Layout, row_batches
from textvec_cli.errors import TextvecError, spelled

_END = 2**63  # past every line

# In a TSV: a cell that starts with a quote, and one whose quotes are not simply a pair around it.
_QUOTED_CELL = rb'"(?<![^\t\r\n]")'
_DECIDING_CELL = _QUOTED_CELL + rb'(?!(?:[^"\t\r\n]*+"")*+[^"\t\r\n]*+"(?![^\t\r\n]))'


def settled_stretches(
    place: str, layouts: list[Layout], blocks: Iterator[Lines]
) -> Iterator[tuple[Layout, Iterator[Lines], int]]:
    """The table's blocks in stretches, each with the layout to read it under, and the number of its first line."""
    layout, line = layouts[0], 1
    only_quotes_differ = len(layouts) == 2 and layouts[1] == layout._replace(is_quoted=False) and not layout.pads_cells
    if len(layouts) == 1:
        yield layout, blocks, line
        return

    with HeldBlocks(blocks) as held:
        # Until a cell starts with a quote, both layouts give the same rows, and those need not wait.
        def without_quoted_cells() -> Iterator[Lines]:
            nonlocal line
            while block := held.take_unless(_has_a_quoted_cell):
                yield block
                data = block.raw()
                line += block.line_endings + (
                    block.part(data, 0, len(data)).lone_returns if block.newline == b"\n" else 0
                )

        if only_quotes_differ:
            yield layouts[1], without_quoted_cells(), 1
        if not only_quotes_differ or any(re.search(_DECIDING_CELL, block.utf8()) for block in held.looked_at()):
            layout = _last_one_left(place, [_Trial(place, each, held.looked_at(), line) for each in layouts])
        yield layout, held.taken(), line


def _has_a_quoted_cell(block: Lines) -> bool:
    return re.search(_QUOTED_CELL, block.utf8()) is not None


class _Trial:
    """An attempt to read the file under one layout, a batch at a time."""

    def __init__(self, place: str, layout: Layout, blocks: Iterator[Lines], first_line: int) -> None:
        self.layout, self.next_line = layout, first_line
        self.odd_lines: list[int] = []  # where it found rows that do not fit
        self.shape = xxhash.xxh3_64()  # a hash of each record's first line and number of cells
        self._titles_left = layout.header.rows_above if first_line == 1 else 0
        self._batches = row_batches(place, layout, blocks, first_line)

    def advance(self) -> None:
        try:
            batch = next(self._batches, None)
        except BrokenAcrossLines as error:
            self.odd_lines += [error.line, _END]
            batch = None
        if batch is None:
            self.next_line = _END
            return
        shapes = []
        for row, line in zip(batch.rows, batch.lines, strict=True):
            if is_blank(row):
                continue
            if self._titles_left:
                self._titles_left -= 1
            elif isinstance(row, str) or not self.layout.header.fits(row):
                self.odd_lines.append(line)
            else:
                shapes.append((line, len(self.layout.header.names)))
        self.shape.update(np.array(shapes, np.int64).tobytes())
        self.next_line = batch.next_line


def _last_one_left(place: str, trials: list[_Trial]) -> Layout:
    while len(trials) > 1 and (behind := min(trials, key=lambda trial: trial.next_line)).next_line < _END:
        behind.advance()
        trials = _best_so_far(trials)
    first, *others = trials
    for other in others:
        layouts = first.layout, other.layout
        if first.layout.delimiter != other.layout.delimiter and max(len(each.header.names) for each in layouts) > 1:
            raise TextvecError(
                f"{place}: its rows can be cut in two ways. "
                f"For the one, use {_as_option(first.layout)}. For the other, use {_as_option(other.layout)}."
            )
        if first.shape.digest() != other.shape.digest():
            raise TextvecError(
                f"{place}: it has other records if quotes enclose cells than if they are text. "
                f"If a spreadsheet or a CSV library wrote it, use {spelled(quotes=True)}. "
                f"If each line is a record, use {spelled(quotes=False)}."
            )
    return first.layout


def _as_option(layout: Layout) -> str:
    return spelled(delimiter="tab" if layout.delimiter == "\t" else layout.delimiter)


def _best_so_far(trials: list[_Trial]) -> list[_Trial]:
    """Returns the trials that got furthest before a row did not fit, judged on the lines that all have read.

    A row that fits none of them counts against none.
    """
    passed = min(trial.next_line for trial in trials)
    odd_lines = [[line for line in trial.odd_lines if line < passed or passed == _END] + [_END + 1] for trial in trials]
    best = max(odd_lines)
    survivors = [trial for trial, lines in zip(trials, odd_lines, strict=True) if lines == best]
    for trial in survivors:
        del trial.odd_lines[: len(best) - 1]
    return survivors


_BYTES_IN_MEMORY = 32 << 20


class HeldBlocks:
    """A stream of blocks that can be read ahead, and then read again.

    A plain file's blocks are only byte ranges. The bytes of a pipe or a compressed file are kept in a temporary file.
    """

    def __init__(self, blocks: Iterator[Lines]) -> None:
        self._ahead = blocks
        self._held: list[tuple[Lines, int | None]] = []  # each with where its bytes are in the temporary file
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115 (closed in __exit__)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    def take_unless(self, must_wait: Callable[[Lines], bool]) -> Lines | None:
        """Takes the next block. Returns None if there is none, or if `must_wait` is true of it, which holds it.

        Call this only before any block is held.
        """
        block = next(self._ahead, None)
        if block is None or not must_wait(block):
            return block
        self._hold(block)
        return None

    def looked_at(self) -> Iterator[Lines]:
        """All the blocks that have not been taken. They stay held."""
        for number in count():
            if number == len(self._held):
                if (block := next(self._ahead, None)) is None:
                    return
                self._hold(block)
            yield self._restored(*self._held[number])

    def taken(self) -> Iterator[Lines]:
        """Yields all the blocks that have not been taken, without holding any more. Call it last."""
        return chain((self._restored(*each) for each in self._held), self._ahead)

    def _hold(self, block: Lines) -> None:
        position = None
        if block.data is not None:
            position = self._file.seek(0, os.SEEK_END)
            self._file.write(block.data)
        self._held.append((replace(block, data=None), position))

    def _restored(self, block: Lines, position: int | None) -> Lines:
        if position is None:
            return block
        self._file.seek(position)
        return replace(block, data=self._file.read(block.size))
