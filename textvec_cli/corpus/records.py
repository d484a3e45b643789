"""What every reader of a record file yields, whatever its format."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Protocol

from textvec_cli.text.unicode import compose


class RecordBlock(Protocol):
    """Records that may not have been parsed yet, so that a worker can do it."""

    @property
    def size(self) -> int: ...

    def parse(self, sample: bool = False) -> Records:
        """The records, or with `sample` at least the first few."""


@dataclass
class Records:
    columns: Mapping[str, Sequence[Any]]  # None where a record lacks the field
    numbers: Sequence[int]  # each record's line, or its place where the format has no lines
    size: int
    broken: list[tuple[int, str]] = field(default_factory=list)  # line and cause
    is_table: bool = False  # so the names come from a header, and every value is a string
    title_lines: int = 0
    is_utf8: bool = False  # so the values are bytes that have been checked

    def parse(self, sample: bool = False) -> Records:
        return self


class LazyColumns(Mapping[str, Sequence[Any]]):
    """Columns that are built only if asked for."""

    def __init__(self, names: Iterable[str], build: Callable[[str], Sequence[Any]]) -> None:
        self._names, self._build = list(names), build

    def __getitem__(self, name: str) -> Sequence[Any]:
        return self._build(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def columns_of(objects: Sequence[dict[str, Any]]) -> LazyColumns:
    return LazyColumns(dict.fromkeys(chain.from_iterable(objects)), lambda name: [each.get(name) for each in objects])


def folded(name: str) -> str:
    """Field names match whatever their case and surrounding spaces."""
    return compose(name.strip()).casefold()
