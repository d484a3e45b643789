"""What happened while a corpus was read that the user should hear of."""

from collections import Counter
from dataclasses import dataclass, field, fields
from typing import Self

_MOST_NAMES = 100


@dataclass
class LeftOut:
    """How many rows and documents were left out on purpose, by the step that did it."""

    title_lines: int = 0
    repeated_headers: int = 0
    empty_rows: int = 0  # of a table, between its records
    flagged: Counter[str] = field(default_factory=Counter)  # by the rule of `check` that flagged them
    outside_where: int = 0
    outside_part: int = 0
    duplicates: int = 0
    short_tails: int = 0

    def __iadd__(self, other: Self) -> Self:
        for each in fields(self):
            setattr(self, each.name, getattr(self, each.name) + getattr(other, each.name))
        return self


@dataclass
class Notes:
    """Each shard has its own notes, and the run adds them up."""

    left_out: LeftOut = field(default_factory=LeftOut)
    without_text: int = 0  # records, which became empty documents
    broken: int = 0  # records, which were skipped
    first_broken: list[str] = field(default_factory=list)  # where those were, and why
    ids_with_pattern: int = 0
    ids_without_pattern: int = 0
    sampled: int = 0  # documents that were searched for markup
    with_markup: int = 0
    fields: dict[str, None] = field(default_factory=dict)  # every field name met, in order
    found: set[str] = field(default_factory=set)  # the wanted fields that some record has
    nested: set[str] = field(default_factory=set)  # id and label fields that held a list or an object

    def add(self, other: "Notes") -> None:
        self.left_out += other.left_out
        self.without_text += other.without_text
        self.broken += other.broken
        self.first_broken = (self.first_broken + other.first_broken)[:_MOST_NAMES]
        self.ids_with_pattern += other.ids_with_pattern
        self.ids_without_pattern += other.ids_without_pattern
        self.sampled += other.sampled
        self.with_markup += other.with_markup
        self.found |= other.found
        self.nested |= other.nested
        if len(self.fields) < _MOST_NAMES:
            self.fields |= other.fields
