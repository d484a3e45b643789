"""The rules that drop columns. Each is the class `RULE` in the module that has its option's name.

To add one, write that module and give it a field in `options.rules.ColumnRules`. Rules are applied in the order of
those fields.
"""

from collections.abc import Collection
from dataclasses import replace
from importlib import import_module

from textvec_cli.errors import TextvecError
from textvec_cli.model.column_rules.kinds import Rule
from textvec_cli.model.column_rules.word_rules import AlwaysKeep, LateWordRule
from textvec_cli.options.declare import names_of
from textvec_cli.options.rules import ColumnRules, WordRules
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.word_set import WordSet


def rule_class(name: str) -> type[Rule] | None:
    """Returns the class of the rule with this name, such as `min-df`, or None if there is no such rule."""
    option = name.replace("-", "_")
    if option in names_of(WordRules):
        return AlwaysKeep if option == "always_keep" else LateWordRule
    return import_module(f"{__name__}.{option}").RULE if option in names_of(ColumnRules) else None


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
