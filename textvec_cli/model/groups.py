"""Rows grouped by the value of a field."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from textvec_cli.model.arrays import Array

NO_GROUP = -1

_NUMBER = r"(?a)[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?"


def as_number(value: str) -> Decimal | None:
    """A `Decimal`, since a float could not tell two long ids apart."""
    return Decimal(value) if re.fullmatch(_NUMBER, value) else None


def in_order(values: Iterable[str]) -> list[str]:
    """Numbers by their size, and then the other values as text."""
    keys = [((number := as_number(value)) is None, number or 0, value) for value in values]
    return [value for *_, value in sorted(keys)]


class Groups(NamedTuple):
    names: list[str]
    codes: Array  # for each row, its group's place among the names, or NO_GROUP

    @classmethod
    def of(cls, values: Sequence[str | None]) -> "Groups":
        return cls.named(in_order(value for value in set(values) if value is not None), values)

    @classmethod
    def named(cls, names: list[str], values: Sequence[str | None]) -> "Groups":
        code_of: dict[str | None, int] = {None: NO_GROUP, **{name: code for code, name in enumerate(names)}}
        return cls(names, np.fromiter(map(code_of.__getitem__, values), np.int32, len(values)))
