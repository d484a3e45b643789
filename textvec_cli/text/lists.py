"""Word lists: the built-in ones, and what a list's entries mean under an analyzer."""

import os
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache
from itertools import accumulate, chain, compress
from operator import ne, not_
from typing import NamedTuple

from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.languages import language_among
from textvec_cli.text.unicode import is_mark

_FOLDER = os.path.join(os.path.dirname(__file__), "stoplists")

NEGATIONS = frozenset({"no", "nor", "not", "never", "cannot", "nicht", "kein", "pas", "non", "não", "не", "нет"})

_APOSTROPHES = "'’ʼ"
_MAY_BE_LOST = _APOSTROPHES + "\u0640\u055b\u055c\u055e"  # the tatweel and Armenian's marks are no part of the spelling
_ENGLISH_ENDINGS = ("s", "d", "ll", "m", "re", "ve")
_WORDS_BEFORE_NOT = ("won", "can", "haven", "don")


def built_in_names() -> list[str]:
    return sorted(name.removesuffix(".txt") for name in os.listdir(_FOLDER) if name.endswith(".txt"))


def built_in_name(given: str, folder: str = "") -> str | None:
    """The built-in list that an option's value means, if any. A file in `folder` wins over a code such as `de`."""
    names = built_in_names()
    if given not in names and os.path.isfile(os.path.join(folder, given)):
        return None
    return language_among(given, names)


def built_in(name: str) -> list[str]:
    with open(os.path.join(_FOLDER, f"{name}.txt"), encoding="utf-8") as file:
        return file.read().split()


class Listed(NamedTuple):
    """What a list's entries mean under an analyzer."""

    words: tuple[str, ...]  # normalized and sorted, as are the prefixes
    prefixes: tuple[str, ...]  # of the wildcards
    unmatchable: list[str]  # the entries that no term could match


def listed_words(analyzer: Analyzer, entries: list[str]) -> Listed:
    """The single words that the entries stand for: `The` gives `the`, and `isn't` may give `isn` and `t`."""

    def words_of(text: str) -> list[str]:
        parts = analyzer.joined_words(text)
        return parts if len(parts) == 1 else _fragments(parts) if parts and is_contraction(text) else []

    words, others = single_words(analyzer, entries)
    return _listed(analyzer, others, words_of, lambda size: size == 1, list(filter(None, words)))


def listed_terms(analyzer: Analyzer, entries: list[str]) -> Listed:
    """The terms that the entries stand for, n-grams too."""

    def terms_of(text: str) -> list[str]:
        if is_contraction(text):
            return analyzer.terms(text)
        return [term] if (term := term_of(analyzer, text)) in analyzer.terms(text) else []

    terms, others = single_terms(analyzer, entries)
    if analyzer.lemmatize:  # an entry may be a lemma already, as `wales` is of `Wales`, though not of `wales`
        terms += single_words(analyzer, entries)[0]
    return _listed(analyzer, others, terms_of, analyzer.ngram_sizes.__contains__, list(filter(None, terms)))


def single_words(analyzer: Analyzer, entries: list[str]) -> tuple[list[str], list[str]]:
    """Takes all the entries at once, since a list may have millions, and nearly all are one plain word.

    Returns the normalized word of each entry, or "" where it is not such a word; and the entries that are not.
    """
    if analyzer.splitter.joiner != " " or not (analyzer.splitter.separators and entries):
        return [""] * len(entries), entries
    splitter, together = analyzer.splitter, "".join(entries)
    pieces = list(analyzer.clean_each(entries if together.isalnum() else map(_if_alphanumeric, entries)))
    are_words = splitter.splits_by_character and together.isascii() and splitter.split(together) == [together]
    words, sizes = (pieces, []) if are_words else splitter.split_each(pieces)
    if words != pieces:
        ends = accumulate(sizes)
        words = [
            piece if size == 1 and words[end - 1] == piece else ""
            for piece, size, end in zip(pieces, sizes, ends, strict=True)
        ]
    words = analyzer.normalize(words)
    return words, list(compress(entries, map(not_, words)))


