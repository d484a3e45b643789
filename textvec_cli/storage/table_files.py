"""Writing documents for `export` as CSV or TSV."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

from textvec_cli.corpus.documents import Documents
from textvec_cli.corpus.records import MISSING_CELLS
from textvec_cli.corpus.settings import Reading
from textvec_cli.errors import TextvecError
from textvec_cli.execution.spool import Ref
from textvec_cli.storage.cells import FORMULA_START, quoted
from textvec_cli.storage.columns import Columns
from textvec_cli.storage.document_files import Shards, require_no_nul
from textvec_cli.storage.json_values import as_cell
from textvec_cli.storage.outgoing import Completing, Outgoing, Written
from textvec_cli.text.unicode import folded

_PLAIN_NUMBER = r"(?a: *[+-](\d[\d,.]*|[,.]\d+)([eE][+-]?\d+)?%? *\Z)"
_FORMULA = re.compile(rf"(?!{_PLAIN_NUMBER})({FORMULA_START})")
# A CSV quotes every delimiter that a reader might try. In a TSV, a quote inside a cell is plain text to every reader.
_QUOTED_IN = {",": re.compile('[",;|\t\r\n]'), "\t": re.compile('^"|[\t\r\n]')}
_QUOTED_UNDER_NO_QUOTES = re.compile("[\t\r\n]")

_Spooled = tuple[list[str], list[Outgoing]]  # each document's place, and what is written for it


@dataclass
class TableFile:
    reading: Reading
    fields: tuple[str, ...]
    delimiter: str
    verbatim: bool

    def write(self, shards: Shards, file: BinaryIO) -> Written:
        completing = Completing(self.reading, self.fields, "table")
        parts = list(shards.map_keeping(partial(_spooled, completing)))
        columns = Columns.union(columns for columns, _ in parts)
        written = Written(list(columns.header().values()))
        self._require_distinct(written.columns)
        if self.delimiter == ",":
            file.write("\ufeff".encode())  # without the mark, Excel misreads UTF-8
        if self.reading.header or columns.plain or not all(map(str.isdigit, columns.own)):
            header, written.apostrophes = self._lines(["The header"], [written.columns])
            file.write(header)
        for lines, apostrophes in shards.runner.map(self._encoded, [kept for _, kept in parts], columns, completing):
            file.write(lines)
            written.apostrophes += apostrophes
        return written

    def _require_distinct(self, names: list[str]) -> None:
        for wanted in (*self.reading.text_names, self.reading.id_name, self.reading.label_name):
            if len(spellings := [name for name in names if folded(name) == folded(wanted)]) > 1:
                raise TextvecError(
                    f"The records have the fields {' and '.join(spellings)}, and a table with both could not be read "
                    "again. Write .jsonl, or spell them alike."
                )

    def _encoded(self, kept: Ref[_Spooled], columns: Columns, completing: Completing) -> tuple[bytes, int]:
        places, outgoing = kept.take()
        keys, rows = list(columns.header()), []
        records = (original.with_numerals() if original else {} for original, _ in outgoing)
        for row, (original, _) in zip(columns.rows(outgoing, records), outgoing, strict=True):
            cells = [as_cell(row.get(key, "")) for key in keys]
            if not (original and original.block.header):  # a space keeps a text such as NA from being read as missing
                cells = [
                    f"{cell} " if cell and cell in MISSING_CELLS and completing.is_text(key, original) else cell
                    for key, cell in zip(keys, cells, strict=True)
                ]
            rows.append(cells)
        return self._lines(places, rows)

    def _lines(self, places: list[str], rows: Iterable[list[str]]) -> tuple[bytes, int]:
        """Returns the encoded rows, and how many cells got an apostrophe."""
        has_no_quotes = self.delimiter == "\t" and self.reading.quotes is False
        needs_quotes = _QUOTED_UNDER_NO_QUOTES if has_no_quotes else _QUOTED_IN[self.delimiter]
        lines, apostrophes = [], 0
        for place, cells in zip(places, rows, strict=True):
            if has_no_quotes and needs_quotes.search("".join(cells)):
                raise TextvecError(f"{place} has a tab or a line break, which a TSV needs quotes for. Write .csv.")
            if not self.verbatim and any(is_formula := list(map(_FORMULA.match, cells))):
                apostrophes += len(cells) - is_formula.count(None)
                cells = [f"'{cell}" if would_run else cell for cell, would_run in zip(cells, is_formula, strict=True)]
            line = self.delimiter.join([quoted(cell, needs_quotes) for cell in cells])
            lines.append(f"{line}\n" if line.strip() else '""\n')  # a blank line would be no record
        try:
            data = "".join(lines).encode()
        except UnicodeEncodeError as error:
            place = next(place for place, line in zip(places, lines, strict=True) if error.object[error.start] in line)
            raise TextvecError(f"{place} holds half a character, which UTF-8 cannot hold. Write .jsonl.") from error
        require_no_nul(data, places, lines, self.reading)
        return data, apostrophes


def _spooled(completing: Completing, documents: Documents) -> tuple[Columns, _Spooled]:
    outgoing = list(completing(documents))
    return Columns.of(outgoing), (list(map(documents.place, range(len(outgoing)))), outgoing)
