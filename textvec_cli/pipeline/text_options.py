"""From settings to an analyzer and its column rules."""

import shlex
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from textvec_cli.errors import TextvecError, some, warn
from textvec_cli.model.choices import RANKINGS
from textvec_cli.model.rules import ALWAYS_KEEP, BOUNDS, COLUMN_RULES, ELBOW, Rule, protecting
from textvec_cli.pipeline.settings import TEXT, Settings
from textvec_cli.pipeline.word_lists import WordList, comma_separated, entries_of, replacement_pairs, title_of
from textvec_cli.text.analyzer import Analyzer, require_choice
from textvec_cli.text.lists import (
    NEGATIONS,
    Listed,
    is_contraction,
    listed_terms,
    listed_words,
    loses_characters,
    split_wildcard,
)
from textvec_cli.text.patterns import compile_pattern
from textvec_cli.text.tokenizers import PATTERN, TOKENIZERS


def build_analyzer(settings: Settings) -> Analyzer:
    if settings["tokenizer"] != "sklearn":
        settings = settings.one_of("token_pattern", "tokenizer")
    name = PATTERN if settings["token_pattern"] is not None else settings.get("tokenizer", "word")
    require_choice("--tokenizer", name, TOKENIZERS)
    tokenizer = TOKENIZERS[name]
    settings = settings.without(tokenizer.ignored_options, f"with the {name} tokenizer")
    if settings["lowercase"] is False:
        settings = settings.without(["locale"], "with --no-lowercase")

    options: dict[str, Any] = settings.given(TEXT) | {
        "tokenizer": name,
        "replace": (),
        "fold": settings.get("fold", "fold" not in tokenizer.ignored_options),
        "min_length": settings.get("min_length", 1 if settings["only"] else tokenizer.min_length),
        "max_length": settings.get("max_length", tokenizer.max_length),
    }
    analyzer = Analyzer(**options)
    if settings["replace"]:
        analyzer = replace(analyzer, replace=_replacements(analyzer, settings))
    stop_words, drop = _stop_words(analyzer, settings), _dropped_words(analyzer, settings)
    analyzer = replace(
        analyzer,
        stop_words=stop_words.words,
        stop_words_prefixes=stop_words.prefixes,
        drop=drop.words,
        drop_prefixes=drop.prefixes,
    )
    if tokenizer.joiner == " ":
        analyzer = _keeping(analyzer, _typed_words("--always-keep", analyzer, settings.get("always_keep", ())))
    _warn_of_lost_negations(analyzer, (*analyzer.stop_words, *analyzer.drop))
    return analyzer


def column_rules(settings: Settings, analyzer: Analyzer) -> list[Rule]:
    if settings["drop_top"] is None and settings["max_features"] is None:
        settings = settings.without(["rank_by"], "without --drop-top or --max-features")
    rank_by = settings.get("rank_by", "df" if settings["binary"] else "tf")  # in binary rows, a total is a df
    require_choice("--rank-by", rank_by, RANKINGS)
    rules = []
    if kept := _typed_words("--always-keep", analyzer, settings.get("always_keep", ())):
        protected = listed_terms(analyzer, kept)
        # A word that cannot be a term by itself is still kept in n-grams.
        others = [entry for entry in protected.unmatchable if len(analyzer.kept(analyzer.words(entry))) != 1]
        warn_of_unmatchable("--always-keep", others)
        rules.append(_list_rule(ALWAYS_KEEP, ",".join(kept), protected))
    for name in COLUMN_RULES:
        value = settings[name.replace("-", "_")]
        if value is None:
            continue
        if name == "only":
            terms = _matchable("--only", listed_terms, analyzer, entries_of("--only", value))
            rules.append(_list_rule(name, title_of(value), terms))
        elif name == "drop-pattern":
            rules += [Rule(name, compile_pattern(pattern, "--drop-pattern").pattern) for pattern in value]
        elif name in BOUNDS:
            BOUNDS[name].cutoff(str(value), 1)  # a bad value fails now, not after the counting
            rules.append(Rule(name, str(value)))
        elif name == "max-features" and value == ELBOW:
            rules.append(Rule(name, ELBOW, rank_by=rank_by))
        elif str(value).isdecimal() and 0 < int(value) < 2**63:
            rules.append(Rule(name, str(value), int(value), rank_by))
        else:
            elbow = ", or elbow" if name == "max-features" else ""
            raise TextvecError(f"--{name} {value} is not a number of terms. Give 1 or more{elbow}.")
    return rules


