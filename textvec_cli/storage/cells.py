"""How a value becomes a cell of a table: numbers in full, and text that stays text in a spreadsheet."""

import re

import numpy as np

from textvec_cli.model.arrays import Array
from textvec_cli.model.strings import Spans
from textvec_cli.storage.schema import dumps

#: A spreadsheet runs a cell that starts so. An apostrophe in front makes the cell text.
FORMULA_START = r"\s*[=+@-]|[\t\r]"

_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
#: A spreadsheet runs these, turns them into a number, a date or a truth value, or hides their apostrophe.
_NOT_TAKEN_AS_TEXT = (
    rf"(?is:{FORMULA_START}|\s*'|(\s*(true|false)\s*|[\s.$€£(]*\d[\d\s.,:/%$€£)e+-]*+([ap]m)?"
    rf"|\d*[\s-]*({_MONTH})[a-z]*[\s-]*\d+|\d+[\s-]*({_MONTH})[a-z]*)\Z)"
)
#: A spreadsheet keeps 15 digits, and drops the zeros of `007`.
_WHOLE_NUMBER = r"0|-?[1-9][0-9]{0,14}"
_NUMBER = rf"({_WHOLE_NUMBER}|-0)(\.[0-9]+)?([eE][+-]?[0-9]+)?"
_ISO_DATE = r"[0-9]{4}-[0-9]{2}(-[0-9]{2}([T ][0-9:.]+( ?(Z|UTC|[+-][0-9:]+))?)?)?"

# Each of these matches the start of a cell that needs an apostrophe.
#: A TSV goes to `cut`, `sort` and R too, so it guards only what could run.
GUARDED_IN_TSV = rf"(?!({_NUMBER})\Z)({FORMULA_START})"
GUARDED_IN_CSV = rf"(?!({_WHOLE_NUMBER})\Z){_NOT_TAKEN_AS_TEXT}"
#: A field that holds a number, a date or a truth value is meant to be read as one.
FIELD_GUARDED_IN_CSV = rf"(?!({_NUMBER}|{_ISO_DATE}|(?i:true|false))\Z){_NOT_TAKEN_AS_TEXT}"

_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])  # all that are exact


def quoted(cell: str, if_it_has: re.Pattern[str]) -> str:
    return '"' + cell.replace('"', '""') + '"' if if_it_has.search(cell) else cell


def numerals(values: Array) -> Spans:
    """Each value in the fewest digits that read back exactly."""
    numbers = (_shortest_decimals(values) if values.dtype == np.float32 else values).tolist()
    packed = dumps(numbers)[1:-1]  # ten times as fast as `repr`
    return Spans.of_packed(packed + b"," if numbers else b"", end=b",")


def _shortest_decimals(values: Array) -> Array:
    """Doubles that print short and read back as these float32s: 0.1, where widening gives 0.10000000149011612."""
    exact: Array = values.astype(np.float64)
    decimals = exact
    first_place = np.floor(np.log10(np.abs(exact), where=exact != 0, out=np.zeros_like(exact))).astype(np.intp)
    for digits in (9, 8, 7, 6):  # six digits that end in zeros print as fewer
        scale = _POWERS_OF_TEN.take(digits - 1 - first_place, mode="clip")
        rounded = np.rint(exact * scale) / scale
        decimals = np.where(rounded.astype(np.float32) == values, rounded, decimals)
    return decimals
