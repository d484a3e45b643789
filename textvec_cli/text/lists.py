"""Word lists: the built-in ones, and what a list's entries mean under an analyzer."""

import os
from collections.abc import Iterable

from textvec_cli.text.analyzer import Analyzer

_FOLDER = os.path.join(os.path.dirname(__file__), "stoplists")

NEGATIONS = frozenset({"no", "nor", "not", "never", "cannot", "nicht", "kein", "pas", "non", "não", "не", "нет"})


def built_in_names() -> list[str]:
    return sorted(name.removesuffix(".txt") for name in os.listdir(_FOLDER) if name.endswith(".txt"))


def built_in(name: str) -> list[str]:
    with open(os.path.join(_FOLDER, f"{name}.txt"), encoding="utf-8") as file:
        return file.read().split()


def listed_words(analyzer: Analyzer, entries: Iterable[str]) -> tuple[set[str], list[str]]:
    """The normalized words that the entries stand for, and the entries that no single word can match.

    `The` gives `the`. Where the tokenizer splits contractions, `isn't` gives `isn` and `t`.
    """
    words: set[str] = set()
    unmatchable = []
    for entry in entries:
        parts = analyzer.words(entry)
        if (len(parts) == 1 or (parts and _is_contraction(entry))) and _is_whole(analyzer, entry):
            words.update(parts)
        else:
            unmatchable.append(entry)
    return words, unmatchable


def listed_terms(analyzer: Analyzer, entries: Iterable[str]) -> tuple[set[str], list[str]]:
    """The terms that the entries stand for, n-grams too, and the entries that can never be a term."""
    terms: set[str] = set()
    unmatchable = []
    for entry in entries:
        if _is_contraction(entry):
            found = analyzer.terms(entry)
        else:
            found = [term] if can_produce(analyzer, entry, term := term_of(analyzer, entry)) else []
        terms.update(found)
        if not found:
            unmatchable.append(entry)
    return terms, unmatchable


def term_of(analyzer: Analyzer, entry: str) -> str:
    """How an entry is spelled as a term."""
    if analyzer.splitter.joiner != " ":
        return analyzer.clean(entry)
    return " ".join(analyzer.stems(analyzer.words(entry))) or entry


def can_produce(analyzer: Analyzer, text: str, term: str) -> bool:
    return term in analyzer.terms(text)


def _is_whole(analyzer: Analyzer, entry: str) -> bool:
    """Whether the entry loses only punctuation to the tokenizer. `[a-z]{4}` must not make `their` stop `thei`."""
    text = analyzer.clean(entry).strip()
    words = "".join(analyzer.splitter.split(text))
    letters = sum(map(str.isalpha, text.replace("ʼ", "")))  # to Unicode this apostrophe is a letter
    return text.count(" ") == words.count(" ") and sum(map(str.isalpha, words)) >= letters


def _is_contraction(entry: str) -> bool:
    return ("'" in entry or "’" in entry) and " " not in entry
