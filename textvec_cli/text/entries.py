"""Matching the entries of a list among words. An entry is a word, a wildcard or a phrase."""

from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from itertools import compress, count

from textvec_cli.text.breaks import SINGLE_MARKS

ROOT = 0
_MARK_ESCAPE = "\\"


def as_mark(mark: str) -> str:
    """How an entry holds a mark that was typed in it. The escape tells it from a word, which may be a mark too."""
    return _MARK_ESCAPE + mark


def is_a_mark(item: str) -> bool:
    return len(item) == 2 and item[0] == _MARK_ESCAPE and item[1] in SINGLE_MARKS + ",-"


def text_of(word: str) -> tuple[str, bool]:
    """A word of an entry without its escapes and its wildcard's star, and whether it is a wildcard."""
    is_wildcard = word.endswith("*") and not word.endswith(r"\*")
    return (word[:-1] if is_wildcard else word).replace(r"\*", "*"), is_wildcard


class Entries:
    """A tree of the entries' words. Each distinct word or wildcard in them is a numbered symbol.

    An entry is its words with spaces between them. `econom*` is a wildcard, and `\\*` a star. A mark counts as
    a word, so `St. Lucia` is `st \\. lucia`.
    """

    def __init__(self, entries_by_category: Iterable[Iterable[str]]) -> None:
        self.children: dict[tuple[int, int], int] = {}  # by node and symbol
        self.categories: dict[int, set[int]] = {}  # of the entries that end at a node
        self._symbol_of_word: dict[str, int] = {}
        self._symbol_of_prefix: dict[str, int] = {}
        for category, entries in enumerate(entries_by_category):
            for entry in entries:
                node = ROOT
                for word in entry.split(" "):
                    node = self.children.setdefault((node, self._symbol(word)), len(self.children) + 1)
                self.categories.setdefault(node, set()).add(category)
        self.marks = sorted(item[1] for item in self._symbol_of_word if is_a_mark(item))
        self._prefix_lengths = sorted(set(map(len, self._symbol_of_prefix)))

    def _symbol(self, word: str) -> int:
        text, is_wildcard = text_of(word)
        symbols = self._symbol_of_prefix if is_wildcard else self._symbol_of_word
        new = len(self._symbol_of_word) + len(self._symbol_of_prefix)
        return symbols.setdefault(text, new)

    def symbols_of(self, words: list[str], base_forms: list[str]) -> list[list[int]]:
        """The symbols that each word matches, as it stands or in its base form."""
        found: list[list[int]] = [[] for _ in words]
        for forms in [words] if base_forms is words else [words, base_forms]:
            for symbol_of, keys in self._lookups(forms):
                for at in compress(count(), map(symbol_of.__contains__, keys)):
                    if symbol_of[keys[at]] not in found[at]:
                        found[at].append(symbol_of[keys[at]])
        return found

    def _lookups(self, words: list[str]) -> Iterator[tuple[dict[str, int], list[str]]]:
        yield self._symbol_of_word, words
        for length in self._prefix_lengths:
            yield self._symbol_of_prefix, [word[:length] for word in words]

    def categories_of_word(self, symbols: list[int]) -> set[int]:
        """Those of the one-word entries that a word with these symbols matches."""
        nodes = [self.children.get((ROOT, symbol), ROOT) for symbol in symbols]
        return {category for node in nodes for category in self.categories.get(node, ())}

    def matches(self, symbols: Sequence[list[int]], halves: Container[int]) -> Iterator[tuple[int, int, set[int]]]:
        """Goes through the words, leftmost and then longest. Yields the start, end and categories of each step.

        `halves` are the places of words such as the `won` of `won't`, with which no match may end.
        """
        start = 0
        while start < len(symbols):
            end, categories, nodes = start + 1, set[int](), [ROOT]
            for at in range(start, len(symbols)):
                steps = ((node, symbol) for node in nodes for symbol in symbols[at])
                if not (nodes := [self.children[step] for step in steps if step in self.children]):
                    break
                ending = [self.categories[node] for node in nodes if node in self.categories]
                if ending and at not in halves:
                    end, categories = at + 1, set().union(*ending)
            yield start, end, categories
            start = end


class WordSet:
    """Whole terms, and prefixes: `econom` stands for `economy` and `economics`, but not for `economy class`."""

    def __init__(self, words: Iterable[str] = (), prefixes: Iterable[str] = ()) -> None:
        self.words, self.prefixes = frozenset(words), frozenset(prefixes)
        self._prefix_lengths = sorted(set(map(len, self.prefixes)))

    def __bool__(self) -> bool:
        return bool(self.words or self.prefixes)

    def __contains__(self, term: object) -> bool:
        return term in self.words or (isinstance(term, str) and bool(self.prefixes and self.among([term])))

    def among(self, terms: Collection[str]) -> set[str]:
        found, prefixes = set(self.words.intersection(terms)), self.prefixes
        for length in self._prefix_lengths:
            found.update([term for term in terms if term[:length] in prefixes and " " not in term[length:]])
        return found
