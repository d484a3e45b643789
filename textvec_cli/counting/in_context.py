"""Lexicons for the settings under which a word's neighbours matter: `--phrases` and `--dictionary`.

An inner lexicon finds the words before any rule. `finish` then matches entries among them and applies the rules.
"""

from collections import defaultdict
from functools import cached_property
from itertools import chain

import numpy as np

from textvec_cli.counting.entry_finder import EntryFinder, Found
from textvec_cli.counting.lexicon import FIRST_WORD_CODE, IN_A_PHRASE, BareLexicon, Lexicon, Tokens, rule_codes
from textvec_cli.counting.piece_codes import PieceCodes
from textvec_cli.counting.word_places import MarkedWords, WordPlaces
from textvec_cli.model.arrays import Array, offsets_of, ranges, sizes_of
from textvec_cli.model.strings import Spans
from textvec_cli.text.analyzer import Analyzer

#: The word that stands for every word that no entry matches. No category has this name, since names are stripped.
_UNMATCHED = " "


class _ContextLexicon(Lexicon):
    def __init__(self, analyzer: Analyzer) -> None:
        super().__init__(analyzer)
        self._inner = BareLexicon(analyzer)
        self._code_of_mark = self._inner.codes_of_marks(analyzer.entries.marks)
        self._finder = EntryFinder(analyzer.entries)
        self._finder.learn([[]] * FIRST_WORD_CODE)
        self._code_of_inner = np.arange(FIRST_WORD_CODE, dtype=np.int32)

    @property
    def is_full(self) -> bool:
        return self._inner.is_full

    def words_with_places(self, texts: list[bytes]) -> tuple[Tokens, WordPlaces]:
        return self._inner.words_with_places(texts)

    def _learn_new_words(self) -> None:
        words, written = self._inner.take_new_spellings()
        symbols = self.analyzer.symbols_of(words, written)
        self._finder.learn(symbols)
        self._code_of_inner = np.append(self._code_of_inner, self._codes_of_new(words, written, symbols))

    def _phrases_in(self, marked: MarkedWords, halves: Array) -> Found:
        """The matches of entries that have several words, or a mark. Their bounds count words, and no marks."""
        is_half = np.zeros(len(marked.codes), bool)
        is_half[marked.places_of_words(halves)] = True
        starts, ends, nodes = self._finder.find(marked.codes, marked.is_cut, is_half)
        return Found(marked.words_before(starts), marked.words_before(ends), nodes)

    def _codes_of_new(self, words: list[str], written: list[str], symbols: list[list[int]]) -> Array:
        return self._codes_after_rules(words, written)

    @cached_property
    def _code_of_node(self) -> Array:
        entries = self.analyzer.entries
        codes = np.zeros(len(entries.children) + 1, np.int32)
        codes[list(entries.categories)] = self._codes_of_matches(list(entries.categories.values()))
        return codes

    def _codes_of_matches(self, categories_of_each: list[set[int]]) -> Array:
        raise NotImplementedError

    def _put_phrases_in(self, codes: Array, found: Found) -> None:
        codes[ranges(found.starts, found.ends - found.starts)] = IN_A_PHRASE
        codes[found.starts] = self._code_of_node.take(found.nodes)


class PhraseLexicon(_ContextLexicon):
    """A phrase's code takes the place of its first word. The others stay as `IN_A_PHRASE`, so lengths do not change."""

    def _codes_of_matches(self, categories_of_each: list[set[int]]) -> Array:
        phrases = [self.analyzer.joined_phrases[min(some)] for some in categories_of_each]
        return self._codes_after_rules(phrases, phrases)

    def finish(self, words: Tokens, places: WordPlaces) -> Tokens:
        self._learn_new_words()
        marked = places.among_marks(words.codes, self._code_of_mark)
        found = self._phrases_in(marked, places.first_halves())
        tokens = Tokens(self._code_of_inner.take(words.codes), words.lengths)
        self._put_phrases_in(tokens.codes, found)
        if not self.analyzer.ngram_breaks:
            return tokens
        marked.breaks[:-1] &= tokens.codes != IN_A_PHRASE
        return self._with_breaks(tokens, marked.breaks)


class DictionaryLexicon(_ContextLexicon):
    """Its words are the categories. A match in several of them gives more codes than the text has words."""

    def __init__(self, analyzer: Analyzer) -> None:
        super().__init__(analyzer)
        self._runs = PieceCodes()  # one code stands for all the categories of a match

    @cached_property
    def _category_codes(self) -> Array:
        """With that of the unmatched words last."""
        return self._codes_as_they_are(Spans.of([*self.analyzer.categories, _UNMATCHED]))

    def _codes_of_matches(self, categories_of_each: list[set[int]]) -> Array:
        categories = np.fromiter(chain.from_iterable(categories_of_each), np.int64)
        sizes = np.fromiter(map(len, categories_of_each), np.int64)
        return self._runs.collapse(self._category_codes.take(categories), sizes)

    def _codes_of_new(self, words: list[str], written: list[str], symbols: list[list[int]]) -> Array:
        codes, entries = rule_codes(self.analyzer.judge(words, written)[1]), self.analyzer.entries
        is_kept = codes == FIRST_WORD_CODE
        codes[is_kept] = self._category_codes[-1]
        found = {at: entries.categories_of_word(some) for at, some in enumerate(symbols) if some and is_kept[at]}
        found = {at: categories for at, categories in found.items() if categories}
        codes[list(found)] = self._codes_of_matches(list(found.values()))
        return codes

    def finish(self, words: Tokens, places: WordPlaces) -> Tokens:
        self._learn_new_words()
        codes, halves = self._code_of_inner.take(words.codes), places.first_halves()
        is_dropped = (codes[halves] >= 0) & (codes[halves] < FIRST_WORD_CODE)
        codes[halves[~is_dropped]] = self._category_codes[-1]
        if self.analyzer.has_phrases:
            self._match_phrases(codes, self._phrases_in(places.among_marks(words.codes, self._code_of_mark), halves))
        codes, offsets = self._runs.expand(codes, offsets_of(words.lengths))
        return Tokens(codes, sizes_of(offsets), None, sizes_of(offsets) - words.lengths)

    def _match_phrases(self, codes: Array, found: Found) -> None:
        self._put_phrases_in(codes, found)
        # Through wildcards, several entries may match the same words. A category that they share counts once.
        is_shared = np.bincount(found.starts).take(found.starts) > 1
        shared: defaultdict[int, set[int]] = defaultdict(set)
        for start, node in zip(found.starts[is_shared].tolist(), found.nodes[is_shared].tolist(), strict=True):
            shared[start] |= self.analyzer.entries.categories[node]
        codes[list(shared)] = self._codes_of_matches(list(shared.values()))
