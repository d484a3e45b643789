"""Putting reports on a stream. A terminal gets rich's layout; a pipe gets plain lines that are never wrapped."""

import io
import os
import re
import sys
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import fields
from functools import cache
from typing import Any, BinaryIO, NamedTuple, TextIO
lazy import json
lazy import shutil
lazy import textwrap

import click
lazy from rich.console import Console
lazy from rich.padding import Padding
lazy from rich.table import Table as Grid
lazy from rich.text import Text

from textvec_cli.checks.secrets import masked

# Control characters, and the marks that reverse or break a line.
_NOT_PRINTED = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Heading(NamedTuple):
    text: str


class Facts(NamedTuple):
    """Lines of a label and its value."""

    rows: Sequence[tuple[str, str]]


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str  # < or > for each column


class Picture(NamedTuple):
    """Lines that textvec drew, with no text from the corpus. They may hold colours."""

    lines: Sequence[str]


class SideBySide(NamedTuple):
    left: Table
    right: Picture


Block = Heading | Facts | Table | Picture | SideBySide

_STYLE_OF_WORD = {"ok": "green", "FAILED": "bold red"}


def printable(text: str) -> str:
    """The text with every character that a terminal would act on written out, as in `\\x1b`."""
    return _NOT_PRINTED.sub(lambda match: ascii(match[0])[1:-1], text)


def write_printably(write: Callable[[BinaryIO], object], file: BinaryIO) -> None:
    """Data goes to a file or a pipe as it is, and to a terminal as printable lines."""
    if not file.isatty():
        write(file)
        return
    write(data := io.BytesIO())
    file.write("\n".join(map(printable, data.getvalue().decode().split("\n"))).encode())


def has_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def say(kind: str, message: str, lines_below: Sequence[str] = ()) -> None:
    """An error or a warning, on standard error. It may quote a field or a file's name, so secrets are masked."""
    with suppress(OSError, ValueError, AttributeError):  # there is nowhere left to complain
        label = f"{kind}:"
        text = f"{label} {masked(printable(message))}"
        if sys.stderr.isatty():
            width = shutil.get_terminal_size().columns
            text = textwrap.fill(text, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
        if has_colour(sys.stderr):
            text = click.style(label, "red" if kind == "error" else "yellow", bold=True) + text[len(label) :]
        text = "\n".join([text, *(masked(printable(line)) for line in lines_below)])
        sys.stderr.write(encodable(text, sys.stderr) + "\n")
        sys.stderr.flush()


def show(blocks: Sequence[Block], stream: TextIO) -> None:
    """Prints blocks, with a blank line between all but a heading and what follows it."""
    for number, block in enumerate(blocks):
        if number and not isinstance(blocks[number - 1], Heading):
            stream.write("\n")
        if stream.isatty():
            _print_rich(block, stream)
        else:
            stream.writelines(encodable(line.rstrip(), stream) + "\n" for line in plain_lines(block))
    stream.flush()


def show_json(report: Any) -> None:
    sys.stdout.write(json.dumps(report, indent=2, default=_fields) + "\n")


def _fields(value: Any) -> dict[str, Any]:
    """Converts a report's dataclass for `json.dumps`. Settings take the form that they have in a file."""
    if hasattr(value, "saved"):
        return dict(value.saved())
    return {field.name: getattr(value, field.name) for field in fields(value)}


def plain_lines(block: Block) -> list[str]:
    match block:
        case Heading(text):
            return [printable(text)]
        case Picture(lines):
            return list(lines)
        case Facts(rows):
            return ["  " + line for line in aligned(rows, "<<")]
        case Table(header, rows, align):
            return ["  " + line for line in aligned([header, *rows] if header else rows, align)]
        case SideBySide(left, right):
            table = plain_lines(left)
            blank = " " * width_of(table[0])
            table += [blank] * (len(right.lines) - len(table))
            picture = [*right.lines, *[""] * (len(table) - len(right.lines))]
            return [f"{first}  {second}" for first, second in zip(table, picture, strict=True)]


def width_of(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(map(_cells, text))


@cache
def _cells(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def aligned(rows: Sequence[Sequence[str]], align: str) -> list[str]:
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(width_of, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            format(cell, f"{side}{width + len(cell) - width_of(cell)}")
            for cell, side, width in zip(row, align, widths, strict=True)
        )
        for row in cells
    ]


def encodable(text: str, stream: TextIO) -> str:
    return text.encode(stream.encoding or "utf-8", "backslashreplace").decode(stream.encoding or "utf-8")


def _print_rich(block: Block, stream: TextIO) -> None:
    def text(cell: str, style: str = "") -> Text:  # never a str, in which rich would look for markup
        return Text(encodable(printable(cell), stream), style)

    console = Console(file=stream, color_system="auto" if has_colour(stream) else None)
    if isinstance(block, Heading):
        console.print(text(block.text, "bold"))
    elif isinstance(block, Picture | SideBySide):
        stream.writelines(encodable(line.rstrip(), stream) + "\n" for line in plain_lines(block))
    else:
        header, align = (block.header, block.align) if isinstance(block, Table) else ((), "<<")
        grid = Grid(box=None, show_header=bool(header), pad_edge=False, header_style="dim")
        for number, side in enumerate(align):
            title = text(header[number] if header else "")
            grid.add_column(title, justify="right" if side == ">" else "left", overflow="fold", no_wrap=side == ">")
        for first, *others in block.rows:
            style = "cyan" if isinstance(block, Facts) else "" if header else _STYLE_OF_WORD.get(first, "")
            grid.add_row(text(first, style), *map(text, others))
        console.print(Padding(grid, (0, 0, 0, 2), expand=False))
