"""What `Vectorizer.load` keeps of a file: the vocabulary, and its settings as Python's keywords."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Self

import numpy as np

from textvec_cli.api.conversions import as_options
from textvec_cli.errors import TextvecError, plural
from textvec_cli.model.amounts import as_number
from textvec_cli.model.column_rules import Rule
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.options.declare import names_of
from textvec_cli.options.vectorizing import WeightOptions, WordSettings
from textvec_cli.pipeline.recipe.build_weighting import build_weighting, fewest_options
from textvec_cli.text import lists
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.tokenizers import PATTERN

_WORD_LISTS = ("stop_words", "drop", "always_keep")


class SavedVocabulary:
    """The `vocab` of a loaded vectorizer. It never changes, so copies of the vectorizer share it."""

    def __init__(self, vocabulary: Vocabulary, file_name: str) -> None:
        self.vocabulary, self.file_name = vocabulary, file_name
        #: The word options and the rules that made the terms.
        self.term_options = _with_rules(_word_options(vocabulary), vocabulary.filters)

    def weight_options(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The options of the weighting that results when the given ones adjust the saved one."""
        if (weighting := self.vocabulary.weighting) is None:
            return {}
        with suppress(TextvecError):  # the next option that is set may mend it; if not, the first use reports it
            weighting = build_weighting(as_options(WeightOptions, given), weighting)
        options = fewest_options(weighting)
        if options.get("norm") == "none":
            options["norm"] = None
        if "dtype" in options:
            options["dtype"] = np.dtype(options["dtype"])
        return options

    def __repr__(self) -> str:
        return f"<{plural(len(self.vocabulary.terms), 'term')} from {self.file_name}>"

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SavedVocabulary) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[object, ...]:
        return self.vocabulary.fingerprint, self.vocabulary.weighting


def _word_options(vocabulary: Vocabulary) -> dict[str, Any]:
    """The options that give the vocabulary's analyzer. Those that the others imply are left out."""
    analyzer, tokenizer = vocabulary.analyzer, vocabulary.analyzer.splitter
    has_only = any(rule.option == "only" for rule in vocabulary.filters)
    implied = {name: getattr(WordSettings, name) for name in names_of(WordSettings)} | {
        "fold": "fold" not in tokenizer.ignored_options,
        "order": "frequency" if vocabulary.weighting and vocabulary.weighting.sequence else "alpha",
        "min_length": 1 if has_only or analyzer.dictionary else tokenizer.min_length,
        "max_length": tokenizer.max_length,
    }
    options = {name: value for name, usual in implied.items() if (value := getattr(analyzer, name)) != usual}
    if analyzer.tokenizer == PATTERN:
        del options["tokenizer"]
    listed = {name: _entries(getattr(analyzer, name), getattr(analyzer, f"{name}_prefixes")) for name in _WORD_LISTS}
    contents = {
        **listed,
        "stop_words": _built_in_name(analyzer) or listed["stop_words"],
        "replace": dict(analyzer.replace),
        "phrases": list(analyzer.phrases),
        "dictionary": {category: list(entries) for category, entries in analyzer.dictionary},
    }
    return options | {name: content for name, content in contents.items() if content}


def _with_rules(options: dict[str, Any], rules: Iterable[Rule]) -> dict[str, Any]:
    """Adds the column rules, and the word rules that `filter` applied. Of two bounds, the later is the tighter."""
    for rule in rules:
        name, before = rule.option, options.get(rule.option, [])
        if name in _WORD_LISTS:
            before = lists.built_in(before) if isinstance(before, str) else before
            options[name] = list(dict.fromkeys([*before, *_entries(rule.words, rule.prefixes)]))
        elif name == "only":
            options[name] = _entries(rule.words, rule.prefixes)
        elif name == "drop_pattern":
            options[name] = [*before, rule.value]
        elif name == "drop_top":
            options[name] = options.get(name, 0) + int(rule.value)
        else:
            options[name] = as_number(rule.value)
        if rule.rank_by not in (None, "tf"):
            options["rank_by"] = rule.rank_by
    return options


def _entries(words: Iterable[str], prefixes: Iterable[str]) -> list[str]:
    return [*map(lists.as_entry, words), *(f"{lists.as_entry(prefix)}*" for prefix in prefixes)]


def _built_in_name(analyzer: Analyzer) -> str | None:
    """The built-in list that the stop words are, if there is one. A file holds only the words."""
    if not analyzer.stop_words or analyzer.stop_words_prefixes:
        return None
    words = set(analyzer.stop_words)
    nearest = min(lists.built_in_names(), key=lambda name: len(words.symmetric_difference(lists.built_in(name))))
    return nearest if words == set(lists.listed_words(analyzer, lists.built_in(nearest)).words) else None
