from collections.abc import Collection
from typing import Any, Self

from textvec_cli.errors import named
from textvec_cli.model.column_rules.kinds import Context, SpellingRule
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.word_set import WordSet


class Only(SpellingRule):
    """Keeps the terms of a list, and no others."""

    @classmethod
    def from_option(cls, name: str, value: Any, context: Context) -> list[Self]:
        return [cls.of_list(name, *context.read_lists(named("only"), value))]

    def dropped_among(self, terms: Collection[str], analyzer: Analyzer) -> set[str]:
        return set(terms) - WordSet(self.words, self.prefixes).among(terms)


RULE = Only
