"""Finding the uses of a word or a phrase in texts."""

import fnmatch
import re
from collections.abc import Sequence

import numpy as np

from textvec_cli.counting.lexicon import FIRST_WORD_CODE, BareLexicon, Tokens
from textvec_cli.counting.word_places import WordPlaces
from textvec_cli.model.arrays import Array, among
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.entries import is_a_mark

#: The words, wildcards and marks of a phrase, each as an entry holds it, though a star may stand anywhere.
#: A single word is a phrase of one.
Query = tuple[str, ...]


class SearchingLexicon(BareLexicon):
    """Remembers which of its words fit each word of some queries."""

    def __init__(self, analyzer: Analyzer, queries: Sequence[Query]) -> None:
        super().__init__(analyzer)
        self._base_forms = analyzer.base_forms
        self._fits = {item: np.zeros(FIRST_WORD_CODE, bool) for query in queries for item in query}  # by word code
        self._in_phrases = {item for query in queries if len(query) > 1 for item in query}
        self._code_of_mark = self.codes_of_marks(item[1] for item in self._fits if is_a_mark(item))

    def find(self, query: Query, tokens: Tokens, places: WordPlaces) -> tuple[Array, Array]:
        """Returns the numbers of the first and of the last word of each use."""
        self._learn_new_words()
        if len(query) == 1:
            words = self._fits[query[0]].take(tokens.codes).nonzero()[0]
            return words, words
        marked = places.among_marks(tokens.codes, self._code_of_mark)
        starts = self._fits[query[0]].take(marked.codes).nonzero()[0]
        for step, item in enumerate(query[1:], 1):
            starts = starts[~marked.is_cut[starts + step]]
            starts = starts[self._fits[item].take(marked.codes[starts + step])]
        return marked.words_before(starts), marked.words_before(starts + len(query)) - 1

    def _learn_new_words(self) -> None:
        words, written = self.take_new_spellings()
        base_forms = self._base_forms(words, written)
        for item, fits in self._fits.items():
            parts = [part.replace(r"\*", "*") for part in re.split(r"(?<!\\)\*", item)]
            more = _fit(base_forms, parts)
            # A stem may be shorter than a wildcard's prefix, and a name in a phrase may have no lemma.
            if base_forms is not words and (len(parts) > 1 or item in self._in_phrases):
                more |= _fit(words, parts)
            self._fits[item] = np.append(fits, more)


def _fit(words: list[str], parts: list[str]) -> Array:
    """Which words consist of these parts, with any characters or none between each two."""
    if len(parts) == 1:
        return among(words, parts)
    pattern = fnmatch.translate("*".join(re.sub(r"[*?[]", r"[\g<0>]", part) for part in parts))  # it never backtracks
    return among(words, {word for word in filter(re.compile(pattern).match, words) if not is_a_mark(word)})
