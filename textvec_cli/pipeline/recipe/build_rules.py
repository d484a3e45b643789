"""From the options to the rules that drop columns."""

from collections.abc import Sequence

from textvec_cli.errors import TextvecError, named
from textvec_cli.model.column_rules import AlwaysKeep, Context, LateWordRule, RankRule, Rule, protecting, rule_class
from textvec_cli.options.declare import WordList, names_of, require_choice
from textvec_cli.options.vectorizing import RANKINGS, ColumnRules, Rules
from textvec_cli.pipeline.recipe.build_analyzer import (
    dropped_words,
    matchable,
    stop_list,
    typed_words,
    warn_of_lost_negations,
    warn_of_unmatchable,
)
from textvec_cli.pipeline.recipe.word_lists import comma_separated, entries_of, title_of
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.lists import Listed, listed_terms


def column_rules(options: Rules, analyzer: Analyzer) -> list[Rule]:
    def read_lists(flag: str, word_lists: Sequence[WordList]) -> tuple[str, Listed]:
        return title_of(word_lists), matchable(flag, listed_terms, analyzer, entries_of(flag, word_lists))

    require_choice(named("rank_by"), options.rank_by, RANKINGS)
    rules: list[Rule] = []
    if not analyzer.dictionary and (kept := typed_words(named("always_keep"), analyzer, options.always_keep)):
        protected = listed_terms(analyzer, kept)
        # A word that cannot be a term by itself is still kept in n-grams.
        others = [entry for entry in protected.unmatchable if len(analyzer.kept(analyzer.written_words(entry))) != 1]
        warn_of_unmatchable(named("always_keep"), others)
        rules.append(AlwaysKeep.of_list("always-keep", ",".join(kept), protected))
    for option in names_of(ColumnRules):
        name, value = option.replace("_", "-"), getattr(options, option)
        if value not in (None, ()) and (kind := rule_class(name)):
            rules += kind.from_option(name, value, Context(options.rank_by, read_lists))
    if not any(isinstance(rule, RankRule) for rule in rules):
        options.ignoring(["rank_by"], f"without {named('drop_top')} or {named('max_features')}")
    return rules


def late_rules(options: Rules, analyzer: Analyzer) -> list[Rule]:
    """The rules of `filter`, where a word rule drops every term that holds such a word."""
    on_columns = column_rules(options, analyzer)
    lengths = {"min-length": options.min_length, "max-length": options.max_length}
    rules: list[Rule] = [LateWordRule(name, str(limit), limit) for name, limit in lengths.items() if limit]
    if options.stop_words:
        rules.append(LateWordRule.of_list("stop-words", title_of(options.stop_words), stop_list(analyzer, options)))
    if options.drop:
        rules.append(
            LateWordRule.of_list("drop", ",".join(comma_separated(options.drop)), dropped_words(analyzer, options))
        )
    if rules and not analyzer.terms_are_words:
        kind = "categories" if analyzer.dictionary else "stems or lemmas" if analyzer.has_base_forms else "characters"
        raise TextvecError(
            f"{rules[0]} goes by words, and these terms are {kind}. Give it to `vocab` with the corpus, "
            f"or use {named('drop_pattern')}."
        )
    warn_of_lost_negations(protecting(analyzer, on_columns), [word for rule in rules for word in rule.words])
    return rules + on_columns