def single_terms(analyzer: Analyzer, entries: list[str]) -> tuple[list[str], list[str]]:
    """As `single_words`, for the entries that are a term of one word."""
    if not analyzer.has_single_words or analyzer.dictionary:
        return [""] * len(entries), entries
    words, _ = single_words(analyzer, entries)
    written = [word and entry for word, entry in zip(words, entries, strict=True)] if analyzer.lemmatize else words
    terms, rules = analyzer.judge(words, written, are_typed=True)
    terms = ["" if rule else term for term, rule in zip(terms, rules, strict=True)] if any(rules) else terms
    return terms, list(compress(entries, map(not_, terms)))


def _if_alphanumeric(entry: str) -> str:
    return entry if entry.isalnum() else ""


def term_of(analyzer: Analyzer, entry: str) -> str:
    """How an entry is spelled as a term."""
    if analyzer.splitter.joiner != " ":
        return analyzer.clean(entry)
    return " ".join(analyzer.typed_terms(entry)) or entry


def loses_characters(analyzer: Analyzer, text: str) -> bool:
    """Whether tokenizing drops a letter, digit, punctuation mark or symbol, as when `C++` becomes `c`.

    Apostrophes, and full stops at either end, do not count.
    """
    if text.isalpha() and analyzer.token_pattern is None:
        return False  # nearly every entry
    cleaned = analyzer.clean(text).strip().strip("." + _APOSTROPHES)
    return _significant_characters("".join(analyzer.splitter.split(cleaned))) < _significant_characters(cleaned)


def split_wildcard(entry: str) -> tuple[str, bool]:
    """The entry's text, and whether it is a wildcard: one that ends in a star right after a letter or a digit."""
    is_wildcard = len(entry) > 1 and entry[-1] == "*" and (entry[-2].isalnum() or is_mark(entry[-2]))
    return (entry[:-1] if is_wildcard else entry).replace(r"\*", "*"), is_wildcard


def as_entry(word: str) -> str:
    """Returns the word as a list entry, with its stars escaped so that it is not read as a wildcard."""
    return word.replace("*", r"\*")


def is_contraction(entry: str) -> bool:
    return ("'" in entry or "’" in entry) and " " not in entry


def _listed(
    analyzer: Analyzer,
    entries: Iterable[str],
    meanings: Callable[[str], list[str]],
    takes_size: Callable[[int], bool],
    words: list[str],
) -> Listed:
    """Adds the meanings of the entries to the `words` that are known already."""
    prefixes: set[str] = set()
    unmatchable = []
    for entry in entries:
        text, is_wildcard = split_wildcard(entry) if analyzer.splitter.joiner == " " else (entry, False)
        if loses_characters(analyzer, text):
            unmatchable.append(entry)
        elif is_wildcard and takes_size(len(parts := analyzer.joined_words(text))):
            prefixes.add(" ".join(parts))
            words.extend(meanings(text) if analyzer.has_base_forms else ())  # a stem may be shorter than the prefix
        elif not is_wildcard and (found := meanings(text)):
            words.extend(found)
        else:
            unmatchable.append(entry)
    words.sort()
    is_new = map(ne, words, chain([None], words))
    return Listed(tuple(compress(words, is_new)), tuple(sorted(prefixes)), unmatchable)


def _fragments(parts: list[str]) -> list[str]:
    """Returns the parts of a contraction that a list should match: both of `isn't`, but only the `s` of `let's`.

    A part that is an ordinary word of its own, such as `let`, is left out.
    """
    first, *others = parts
    if others[-1].lower() == "t":
        return others if first.lower() in _WORDS_BEFORE_NOT else parts
    if others[-1].lower() in _ENGLISH_ENDINGS:
        return parts if first.lower() in _english_function_words() else others
    return [first] if len(first) == 1 or first.lower() == "qu" else parts  # as in l'homme


@cache
def _english_function_words() -> frozenset[str]:
    return frozenset(built_in("snowball"))


def _significant_characters(text: str) -> int:
    kinds = (unicodedata.category(character)[0] for character in text if character not in _MAY_BE_LOST)
    return sum(kind in "LNPS" for kind in kinds)
