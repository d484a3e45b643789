"""Tables whose quotes are regular, as every CSV library writes them: each one opens a cell, closes it, or is doubled.

In such text a byte is inside a quoted cell exactly if an odd number of quotes come before it. So records can be told
apart without parsing them, and workers can each parse a block. Regularity is checked, never assumed: from the first
stray quote on, the rest of the file goes to the ordinary parser.
"""

import codecs
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from textvec_cli.corpus.decoding import Lines
from textvec_cli.corpus.formats.table.layout import Layout
from textvec_cli.corpus.records import EncodedColumn
from textvec_cli.model.arrays import Array, sizes_of

_QUOTE, _NEWLINE, _RETURN = b'"\n\r'
_MOST_BLOCKS_PER_RECORD = 16  # a quote that stays open for longer is for the ordinary parser to report


class WholeRecords:
    """Cuts blocks of lines anew, so that each starts and ends with a record. `rest` has what could not be cut."""

    def __init__(self, blocks: Iterator[Lines], layout: Layout, first_line: int) -> None:
        self.rest, self.next_line, self._layout = blocks, first_line, layout

    def __iter__(self) -> Iterator[Lines]:
        held: list[Lines] = []
        is_inside = False
        for block in self.rest:
            data = block.raw()
            quotes = _quotes_in(data, self._layout)
            has_escapes = self._layout.escape and self._layout.escape.encode() in data
            is_usable = block.newline == b"\n" and len(held) < _MOST_BLOCKS_PER_RECORD and not has_escapes
            if not (is_usable and _are_regular(quotes, is_inside, data, block.offset, self._layout)):
                held.append(block)
                break
            if cut := _last_record_end(quotes, is_inside, data, self._layout):
                whole = Lines.joined([*held, block.part(data, 0, cut)])
                yield replace(whole, first_line=self.next_line)
                self.next_line += whole.line_endings + whole.lone_returns
                held = []
            held += [block.part(data, cut, len(data))] if cut < len(data) else []
            is_inside ^= len(quotes) % 2 == 1
        self.rest = chain(held, self.rest)


def _quotes_in(data: bytes, layout: Layout) -> Array:
    return (np.frombuffer(data, np.uint8) == _QUOTE).nonzero()[0] if layout.is_quoted else np.zeros(0, np.int64)


def _are_regular(quotes: Array, starts_inside: bool, data: bytes, offset: int, layout: Layout) -> bool:
    """Each opening quote must follow the edge of a cell or another quote, and each closing quote must precede one."""
    is_edge = np.zeros(256, bool)
    is_edge[[_QUOTE, _NEWLINE, _RETURN, ord(layout.delimiter) if layout.delimiter.isascii() else _QUOTE]] = True
    start = len(codecs.BOM_UTF8) if offset == 0 and data.startswith(codecs.BOM_UTF8) else 0
    opening, closing = quotes[int(starts_inside) :: 2], quotes[1 - starts_inside :: 2]
    neighbours = np.append(opening[opening > start] - 1, closing + 1)
    return bool(is_edge.take(np.frombuffer(data, np.uint8).take(neighbours, mode="clip")).all())


def _last_record_end(quotes: Array, starts_inside: bool, data: bytes, layout: Layout) -> int:
    """The place after the last whole record that is not blank, or 0.

    Rows of empty cells stay for the next block, since they are reported only if a record follows them.
    """
    newline = data.rfind(_NEWLINE)
    while newline >= 0 and (before := int(quotes.searchsorted(newline))) % 2 != starts_inside:
        newline = data.rfind(_NEWLINE, 0, int(quotes[before - 1]) if before else 0)
    if not (filled := len(data[: newline + 1].rstrip(b' \t\r\n"' + layout.delimiter.encode()))):
        return 0
    newline = data.find(_NEWLINE, filled)
    while (before := int(quotes.searchsorted(newline))) % 2 != starts_inside:
        newline = data.find(_NEWLINE, int(quotes[before]))
    return newline + 1


class Cells(NamedTuple):
    """Where each cell of a block lies, with its quotes. The arrays have a row for each record."""

    data: bytes  # with each doubled quote made single
    starts: Array
    ends: Array
    lines_before: Array  # each record
    is_quoted: bool

    def column(self, place: int) -> EncodedColumn:
        starts, ends = self.starts[:, place], self.ends[:, place]
        has_quotes = (np.frombuffer(self.data, np.uint8).take(starts) == _QUOTE) & self.is_quoted
        return EncodedColumn(self.data, starts + has_quotes, ends - has_quotes)

    def record(self, number: int) -> str:
        return self.data[self.starts[number, 0] : self.ends[number, -1]].decode()


def cells_of(block: Lines, layout: Layout, width: int) -> Cells | None:
    """The cells of a block from `WholeRecords`, or None unless every row has this width.

    It takes a tenth of the time of Python's parser, which looks at one character at a time.
    """
    if block.lone_returns or layout.pads_cells or not layout.delimiter.isascii():
        return None
    text = block.utf8()
    data, quotes = np.frombuffer(text, np.uint8), _quotes_in(text, layout)
    edges = ((data == _NEWLINE) | (data == ord(layout.delimiter))).nonzero()[0]
    edges_before = np.concatenate([[0], edges.searchsorted(quotes), [len(edges)]])
    outside = (np.arange(len(quotes) + 1) % 2 == 0).repeat(sizes_of(edges_before)).nonzero()[0]
    is_newline = data.take(edges) == _NEWLINE
    if len(outside) % width or (is_newline.take(outside).reshape(-1, width) != (np.arange(width) == width - 1)).any():
        return None
    ends = edges.take(outside)
    starts = np.append([0], ends[:-1] + 1)
    ends -= (data.take(ends - 1) == _RETURN) & (ends > starts)
    lines_before = np.append([0], is_newline.cumsum(dtype=np.int32).take(outside[width - 1 : -1 : width]))
    reopening = quotes[2::2]
    if len(doubled := reopening[reopening - 1 == quotes[1:-1:2]]):
        text = np.delete(data, doubled).tobytes()
        starts, ends = starts - doubled.searchsorted(starts), ends - doubled.searchsorted(ends)
    return Cells(text, starts.reshape(-1, width), ends.reshape(-1, width), lines_before, layout.is_quoted)
