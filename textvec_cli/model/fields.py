"""The values of fields: whether one is a number, a date or text, and how rows are grouped by them."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from textvec_cli.errors import TextvecError, spelled
from textvec_cli.model.arrays import Array, coded
from textvec_cli.model.dates import Period, readings, reads_numbers

_NUMBER = re.compile(r"(?a)[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?")
_WHOLE_FLOAT = re.compile(r"(-?[0-9]+)\.0+")
_AMOUNT = re.compile(
    r"(?i)([-+−]?)[$€£¥₹]?\s?(-?)([0-9]+(?:[,.'’_\s][0-9]{2,3}(?![0-9]))*(?:[.,][0-9]+)?)\s?(k|m|bn?|%|)\s?[$€£¥₹]?"
)
_POWERS_OF_TEN = {"": [0], "k": [3], "m": [6], "b": [9], "bn": [9], "%": [0, -2]}


def as_number(value: str) -> Decimal | None:
    """Returns the value as a `Decimal`, or None if it is no number. A float could not tell two long ids apart."""
    return Decimal(value) if _NUMBER.fullmatch(value) else None


def as_label(value: str) -> str:
    """`1.0` gives `1`, since pandas writes whole numbers as floats in a column that has missing values."""
    return match[1] if (match := _WHOLE_FLOAT.fullmatch(value)) else value


def is_code(number: str) -> bool:
    """Whether a number has leading zeros. Such a number is a code, so `007` does not equal `7`."""
    return number[0] == "0" and number[1:2].isdigit()


def meanings(value: str, date_format: str | None = None) -> tuple[Decimal] | tuple[Period, ...]:
    """Returns `(number,)` if the value is a number, else the dates that it could mean. Plain text gives `()`."""
    if not (date_format and reads_numbers(date_format)) and (number := as_number(value)) is not None:
        return (number,)
    return readings(value, date_format)


def amounts(value: str) -> list[Decimal]:
    """The numbers that a value such as `1,000`, `10k`, `$5` or `5%` could mean, the likeliest first."""
    if not (match := _AMOUNT.fullmatch(value)):
        return []
    sign = "-" if (match[1] + match[2]).strip("+") else ""
    digits, numbers = re.sub(r"['’_\s]", "", match[3]), []
    for thousands, point in (",.", ".,"):
        if re.fullmatch(rf"(\d+|[1-9]\d{{0,2}}([{thousands}]\d\d\d?)*[{thousands}]\d{{3}})([{point}]\d+)?", digits):
            numbers.append(sign + digits.replace(thousands, "").replace(point, "."))
    powers = _POWERS_OF_TEN[match[4].lower()]
    return list(dict.fromkeys(Decimal(f"{number}e{power}") for number in numbers for power in powers))


def shape(value: str) -> str:
    """`2021Q1` gives `0000a0`. Two values with the same shape can safely be compared as text."""
    return re.sub(r"\d", "0", re.sub(r"[^\W\d_]+", "a", value))


def has_digit(value: str) -> bool:
    return re.search("[0-9]", value) is not None


def in_order(values: Iterable[str], date_format: str | None = None) -> list[str]:
    """Sorts a field's values: dates by time, or else numbers by size. Other values follow, sorted as text."""
    values = sorted(values)
    size_of = {value: number for value in values if (number := as_number(value)) is not None}
    could_be_dates = date_format or len(size_of) < len(values)
    start_of = _starts(filter(has_digit, values), date_format) if could_be_dates else {}
    first = sorted(start_of, key=start_of.__getitem__) or sorted(size_of, key=size_of.__getitem__)
    placed = set(first)
    return first + [value for value in values if value not in placed]


def _starts(values: Iterable[str], date_format: str | None) -> dict[str, datetime]:
    """Maps each value to its first moment, ignoring time zones. Returns {} unless each value means one date."""
    start_of = {}
    for value in values:
        if len(periods := readings(value, date_format)) != 1:
            return {}
        start_of[value] = periods[0].as_written().first
    return start_of


NO_GROUP = -1
#: How many characters of an ISO date name each period, as `2020-03` names a month.
LENGTH_OF_PERIOD = {"year": 4, "month": 7, "day": 10}
_OTHER_PERIODS = r"(?i)(century|decade|quarter|week|hour|minute)s?|(year|month)(s|ly)|days|daily|weekly"


class Grouping(NamedTuple):
    """What `--group-by` or `--by` asks for: `author`, bins as in `year:10`, or periods as in `date:month`."""

    asker: str  # the option with its value, for messages
    field: str
    width: Decimal | None = None
    period: str | None = None

    @classmethod
    def parse(cls, option: str, written: str) -> Grouping:
        asker, (field, _, size) = spelled(**{option: written}), written.rpartition(":")
        if field and size.lower() in LENGTH_OF_PERIOD:
            return cls(asker, field, period=size.lower())
        if field and re.fullmatch(_OTHER_PERIODS, size):
            raise TextvecError(f"{asker}: the periods are year, month and day. For decades, write {field}:10.")
        if not (field and re.fullmatch(r"(?a)\d+(\.\d+)?", size)):
            return cls(asker, written)
        if not Decimal(size):
            raise TextvecError(f"{asker}: a bin must be wider than 0, as in year:10.")
        return cls(asker, field, width=Decimal(size))

    @property
    def has_bins(self) -> bool:
        return bool(self.width or self.period)


class Groups(NamedTuple):
    names: list[str]
    codes: Array  # for each row, its group's place among the names, or NO_GROUP

    @classmethod
    def of(cls, values: Sequence[str | None]) -> Groups:
        return cls.named(in_order(value for value in set(values) if value is not None), values)

    @classmethod
    def named(cls, names: list[str], values: Sequence[str | None]) -> Groups:
        return cls(names, coded(values, names))
