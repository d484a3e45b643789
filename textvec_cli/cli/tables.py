"""A command's main table. The command says once what its columns are, for the terminal, `--tsv` and `-o` alike."""

from __future__ import annotations  # or `--help` would import NumPy

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, islice
from operator import attrgetter
from typing import Any, BinaryIO, NamedTuple

from textvec_cli.cli import summaries
from textvec_cli.cli.terminal import Block, Facts, Heading, Table, printable, show_json
from textvec_cli.corpus.files.sources import STANDARD_STREAM
from textvec_cli.errors import TextvecError
from textvec_cli.options.output import ListReport, ReportWithTable
from textvec_cli.storage.atomic import is_stream, write_outputs
lazy from textvec_cli.model.matrix import Check
lazy from textvec_cli.storage.tables import TSV, TableFormat, Values, table_format_of


class Column(NamedTuple):
    name: str  # in a table's header
    heading: str = ""  # on the terminal, where a column with no heading is left out
    style: str = ""  # how the terminal shows a number. A column with no style is text
    attribute: str = ""  # of a report's row, and so its key in the JSON, if that is not the name
    if_missing: str = ""  # what the terminal shows for None

    def values(self, rows: Iterable[Any]) -> list[Any]:
        return list(map(attrgetter(self.attribute or self.name), rows))

    def shown(self, value: Any) -> str:
        if value is None:
            return self.if_missing
        return summaries.listed([value]) if self.style == TERM else format(value, self.style)


#: The style of a term, which gets quotes on the terminal if it has a comma, or a space at its end.
TERM = "term"


def shown(columns: Iterable[Column], rows: Sequence[Any]) -> Table:
    """The rows for people to read, with rounded numbers."""
    columns = [column for column in columns if column.heading]
    cells = zip(*(map(column.shown, column.values(rows)) for column in columns), strict=True)
    align = "".join("<" if column.style in ("", TERM) else ">" for column in columns)
    return Table([column.heading for column in columns], list(cells), align)


class DataTable(NamedTuple):
    """The rows for programs to read. They are made a batch at a time, and only if somebody asks for them."""

    header: Sequence[str]
    batches: Callable[[TableFormat], Iterable[str]]

    @classmethod
    def of(cls, columns: Sequence[Column], rows: Sequence[Any]) -> DataTable:
        header = [column.name for column in columns]
        return cls(header, lambda table_format: [table_format.text([column.values(rows) for column in columns])])

    @classmethod
    def of_batches(cls, header: Sequence[str], batches: Iterable[Sequence[Values]]) -> DataTable:
        return cls(header, lambda table_format: map(table_format.text, batches))

    def write(self, path: str) -> None:
        table_format = table_format_of(path) or TSV
        batches = iter(self.batches(table_format))
        first = list(islice(batches, 1))  # an input that cannot be read should fail before a header is printed
        texts = chain([table_format.header(self.header)], first, batches)
        write_outputs([(path, partial(_write, map(_harmless, texts) if is_stream(path) else texts))])


def _harmless(text: str) -> str:
    """A pipe often ends at a terminal, so the characters that would command one are written out."""
    for character in "\a\x1b\x9b":
        text = text.replace(character, printable(character))
    return text


def _write(batches: Iterable[str], file: BinaryIO) -> None:
    for text in batches:
        if file.isatty():
            text = "\n".join("\t".join(map(printable, line.split("\t"))) for line in text.split("\n"))
        file.write(text.encode(errors="backslashreplace"))
        file.flush()


def settled[Output: ReportWithTable](output: Output) -> Output:
    """Refuses, before any work is done, a name that is no table's, and two outputs on one stream."""
    output = output.one_of("json", "tsv")
    if output.output is None:
        return output
    if table_format_of(output.output):
        return output.one_of("output", "tsv")
    if not (isinstance(output, ListReport) or is_stream(output.output)):
        name = os.path.splitext(output.output)[0]
        raise TextvecError(f"-o {output.output} is not the name of a table. Give {name}.tsv or {name}.csv.")
    if output.output == STANDARD_STREAM and (output.json or (output.tsv and isinstance(output, ListReport))):
        flag = "--json" if output.json else "--tsv"
        raise TextvecError(f"{flag} and -o - would both write to standard output. Give -o the name of a file.")
    return output


def list_path(output: ReportWithTable) -> str | None:
    """Where a word list goes, if `-o` asks for one."""
    is_a_list = isinstance(output, ListReport) and output.output and not table_format_of(output.output)
    return output.output if is_a_list else None


def table_path(output: ReportWithTable) -> str | None:
    """Where the table goes, if anywhere."""
    return output.output if output.output and not list_path(output) else STANDARD_STREAM if output.tsv else None


def summarize_table(title: Heading, notes: Sequence[summaries.Fact], output: ReportWithTable) -> None:
    """Says what a table that was just written holds. On a stream, that goes to standard error."""
    path = table_path(output) or STANDARD_STREAM
    facts = [*notes, *[("table", path)] * (not is_stream(path))]
    summaries.summarize([title, *[Facts(facts)] * bool(facts)], output, is_stream(path))


def report(
    value: Any,
    table: DataTable,
    title: Heading,
    blocks: Sequence[Block],
    output: ReportWithTable,
    notes: Sequence[summaries.Fact] = (),
    checks: Sequence[Check] = (),
    essentials: Sequence[Block] = (),
) -> int:
    """As `summaries.report`, with a table. `notes` are the facts among the blocks that its reader must not miss."""
    if (path := table_path(output)) is None:
        return summaries.report(value, [title, *blocks], output, checks, essentials)
    table.write(path)
    if not is_stream(path):
        return summaries.report(value, [title, *blocks, Facts([("table", path)])], output, checks)
    if output.json:
        show_json(value)
    else:
        summarize_table(title, notes, output)
    return summaries.status_of(checks, is_listed=False)
