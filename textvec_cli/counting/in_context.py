"""Lexicons for the settings under which a word's neighbours matter: `--phrases` and `--dictionary`.

An inner lexicon finds the words before any rule. `finish` then matches entries among them and applies the rules.
"""

import numpy as np

from textvec_cli.counting.entry_finder import EntryFinder, Found
from textvec_cli.counting.lexicon import FIRST_WORD_CODE, IN_A_PHRASE, Lexicon, Tokens
from textvec_cli.counting.word_places import WordPlaces
from textvec_cli.model.arrays import Array, joined, offsets_of, ranges, sizes_of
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

    def words_with_places(self, texts: list[bytes]) -> tuple[Tokens, WordPlaces]:
        return self._inner.words_with_places(texts)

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

    def _codes_without_phrases(self, words: Tokens, found: Found) -> Array:
        codes: Array = self._code_of_inner.take(words.codes)
        codes[ranges(found.starts, found.ends - found.starts)] = IN_A_PHRASE
        return codes


class PhraseLexicon(_ContextLexicon):
    """A phrase's code takes the place of its first word. The others stay as `IN_A_PHRASE`, so lengths do not change."""

    def __init__(self, analyzer: Analyzer) -> None:
        super().__init__(analyzer)
        self._code_of_node: Array | None = None

    def finish(self, words: Tokens) -> Tokens:
        found = self._phrases_in(words)
        if self._code_of_node is None:
            entries, joined_words = self.analyzer.entries, self.analyzer.joined_phrases
            self._code_of_node = np.zeros(len(entries.children) + 1, np.int32)
            spellings = [joined_words[min(numbers)] for numbers in entries.categories.values()]
            self._code_of_node[list(entries.categories)] = self.codes_of_normalized(spellings)
        codes = self._codes_without_phrases(words, found)
        codes[found.starts] = self._code_of_node.take(found.nodes)
        return super().finish(Tokens(codes, words.lengths, words.breaks if self.analyzer.ngram_breaks else None))


class DictionaryLexicon(_ContextLexicon):
    """Its words are the categories. A match in several of them gives more codes than the text has words."""

    def __init__(self, analyzer: Analyzer) -> None:
        super().__init__(analyzer)
        self._category_codes = np.zeros(0, np.int32)  # with that of the unmatched words last
        self._offsets, self._categories = (
            np.zeros(FIRST_WORD_CODE + 1, np.int64),
            np.zeros(0, np.int64),
        )  # by inner code
        self._is_matched = np.zeros(FIRST_WORD_CODE, bool)

    def _codes_of_new(self, words: list[str], symbols: list[list[int]]) -> Array:
        if not len(self._category_codes):
            names = Spans.of([*self.analyzer.categories, _UNMATCHED])
            self._category_codes = self._word_codes(self._intern(names), names)
        codes, entries = self.rule_codes(words), self.analyzer.entries
        is_kept = codes == FIRST_WORD_CODE
        found = [
            sorted(next(entries.matches([some]))[2]) if some and kept else []
            for some, kept in zip(symbols, is_kept.tolist(), strict=True)
        ]
        sizes = np.fromiter(map(len, found), np.int64, len(found))
        self._offsets = np.append(self._offsets, self._offsets[-1] + sizes.cumsum())
        self._categories = np.append(self._categories, np.array([each for some in found for each in some], np.int64))
        self._is_matched = np.append(self._is_matched, sizes > 0)
        codes[is_kept] = np.where(sizes[is_kept] > 0, IN_A_PHRASE, self._category_codes[-1])
        return codes

    def finish(self, words: Tokens) -> Tokens:
        found = self._phrases_in(words)
        codes, is_matched = self._codes_without_phrases(words, found), self._is_matched.take(words.codes)
        is_matched[ranges(found.starts, found.ends - found.starts)] = False
        places = is_matched.nonzero()[0]
        matched = words.codes.take(places)
        sizes = sizes_of(self._offsets).take(matched)
        categories_of = self.analyzer.entries.categories
        pairs = zip(found.starts.tolist(), found.nodes.tolist(), strict=True)
        of_phrases = np.array(list({(at, each) for at, node in pairs for each in categories_of[node]}), np.int64)
        of_phrases = of_phrases.reshape(-1, 2)
        places = joined([places.repeat(sizes), of_phrases[:, 0]])
        categories = joined([self._categories.take(ranges(self._offsets.take(matched), sizes)), of_phrases[:, 1]])
        # Only counts are made of these, so the categories can go anywhere in their document.
        offsets, order = offsets_of(words.lengths), places.argsort(kind="stable")
        added = sizes_of(places.take(order).searchsorted(offsets))
        is_added = np.zeros(len(codes) + len(places), bool)
        is_added[ranges(offsets_of(words.lengths + added)[:-1], added)] = True
        every = np.empty(len(is_added), np.int32)
        every[is_added], every[~is_added] = self._category_codes.take(categories.take(order)), codes
        return Tokens(every, words.lengths + added, None, added)
