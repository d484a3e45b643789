"""From the word options and the word rules to an analyzer."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import compress
from typing import Any

lazy import Stemmer

from textvec_cli.errors import TextvecError, named, some, spelled, warn, with_value
from textvec_cli.options.declare import WordList, names_of, require_choice
from textvec_cli.options.vectorizing import ColumnRules, TermOptions, WordRules, WordSettings
from textvec_cli.pipeline.recipe.word_lists import comma_separated, entries_of, replacement_pairs
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.languages import language_among
from textvec_cli.text.lemmas import language_code
from textvec_cli.text.lists import (
    NEGATIONS,
    Listed,
    is_contraction,
    listed_words,
    loses_characters,
    split_wildcard,
)
from textvec_cli.text.tokenizers import PATTERN, TOKENIZERS
lazy from textvec_cli.pipeline.recipe.entry_forms import dictionary_of, phrases_of


def build_analyzer(options: TermOptions) -> Analyzer:
    if options.is_typed("tokenizer") and options.tokenizer in ("char", "char_wb"):
        options = options.ignoring(["token_pattern"], f"with the {options.tokenizer} tokenizer", warns=True)
    if options.tokenizer != "sklearn":
        options = options.one_of("token_pattern", "tokenizer")
    name = PATTERN if options.token_pattern is not None else options.tokenizer
    require_choice(named("tokenizer"), name, TOKENIZERS)
    tokenizer = TOKENIZERS[name]
    reason = f"with the {name} tokenizer"
    options = options.without({"dictionary"}.intersection(tokenizer.ignored_options), reason)
    options = options.ignoring(tokenizer.ignored_options, reason, warns=True)
    if not options.lowercase:
        options = options.ignoring(["locale"], f"with {spelled(lowercase=False)}")
    options = _without_clashes(options)

    settings: dict[str, Any] = {setting: getattr(options, setting) for setting in names_of(WordSettings)}
    settings.update(tokenizer=name, fold=options.fold and "fold" not in tokenizer.ignored_options)
    if options.stem is not None:
        settings["stem"] = language_among(options.stem, Stemmer.algorithms()) or options.stem
    if options.lemmatize is not None:
        settings["lemmatize"] = language_code(options.lemmatize)
    analyzer = Analyzer(
        **settings,
        min_length=options.min_length or (1 if options.only or options.dictionary else tokenizer.min_length),
        max_length=options.max_length or tokenizer.max_length,
    )
    if options.replace:
        analyzer = replace(analyzer, replace=_replacements(analyzer, options.replace))
    if options.phrases is not None:
        analyzer = replace(analyzer, phrases=phrases_of(analyzer, options.phrases))
    if options.dictionary is not None:
        dictionary, unmatchable = dictionary_of(analyzer, options.dictionary)
        warn_of_unmatchable(named("dictionary"), unmatchable)
        analyzer = replace(analyzer, dictionary=dictionary)
    stop_words, drop = stop_list(analyzer, options), dropped_words(analyzer, options)
    analyzer = replace(
        analyzer,
        stop_words=stop_words.words,
        stop_words_prefixes=stop_words.prefixes,
        drop=drop.words,
        drop_prefixes=drop.prefixes,
    )
    if tokenizer.joiner == " ":
        analyzer = _keeping(analyzer, typed_words(named("always_keep"), analyzer, options.always_keep))
    warn_of_lost_negations(analyzer, (*analyzer.stop_words, *analyzer.drop))
    single_entries = [each for _, entries in analyzer.dictionary for each in entries if not {" ", "*"} & set(each)]
    if lost := sorted(compress(single_entries, analyzer.judge(single_entries, single_entries, are_typed=True)[1])):
        warn(
            f"Word rules drop these entries of {named('dictionary')}: {some(dict.fromkeys(lost))}. "
            f"{named('always_keep')} would let them count."
        )
    return analyzer


def _without_clashes(options: TermOptions) -> TermOptions:
    options = options.one_of("stem", "lemmatize")
    if options.dictionary is not None:
        with_it = f"with {named('dictionary')}"
        reason = f"{with_it}, which makes a column of every category"
        options = options.without([*names_of(ColumnRules), "order"], reason).ignoring(["rank_by"], reason)
        options = options.without(["stem", "phrases"], f"{with_it}; write wildcards and phrases as its entries")
        if tuple(options.ngram_range) != (1, 1):
            options = options.without(["ngram_range"], f"{with_it}; write phrases as its entries")
    if options.ngram_range[1] == 1:
        options = options.ignoring(["ngram_breaks"], f"without n-grams, as from {spelled(ngram_range=(1, 2))}")
    return options


def stop_list(analyzer: Analyzer, rules: WordRules) -> Listed:
    entries = entries_of(named("stop_words"), rules.stop_words)
    return matchable(named("stop_words"), listed_words, analyzer, entries)


def dropped_words(analyzer: Analyzer, rules: WordRules) -> Listed:
    return matchable(named("drop"), listed_words, analyzer, typed_words(named("drop"), analyzer, rules.drop))


def typed_words(flag: str, analyzer: Analyzer, values: Iterable[WordList]) -> list[str]:
    """Splits words that were typed as an option's value, and refuses any that the tokenizer could never give.

    A list from a file gets only a warning, since it may have been made for another tokenizer.
    """
    entries = comma_separated(values)
    for entry in entries:
        if loses_characters(analyzer, text := split_wildcard(entry)[0]):
            if os.path.isfile(entry):
                instead = f" To drop the words of that file, use {spelled(stop_words=entry)}." * (flag == named("drop"))
                raise TextvecError(f"{flag} takes the words themselves, and {entry} is a file.{instead}")
            raise TextvecError(
                f"{with_value(flag, entry)} can never match: the {analyzer.tokenizer} tokenizer makes "
                f"{some(analyzer.words(text)) or 'no word'} of it. Give that, or use {spelled(tokenizer='whitespace')}."
            )
    return entries


def _keeping(analyzer: Analyzer, entries: list[str]) -> Analyzer:
    """The analyzer, with the words of `--always-keep` exempt from its rules."""
    words: set[str] = set()
    prefixes: set[str] = set()
    phrases = {}
    for entry in entries:
        text, is_wildcard = split_wildcard(entry)
        parts = analyzer.joined_words(text)
        if len(parts) > 1 and not is_contraction(text):
            phrases[entry] = parts[:-1] if is_wildcard else parts
        else:
            (prefixes if is_wildcard else words).update(parts)
    analyzer = replace(analyzer, always_keep=tuple(sorted(words)), always_keep_prefixes=tuple(sorted(prefixes)))
    for entry, parts in phrases.items():
        if dropped := analyzer.rejected(parts):
            word, rule = next(iter(dropped.items()))
            raise TextvecError(
                f"{spelled(always_keep=entry)} holds {word}, which {named(rule.replace('-', '_'))} drops before "
                f"n-grams are made. To keep that everywhere, use {spelled(always_keep=','.join(dropped))}. "
                f"To keep it in this phrase alone, list the phrase in {named('phrases')}."
            )
    return analyzer


def matchable(
    flag: str, meaning: Callable[[Analyzer, list[str]], Listed], analyzer: Analyzer, entries: list[str]
) -> Listed:
    listed = meaning(analyzer, entries)
    warn_of_unmatchable(flag, listed.unmatchable)
    return listed


def warn_of_unmatchable(flag: str, entries: list[str]) -> None:
    if entries:
        settings = f"the tokenizer, {named('min_length')} and {named('ngram_range')}"
        warn(f"{flag}: these can never match, given {settings}: {some(entries)}.")


def _replacements(analyzer: Analyzer, given: str | Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    new_word: dict[str, str] = {}
    for place, old, new in replacement_pairs(given):
        old_words, new_words = ([] if loses_characters(analyzer, each) else analyzer.words(each) for each in (old, new))
        if len(old_words) != 1 or len(new_words) != 1:
            raise TextvecError(
                f"{place}: {old if len(old_words) != 1 else new} is not one word to the {analyzer.tokenizer} "
                f"tokenizer. Remove the pair, or keep contractions whole with {spelled(keep_apostrophes=True)}."
            )
        if new_word.setdefault(old_words[0], new_words[0]) != new_words[0]:
            raise TextvecError(f"{place}: {old} is already replaced by {new_word[old_words[0]]}. Keep one pair.")
    return tuple(sorted(new_word.items()))


def warn_of_lost_negations(analyzer: Analyzer, dropped: Iterable[str]) -> None:
    if analyzer.joins_words and (lost := sorted(NEGATIONS.intersection(dropped).difference(analyzer.always_keep))):
        keeping = spelled(always_keep=",".join(lost))
        warn(f"The stop list removes negations, as in 'not good'. To keep them: {keeping}")
