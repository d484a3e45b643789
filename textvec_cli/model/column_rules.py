"""The rules that drop columns, in the order in which they apply.

To add one, write its class, list it in `_CLASS_OF`, and give it a field in `options.vectorizing.ColumnRules`.
"""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from textvec_cli.errors import TextvecError, named, plural, with_value
from textvec_cli.model.amounts import parse_amount, parse_share, with_amount
from textvec_cli.model.arrays import Array
from textvec_cli.model.tally import elbow
from textvec_cli.options.declare import WordList
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.entries import WordSet
from textvec_cli.text.lists import Listed
from textvec_cli.text.patterns import compile_pattern


class Context(NamedTuple):
    """What `Rule.from_option` may need, beside the value of the rule's own option."""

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

    #: Whether it drops rare terms. Such terms are not saved in `terms`, since they are often names and addresses.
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


class AlwaysKeep(Rule):
    """The rule for `--always-keep`. It drops nothing, and protects its terms from all later rules."""


class LateWordRule(SpellingRule):
    """A word rule that `filter` applies after counting. It drops every term that contains a rejected word."""

    def dropped_among(self, terms: Collection[str], analyzer: Analyzer) -> set[str]:
        name = self.option
        settings: dict[str, Any] = {"min_length": 1, "max_length": None}
        settings |= (
            {name: self.words, f"{name}_prefixes": self.prefixes} if self.cutoff is None else {name: self.cutoff}
        )
        this_rule_alone = Analyzer(
            tokenizer=analyzer.tokenizer,
            token_pattern=analyzer.token_pattern,
            always_keep=analyzer.always_keep,
            always_keep_prefixes=analyzer.always_keep_prefixes,
            **settings,
        )
        if not analyzer.joins_words:
            return set(this_rule_alone.rejected(list(terms)))
        rejected = this_rule_alone.rejected(list({word for term in terms for word in term.split(" ")})).keys()
        return {term for term in terms if not rejected.isdisjoint(term.split(" "))}

    @property
    def limit(self) -> tuple[str, bool]:
        return self.rule, self.rule == "min-length"

    def remedy(self, terms: list[str], documents: int, nearest_misses: list[int], joins_words: bool) -> str:
        if self.cutoff is None or joins_words:
            return super().remedy(terms, documents, nearest_misses, joins_words)
        length = (max if self.rule == "min-length" else min)(map(len, terms))
        return f"With these terms, {self.set_to(length)} would keep some."


class Only(SpellingRule):
    """Keeps the terms of a list, and no others."""

    @classmethod
    def from_option(cls, name: str, value: Any, context: Context) -> list[Self]:
        return [cls.of_list(name, *context.read_lists(named("only"), value))]

    def dropped_among(self, terms: Collection[str], analyzer: Analyzer) -> set[str]:
        return set(terms) - WordSet(self.words, self.prefixes).among(terms)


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


class MinDf(Bound):
    """Keeps the terms that are in at least so many documents."""

    def cutoff_for(self, documents: int) -> int:
        return math.ceil(parse_amount(named("min_df"), self.value, documents))


class MaxDf(Bound):
    """Keeps the terms that are in at most so many documents."""

    is_lower = drops_rare_terms = False

    def cutoff_for(self, documents: int) -> int:
        return math.floor(parse_amount(named("max_df"), self.value, documents))


