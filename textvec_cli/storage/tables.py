"""The writer of every table of results, as TSV or as CSV. It takes a batch of rows at a time, column by column."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from textvec_cli.model.arrays import Array
from textvec_cli.storage.cells import FIELD_GUARDED_IN_CSV, GUARDED_IN_CSV, GUARDED_IN_TSV, numerals, quoted
from textvec_cli.storage.schema import dumps
from textvec_cli.text.unicode import folded

#: The values of a column: an array of numbers, or a list of texts or numbers in which None is a missing value.
Values = Array | Sequence[Any]


class FieldValues(list[str | None]):
    """The values of a user's field. Unlike terms and ids, these may stand for numbers and dates."""


class TableFormat(NamedTuple):
    delimiter: str
    byte_order_mark: str
    quoted_characters: str
    guarded: str  # a pattern for the texts that get an apostrophe in front
    guarded_field: str

    def header(self, names: Sequence[str]) -> str:
        return self.byte_order_mark + self.delimiter.join(self.cells(names)) + "\n"

    def lines(self, columns: Sequence[Values]) -> list[str]:
        """Returns a line for each row, without its line break."""
        return list(map(self.delimiter.join, zip(*map(self.cells, columns), strict=True)))

    def text(self, columns: Sequence[Values]) -> str:
        return "\n".join([*self.lines(columns), ""])

    def cells(self, values: Values) -> list[str]:
        if isinstance(values, np.ndarray):
            return numerals(values).decoded()
        guarded = self.guarded_field if isinstance(values, FieldValues) else self.guarded
        texts = [value for value in dict.fromkeys(values) if isinstance(value, str)]  # ids and labels repeat
        if not texts:
            return ["" if value is None else dumps(value).decode() for value in values]
        cell_of = self._changed(texts, guarded) | {None: ""}
        return list(map(cell_of.get, values, values))

    def text_of(self, cell: str) -> str:
        """Takes off the apostrophe that `cells` gave a text."""
        return cell[1:] if cell.startswith("'") and re.match(self.guarded, cell[1:]) else cell

    def _changed(self, texts: list[str], guarded: str) -> dict[Any, str]:
        """Maps each text that cannot be written as it is to its cell."""
        cell_of = {text: f"'{text}" for text in filter(re.compile(guarded).match, texts)}
        together, special = "".join(texts), self.quoted_characters + "\0"
        needs_quotes = re.compile(f"[{self.quoted_characters}]")
        for text in {text for character in special if character in together for text in texts if character in text}:
            cell_of[text] = quoted(cell_of.get(text, text), needs_quotes).replace("\0", "\ufffd")  # R stops at a NUL
        return cell_of


TSV = TableFormat("\t", "", '"\t\r\n', GUARDED_IN_TSV, GUARDED_IN_TSV)
#: Without the mark, Excel reads a local encoding. Every delimiter that it might try is quoted.
CSV = TableFormat(",", "\ufeff", '",;\t\r\n', GUARDED_IN_CSV, FIELD_GUARDED_IN_CSV)
FORMAT_OF_SUFFIX = {".tsv": TSV, ".csv": CSV}


def table_format_of(path: str) -> TableFormat | None:
    return FORMAT_OF_SUFFIX.get(os.path.splitext(path)[1].lower())


def with_fields(header: Sequence[str], fields: Iterable[str]) -> list[str]:
    """Adds the names of fields to a header. A field called `value` becomes `field_value` if that name is taken."""
    names = list(header)
    for name in fields:
        while folded(name) in map(folded, names):
            name = f"field_{name}"
        names.append(name)
    return names
