"""Word rules, such as `--stop-words`, as applied to terms that have already been counted."""

from collections.abc import Collection
from typing import Any

from textvec_cli.model.column_rules.kinds import Rule, SpellingRule
from textvec_cli.text.analyzer import Analyzer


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