class MaxSparsity(Bound):
    """Drops the terms that are absent from this share of the documents or more, as tm's `removeSparseTerms` does."""

    def cutoff_for(self, documents: int) -> int:
        return math.floor((1 - parse_share(named("max_sparsity"), self.value)) * documents) + 1

    def value_for(self, cutoff: int, documents: int) -> str:
        return str(((documents - cutoff) * 10**4 // documents + 1) / 10**4)


class MinTf(Bound):
    """Keeps the terms that occur at least so many times."""

    statistic = "tf"

    def cutoff_for(self, documents: int) -> int:
        return int(self.value)


class DropTop(RankRule):
    """Drops the `cutoff` highest-ranked terms."""

    def keeps(self, scores: Array, is_protected: Array) -> tuple[Array, int]:
        cutoff = self.cutoff or 0
        return is_protected | (np.arange(len(scores)) >= cutoff), cutoff

    @property
    def limit(self) -> tuple[str, bool]:
        return str(self), False  # never looser than an earlier --drop-top, since it drops further terms

    def remedy(self, terms: list[str], documents: int, nearest_misses: list[int], joins_words: bool) -> str:
        if self.dropped > 1:
            return f"{self.set_to(self.dropped - 1)} would keep one."
        return super().remedy(terms, documents, nearest_misses, joins_words)


class MaxFeatures(RankRule):
    """Keeps the `cutoff` highest-ranked terms. For `elbow`, the cutoff is None until the scores are known."""

    drops_rare_terms = True
    other_values = ", or elbow"

    @classmethod
    def from_option(cls, name: str, value: Any, context: Context) -> list[Self]:
        if value == "elbow":
            return [cls(name, value, rank_by=context.rank_by)]
        return super().from_option(name, value, context)

    def keeps(self, scores: Array, is_protected: Array) -> tuple[Array, int]:
        cutoff = elbow(scores) if self.cutoff is None else self.cutoff
        free_places = cutoff - int(is_protected.sum())
        if free_places < 0:
            raise TextvecError(
                f"{named('always_keep')} holds more terms than {self} allows. Raise it to {cutoff - free_places}."
            )
        return is_protected | (np.cumsum(~is_protected) <= free_places), cutoff


_CLASS_OF: dict[str, type[Rule]] = {
    **dict.fromkeys(["min-length", "max-length", "stop-words", "drop"], LateWordRule),
    "always-keep": AlwaysKeep,
    "only": Only,
    "drop-pattern": DropPattern,
    "min-df": MinDf,
    "max-df": MaxDf,
    "max-sparsity": MaxSparsity,
    "min-tf": MinTf,
    "drop-top": DropTop,
    "max-features": MaxFeatures,
}
#: Returns the class of the rule with a name such as `min-df`, or None if there is no such rule.
rule_class = _CLASS_OF.get


def resolved(rules: Collection[Rule], documents: int) -> list[Rule]:
    """The rules with their shares turned into counts of these documents."""
    rules = [rule.resolved(documents) for rule in rules]
    by_name = {rule.rule: rule for rule in rules}
    if "min-df" in by_name and "max-df" in by_name:
        low, high = by_name["min-df"], by_name["max-df"]
        if (low.cutoff or 0) > (high.cutoff or 0):
            raise TextvecError(
                f"{low} asks for at least {low.cutoff:,} documents and {high} for at most {high.cutoff:,}, "
                "so no term could pass. Lower the first or raise the second (1 is a count; 1.0 is all)."
            )
    return rules


def protected_terms(rules: Collection[Rule]) -> WordSet:
    keeping = [rule for rule in rules if isinstance(rule, AlwaysKeep)]
    return WordSet(
        (term for rule in keeping for term in rule.words), (prefix for rule in keeping for prefix in rule.prefixes)
    )


def protecting(analyzer: Analyzer, rules: Collection[Rule]) -> Analyzer:
    """The analyzer, with the single words of every `--always-keep` so far exempt from its word rules."""
    protected = protected_terms(rules)
    return replace(
        analyzer,
        always_keep=tuple(protected.words.union(analyzer.always_keep)),
        always_keep_prefixes=tuple(protected.prefixes.union(analyzer.always_keep_prefixes)),
    )


def refuse_looser(rules: Collection[Rule], analyzer: Analyzer, applied: Collection[Rule]) -> None:
    """Raises an error if a new rule is looser than one that was already applied.

    The terms that the earlier rule dropped are gone, so the looser rule could not keep them.
    """
    lengths = {"min-length": analyzer.min_length, "max-length": analyzer.max_length}
    earlier = [*(LateWordRule(name, str(limit), limit) for name, limit in lengths.items()), *applied]
    for rule in rules:
        for before in earlier:
            if rule.cutoff is None or before.cutoff is None or rule.limit != before.limit:
                continue
            _, is_lower = rule.limit
            if rule.cutoff < before.cutoff if is_lower else rule.cutoff > before.cutoff:
                raise TextvecError(
                    f"{rule} is looser than {before}, which was already applied, and what that dropped is gone. "
                    "Run `textvec vocab` on the corpus again with the looser bound."
                )
