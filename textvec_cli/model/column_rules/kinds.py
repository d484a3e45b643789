"""The three kinds of column rule: by a term's spelling, by a bound on a statistic, and by rank."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

from textvec_cli.errors import TextvecError, named, plural
from textvec_cli.model.amounts import with_amount
from textvec_cli.model.arrays import Array
from textvec_cli.options.declare import WordList
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.lists import Listed


class Context(NamedTuple):
    """What a rule may need, beside its own option."""

    rank_by: str
    #: Takes an option's name and the word lists given to it, and returns their title and their terms.
    read_lists: Callable[[str, Sequence[WordList]], tuple[str, Listed]]


@dataclass(frozen=True)
class Rule:
    """A rule as the user gave it and, once applied, what it did. A vocabulary saves these fields."""

    rule: str  # its flag, without the leading dashes
    value: str
    cutoff: int | None = None
    rank_by: str | None = None
    words: tuple[str, ...] = ()  # its word list, normalized
    dropped: int = 0
    tokens: int = 0  # for a rule that goes by spelling: how often the single words that it dropped occur
    terms: tuple[str, ...] = ()  # the terms that it dropped, for a rule that drops frequent terms
    prefixes: tuple[str, ...] = ()  # the wildcards of its list

    #: Whether it drops terms for being rare. Those are not saved, since they are often names and addresses.
    drops_rare_terms: ClassVar[bool] = False

    def __str__(self) -> str:
        return self.set_to(self.value)

    @property
    def option(self) -> str:
        return self.rule.replace("-", "_")

    def set_to(self, value: object) -> str:
        """The rule's option with this value, for a message."""
        return with_amount(named(self.option), str(value))

    @classmethod
    def from_option(cls, name: str, value: Any, context: Context) -> list[Self]:
        return [cls(name, str(value))]

    @classmethod
    def of_list(cls, name: str, title: str, listed: Listed) -> Self:
        return cls(name, title, words=listed.words, prefixes=listed.prefixes)

    def resolved(self, documents: int) -> Self:
        """The rule with any share turned into a count of these documents."""
        return self

    @property
    def limit(self) -> tuple[str, bool]:
        """What the cutoff limits, and whether it is a lower bound.

        `refuse_looser` compares the cutoffs of two rules only if they have the same limit.
        """
        return self.rule, False

    def remedy(self, terms: list[str], documents: int, nearest_misses: list[int], joins_words: bool) -> str:
        """Returns advice for the user when this rule has dropped the last remaining term."""
        return "Loosen it or leave it out."


class SpellingRule(Rule):
    """A rule that judges a term by its spelling. It needs no counts, so it can judge unseen words too."""

    #: Whether it is a word list. The words that a list drops are ignored, and do not count as unknown.
    is_a_word_list: ClassVar[bool] = True

    def dropped_among(self, terms: Collection[str], analyzer: Analyzer) -> set[str]:
        raise NotImplementedError


class Bound(Rule):
    """A rule that keeps the terms whose statistic, such as document frequency, is at least or at most a cutoff."""

    statistic: ClassVar[str] = "df"  # a column of `Tally`
    is_lower: ClassVar[bool] = True
    drops_rare_terms = True

    @classmethod
    def from_option(cls, name: str, value: Any, context: Context) -> list[Self]:
        cls(name, str(value)).resolved(1)  # a bad value fails now, not after the counting
        return super().from_option(name, value, context)

    def cutoff_for(self, documents: int) -> int:
        raise NotImplementedError

    def value_for(self, cutoff: int, documents: int) -> str:
        """Returns an option value that gives this cutoff. It is the inverse of `cutoff_for`."""
        return str(cutoff)

    def resolved(self, documents: int) -> Self:
        return replace(self, cutoff=self.cutoff_for(documents))

    def fails(self, statistic: Any) -> Any:
        return statistic < self.cutoff if self.is_lower else statistic > self.cutoff

    @property
    def limit(self) -> tuple[str, bool]:
        return self.statistic, self.is_lower

    def remedy(self, terms: list[str], documents: int, nearest_misses: list[int], joins_words: bool) -> str:
        nearest, end = (max(nearest_misses), "highest") if self.is_lower else (min(nearest_misses), "lowest")
        return (
            f"The {end} {self.statistic} is {nearest:,}, in {plural(documents, 'document')}, "
            f"so {self.set_to(self.value_for(nearest, documents))} would keep some."
        )


class RankRule(Rule):
    """A rule that judges a term by its rank among all terms, and is therefore applied after the other kinds."""

    other_values: ClassVar[str] = ""  # what it accepts besides a number, for the error message

    @classmethod
    def from_option(cls, name: str, value: Any, context: Context) -> list[Self]:
        if not (str(value).isdecimal() and 0 < int(value) < 2**63):
            raise TextvecError(f"{cls(name, str(value))} is not a number of terms. Give 1 or more{cls.other_values}.")
        return [cls(name, str(value), int(value), context.rank_by)]

    def keeps(self, scores: Array, is_protected: Array) -> tuple[Array, int]:
        """Returns a mask of the terms to keep, and the cutoff used. All arrays are in rank order, highest first."""
        raise NotImplementedError
