"""Column rules. To add one, list it in `BOUNDS` or `NAME_RULES`, and in `COLUMN_RULES`."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from textvec_cli.errors import TextvecError
from textvec_cli.model.amounts import parse_amount, parse_share
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.patterns import compile_pattern
from textvec_cli.text.word_set import WordSet

#: In the order in which they apply.
COLUMN_RULES = ("only", "drop-pattern", "min-df", "max-df", "max-sparsity", "min-tf", "drop-top", "max-features")
#: Word rules, when `filter` applies them to terms. They come first.
LATE_WORD_RULES = ("min-length", "max-length", "stop-words", "drop")
#: Not a rule that drops: its words survive all that follow.
ALWAYS_KEEP = "always-keep"
ELBOW = "elbow"


@dataclass(frozen=True)
class Rule:
    """A rule as the user gave it and, once applied, what it did."""

    rule: str
    value: str
    cutoff: int | None = None
    rank_by: str | None = None
    words: tuple[str, ...] = ()  # the normalized list that it goes by
    dropped: int = 0
    tokens: int = 0  # for a rule that goes by spelling: how often the single words among those occur
    terms: tuple[str, ...] = ()  # what it dropped, where those were the frequent terms
    prefixes: tuple[str, ...] = ()  # the wildcards of its list

    def __str__(self) -> str:
        return f"--{self.rule} {self.value}"


class Bound(NamedTuple):
    """A rule that keeps the terms whose statistic is at least, or at most, a cut-off."""

    statistic: str
    is_lower: bool
    cutoff: Callable[[str, int], int]  # from the value as given and the number of documents
    value: Callable[[int, int], str] = lambda cutoff, documents: str(cutoff)  # and back


BOUNDS = {
    "min-df": Bound("df", True, lambda value, documents: math.ceil(parse_amount("--min-df", value, documents))),
    "max-df": Bound("df", False, lambda value, documents: math.floor(parse_amount("--max-df", value, documents))),
    "max-sparsity": Bound(
        "df",
        True,
        lambda value, documents: math.floor((1 - parse_share("--max-sparsity", value)) * documents) + 1,
        lambda cutoff, documents: str(((documents - cutoff) * 10**4 // documents + 1) / 10**4),
    ),
    "min-tf": Bound("tf", True, lambda value, documents: int(value)),
}


def _holding_rejected_word(rule: Rule, analyzer: Analyzer, terms: Collection[str]) -> set[str]:
    name = rule.rule.replace("-", "_")
    setting: dict[str, Any] = (
        {name: rule.words, f"{name}_prefixes": rule.prefixes} if rule.cutoff is None else {name: rule.cutoff}
    )
    setting |= {"always_keep": analyzer.always_keep, "always_keep_prefixes": analyzer.always_keep_prefixes}
    no_rules = Analyzer(analyzer.tokenizer, analyzer.token_pattern, min_length=1, max_length=None)
    one_rule = replace(no_rules, **setting)
    if not analyzer.joins_words:
        return set(one_rule.rejected(list(terms)))
    rejected = one_rule.rejected(list({word for term in terms for word in term.split(" ")})).keys()
    return {term for term in terms if not rejected.isdisjoint(term.split(" "))}


def _unlisted(rule: Rule, analyzer: Analyzer, terms: Collection[str]) -> set[str]:
    return set(terms) - WordSet(rule.words, rule.prefixes).among(terms)


def _matching(rule: Rule, analyzer: Analyzer, terms: Collection[str]) -> set[str]:
    return set(filter(compile_pattern(rule.value, "--drop-pattern").fullmatch, terms))


#: Rules that go by a term's spelling. Each gives the terms that it drops.
NAME_RULES: dict[str, Callable[[Rule, Analyzer, Collection[str]], set[str]]] = {
    **dict.fromkeys(LATE_WORD_RULES, _holding_rejected_word),
    "only": _unlisted,
    "drop-pattern": _matching,
}


def resolved(rules: Collection[Rule], documents: int) -> list[Rule]:
    """The rules with their shares turned into counts of these documents."""
    rules = [
        replace(rule, cutoff=BOUNDS[rule.rule].cutoff(rule.value, documents)) if rule.rule in BOUNDS else rule
        for rule in rules
    ]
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
    keeping = [rule for rule in rules if rule.rule == ALWAYS_KEEP]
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
    """What an earlier bound dropped is gone, so a looser one would not give what it says."""
    lengths = {"min-length": analyzer.min_length, "max-length": analyzer.max_length}
    earlier = [*(Rule(name, str(limit), limit) for name, limit in lengths.items()), *applied]
    for rule in rules:
        for before in earlier:
            if rule.cutoff is None or before.cutoff is None or _limits(rule) != _limits(before):
                continue
            is_lower = _limits(rule)[1]
            if rule.cutoff < before.cutoff if is_lower else rule.cutoff > before.cutoff:
                raise TextvecError(
                    f"{rule} is looser than {before}, which was already applied, and what that dropped is gone. "
                    "Run `textvec vocab` on the corpus again with the looser bound."
                )


def _limits(rule: Rule) -> tuple[str, bool]:
    """What a rule limits, and whether from below."""
    if rule.rule in BOUNDS:
        return BOUNDS[rule.rule][:2]
    return (f"{rule.rule} {rule.value}" if rule.rule == "drop-top" else rule.rule), rule.rule == "min-length"
