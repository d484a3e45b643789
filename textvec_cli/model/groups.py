"""Rows grouped by the value of a field."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textvec_cli.model.arrays import Array
from textvec_cli.model.field_values import in_order

NO_GROUP = -1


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