def late_rules(settings: Settings, analyzer: Analyzer) -> list[Rule]:
    """The rules of `filter`, where a word rule drops every term that holds such a word."""
    on_columns = column_rules(settings, analyzer)
    rules = [
        Rule(name.replace("_", "-"), str(limit), limit)
        for name, limit in settings.given(["min_length", "max_length"]).items()
    ]
    if settings["stop_words"]:
        rules.append(_list_rule("stop-words", title_of(settings["stop_words"]), _stop_words(analyzer, settings)))
    if settings["drop"]:
        rules.append(
            _list_rule("drop", ",".join(comma_separated(settings["drop"])), _dropped_words(analyzer, settings))
        )
    if rules and not analyzer.terms_are_words:
        kind = "stems" if analyzer.stem else "characters"
        raise TextvecError(
            f"{rules[0]} goes by words, and these terms are {kind}. Give it to `vocab` with the corpus, "
            "or use --drop-pattern."
        )
    _warn_of_lost_negations(protecting(analyzer, on_columns), [word for rule in rules for word in rule.words])
    return rules + on_columns


def _list_rule(name: str, value: str, listed: Listed) -> Rule:
    return Rule(name, value, words=listed.words, prefixes=listed.prefixes)


def _stop_words(analyzer: Analyzer, settings: Settings) -> Listed:
    entries = entries_of("--stop-words", settings.get("stop_words", ()))
    return _matchable("--stop-words", listed_words, analyzer, entries)


def _dropped_words(analyzer: Analyzer, settings: Settings) -> Listed:
    return _matchable("--drop", listed_words, analyzer, _typed_words("--drop", analyzer, settings.get("drop", ())))


def _typed_words(flag: str, analyzer: Analyzer, values: Iterable[WordList]) -> list[str]:
    """A list may be made for any tokenizer, but a word that was typed is meant for this one."""
    entries = comma_separated(values)
    for entry in entries:
        if loses_characters(analyzer, text := split_wildcard(entry)[0]):
            raise TextvecError(
                f"{flag} {entry} can never match: the {analyzer.tokenizer} tokenizer makes "
                f"{some(analyzer.words(text)) or 'no word'} of it. Give that, or use --tokenizer whitespace."
            )
    return entries


def _keeping(analyzer: Analyzer, entries: list[str]) -> Analyzer:
    """The analyzer, with the words of `--always-keep` exempt from its rules."""
    words: set[str] = set()
    prefixes: set[str] = set()
    phrases = {}
    for entry in entries:
        text, is_wildcard = split_wildcard(entry)
        parts = analyzer.words(text)
        if len(parts) > 1 and not is_contraction(text):
            phrases[entry] = parts[:-1] if is_wildcard else parts
        else:
            (prefixes if is_wildcard else words).update(parts)
    analyzer = replace(analyzer, always_keep=tuple(sorted(words)), always_keep_prefixes=tuple(sorted(prefixes)))
    for entry, parts in phrases.items():
        if dropped := analyzer.rejected(parts):
            word, rule = next(iter(dropped.items()))
            raise TextvecError(
                f"--always-keep '{entry}' holds {word}, which --{rule} drops before n-grams are made. "
                f"To keep that everywhere, use --always-keep {shlex.quote(','.join(dropped))}."
            )
    return analyzer


def _matchable(
    flag: str, meaning: Callable[[Analyzer, list[str]], Listed], analyzer: Analyzer, entries: list[str]
) -> Listed:
    listed = meaning(analyzer, entries)
    warn_of_unmatchable(flag, listed.unmatchable)
    return listed


def warn_of_unmatchable(flag: str, entries: list[str]) -> None:
    if entries:
        warn(f"{flag}: these can never match, given the tokenizer, --min-length and --ngram-range: {some(entries)}.")


def _replacements(analyzer: Analyzer, settings: Settings) -> tuple[tuple[str, str], ...]:
    new_word: dict[str, str] = {}
    for place, old, new in replacement_pairs(settings["replace"]):
        old_words, new_words = ([] if loses_characters(analyzer, each) else analyzer.words(each) for each in (old, new))
        if len(old_words) != 1 or len(new_words) != 1:
            raise TextvecError(
                f"{place}: {old if len(old_words) != 1 else new} is not one word to the {analyzer.tokenizer} "
                "tokenizer. Remove the pair, or keep contractions whole with --keep-apostrophes."
            )
        if new_word.setdefault(old_words[0], new_words[0]) != new_words[0]:
            raise TextvecError(f"{place}: {old} is already replaced by {new_word[old_words[0]]}. Keep one pair.")
    return tuple(sorted(new_word.items()))


def _warn_of_lost_negations(analyzer: Analyzer, dropped: Iterable[str]) -> None:
    if analyzer.joins_words and (lost := sorted(NEGATIONS.intersection(dropped).difference(analyzer.always_keep))):
        warn(f"The stop list removes negations, as in 'not good'. To keep them: --always-keep {','.join(lost)}")
