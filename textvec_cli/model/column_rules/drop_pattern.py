from collections.abc import Collection
from typing import Any, Self

from textvec_cli.errors import named, with_value
from textvec_cli.model.column_rules.kinds import Context, SpellingRule
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.patterns import compile_pattern


class DropPattern(SpellingRule):
    """Drops the terms that a regular expression matches in full."""

    is_a_word_list = False

    def __str__(self) -> str:
        return with_value(named("drop_pattern"), self.value)  # a pattern of digits is no number

    @classmethod
    def from_option(cls, name: str, value: Any, context: Context) -> list[Self]:
        return [cls(name, compile_pattern(pattern, named("drop_pattern")).pattern) for pattern in value]

    def dropped_among(self, terms: Collection[str], analyzer: Analyzer) -> set[str]:
        return set(filter(compile_pattern(self.value, named("drop_pattern")).fullmatch, terms))


RULE = DropPattern
