"""The words of a list, some of which may be wildcards."""

from collections.abc import Collection, Iterable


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
