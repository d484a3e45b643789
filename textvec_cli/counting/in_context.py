"""Lexicons for the settings under which a word's neighbours matter: `--phrases` and `--dictionary`.

An inner lexicon finds the words before any rule. `finish` then matches entries among them and applies the rules.
"""

from collections import defaultdict
from functools import cached_property
from itertools import chain

import numpy as np

from textvec_cli.counting.entry_finder import EntryFinder, Found
from textvec_cli.counting.lexicon import FIRST_WORD_CODE, IN_A_PHRASE, Lexicon, Tokens
from textvec_cli.counting.piece_codes import PieceCodes
from textvec_cli.counting.word_places import WordPlaces
from textvec_cli.model.arrays import Array, offsets_of, ranges, sizes_of
from textvec_cli.model.strings import Spans, unpack
from textvec_cli.text.analyzer import Analyzer

#: The word that stands for every word that no entry matches. No category has this name, since names are stripped.
_UNMATCHED = " "


class _ContextLexicon(Lexicon):
    def __init__(self, analyzer: Analyzer) -> None:
        super().__init__(analyzer)
        self._inner = Lexicon(analyzer.before_rules(ngram_breaks=analyzer.has_phrases))
        self._finder = EntryFinder(analyzer.entries)
        self._finder.learn([[]] * FIRST_WORD_CODE)
        self._code_of_inner = np.arange(FIRST_WORD_CODE, dtype=np.int32)

    @property
    def is_full(self) -> bool:
        return self._inner.is_full

    def words(self, texts: list[bytes]) -> Tokens:
        return self._inner.words(texts)

    def words_with_places(self, texts: list[bytes], keeps_case: bool = True) -> tuple[Tokens, WordPlaces]:
        return self._inner.words_with_places(texts, keeps_case)

    def _phrases_in(self, words: Tokens) -> Found:
        new = unpack(self._inner.take_new_words())
        symbols = self.analyzer.symbols_of(new)
        self._finder.learn(symbols)
        self._code_of_inner = np.append(self._code_of_inner, self._codes_of_new(new, symbols))
        if words.breaks is None:
            return Found(*np.zeros((3, 0), np.int64))
        breaks = words.breaks.copy()
        breaks[offsets_of(words.lengths)] = True
        return self._finder.find(words.codes, breaks)

    def _codes_of_new(self, words: list[str], symbols: list[list[int]]) -> Array:
        return self.codes_of_normalized(words)

    @cached_property
    def _code_of_node(self) -> Array:
        entries = self.analyzer.entries
        codes = np.zeros(len(entries.children) + 1, np.int32)
        codes[list(entries.categories)] = self._codes_of_matches(list(entries.categories.values()))
        return codes

    def _codes_of_matches(self, categories_of_each: list[set[int]]) -> Array:
        raise NotImplementedError

    def _codes_with_phrases(self, words: Tokens, found: Found) -> Array:
        codes: Array = self._code_of_inner.take(words.codes)
        codes[ranges(found.starts, found.ends - found.starts)] = IN_A_PHRASE
        codes[found.starts] = self._code_of_node.take(found.nodes)
        return codes


class PhraseLexicon(_ContextLexicon):
    """A phrase's code takes the place of its first word. The others stay as `IN_A_PHRASE`, so lengths do not change."""

    def _codes_of_matches(self, categories_of_each: list[set[int]]) -> Array:
        return self.codes_of_normalized([self.analyzer.joined_phrases[min(some)] for some in categories_of_each])

    def finish(self, words: Tokens) -> Tokens:
        found = self._phrases_in(words)
        codes = self._codes_with_phrases(words, found)
        return super().finish(Tokens(codes, words.lengths, words.breaks if self.analyzer.ngram_breaks else None))


class DictionaryLexicon(_ContextLexicon):
    """Its words are the categories. A match in several of them gives more codes than the text has words."""

    def __init__(self, analyzer: Analyzer) -> None:
        super().__init__(analyzer)
        self._runs = PieceCodes()  # one code stands for all the categories of a match

    @cached_property
    def _category_codes(self) -> Array:
        """With that of the unmatched words last."""
        names = Spans.of([*self.analyzer.categories, _UNMATCHED])
        return self._word_codes(self._intern(names), names)

    def _codes_of_matches(self, categories_of_each: list[set[int]]) -> Array:
        categories = np.fromiter(chain.from_iterable(categories_of_each), np.int64)
        sizes = np.fromiter(map(len, categories_of_each), np.int64)
        return self._runs.collapse(self._category_codes.take(categories), sizes)

    def _codes_of_new(self, words: list[str], symbols: list[list[int]]) -> Array:
        codes, entries = self.rule_codes(words), self.analyzer.entries
        is_kept = codes == FIRST_WORD_CODE
        codes[is_kept] = self._category_codes[-1]
        found = {at: entries.categories_of_word(some) for at, some in enumerate(symbols) if some and is_kept[at]}
        found = {at: categories for at, categories in found.items() if categories}
        codes[list(found)] = self._codes_of_matches(list(found.values()))
        return codes

    def finish(self, words: Tokens) -> Tokens:
        found = self._phrases_in(words)
        codes = self._codes_with_phrases(words, found)
        # Through wildcards, several entries may match the same words. A category that they share counts once.
        is_shared = np.bincount(found.starts).take(found.starts) > 1
        shared: defaultdict[int, set[int]] = defaultdict(set)
        for start, node in zip(found.starts[is_shared].tolist(), found.nodes[is_shared].tolist(), strict=True):
            shared[start] |= self.analyzer.entries.categories[node]
        codes[list(shared)] = self._codes_of_matches(list(shared.values()))
        codes, offsets = self._runs.expand(codes, offsets_of(words.lengths))
        return Tokens(codes, sizes_of(offsets), None, sizes_of(offsets) - words.lengths)
