"""Lexicons for the settings under which a word's neighbours matter: `--phrases` and `--dictionary`.

An inner lexicon finds the words before any rule. `finish` then matches entries among them and applies the rules.
"""

from collections import defaultdict
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from textvec_cli.counting.hash_tables import ABSENT, KeyTable
from textvec_cli.counting.lexicon import FIRST_WORD_CODE, IN_A_PHRASE, BareLexicon, Lexicon, Tokens, rule_codes
from textvec_cli.counting.pieces import PieceCodes
from textvec_cli.counting.word_places import MarkedWords, WordPlaces
from textvec_cli.model.arrays import Array, joined, lengths_of, offsets_of, ranges, sizes_of
from textvec_cli.model.strings import Spans
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.entries import ROOT, Entries

#: The word that stands for every word that no entry matches. No category has this name, since names are stripped.
_UNMATCHED = " "


_NONE = -1


class Found(NamedTuple):
    """Matches, as positions among the codes and nodes of the `Entries` trie. Several may cover the same words."""

    starts: Array
    ends: Array
    nodes: Array


class EntryFinder:
    """The NumPy version of `Entries.matches`, for entries of two or more words.

    `Entries` is a trie whose edges are symbols: numbers that stand for the words, wildcards and marks of entries.
    """

    def __init__(self, entries: Entries) -> None:
        steps = np.array(list(entries.children), np.int64).reshape(-1, 2)
        children = np.arange(1, len(steps) + 1, dtype=np.int32)
        self._steps = KeyTable()
        self._child = np.empty(len(steps), np.int32)
        self._child[self._steps.intern([_keys(*steps.T)])] = children
        self._is_end, self._has_children = np.zeros((2, len(steps) + 1), bool)
        self._is_end[list(entries.categories)] = self._has_children[steps[:, 0]] = True
        # The next two arrays are indexed by symbol. Their last element serves _NONE, a word with no symbol.
        self._first_node = np.full(steps[:, 1].max(initial=0) + 2, _NONE, np.int32)
        starts_a_phrase = (steps[:, 0] == ROOT) & self._has_children[children]
        self._first_node[steps[starts_a_phrase, 1]] = children[starts_a_phrase]
        self._may_follow = np.zeros(len(self._first_node), bool)
        self._may_follow[steps[steps[:, 0] != ROOT, 1]] = True
        # Indexed by [layer, word code]. A word with several symbols, through wildcards, has each in its own layer.
        self._firsts, self._followers = np.zeros((2, 0, 0), np.int32)

    def learn(self, symbols_by_code: list[list[int]]) -> None:
        """Records the symbols of the words that got a code since the last call, in the order of their codes."""
        symbols = np.full((max(map(len, symbols_by_code), default=0), len(symbols_by_code)), _NONE, np.int32)
        for layer, row in enumerate(symbols):
            row[:] = [some[layer] if layer < len(some) else _NONE for some in symbols_by_code]
        self._firsts = _extended(self._firsts, self._first_node[symbols])
        self._followers = _extended(self._followers, np.where(self._may_follow[symbols], symbols, _NONE))

    def find(self, codes: Array, breaks: Array, is_half: Array) -> Found:
        """Returns the leftmost longest matches. None crosses a break, or ends in half a word (`won` of `won't`)."""
        followers = [np.append(layer.take(codes), np.int32(_NONE)) for layer in self._followers]
        may_follow = np.any([layer != _NONE for layer in followers], axis=0) & ~breaks
        firsts = [layer.take(codes) for layer in self._firsts]
        places = [((nodes != _NONE) & may_follow[1:]).nonzero()[0] for nodes in firsts]
        starts, nodes = joined(places), joined(list(map(np.take, firsts, places)))
        matches, size = [], 1
        while len(starts):
            steps = [self._step(nodes, layer.take(starts + size)) for layer in followers]
            starts, nodes = joined([starts.take(went) for went, _ in steps]), joined([to for _, to in steps])
            size += 1
            is_end = self._is_end.take(nodes) & ~is_half.take(starts + size - 1)
            matches.append(Found(starts[is_end], starts[is_end] + size, nodes[is_end]))
            goes_on = self._has_children.take(nodes) & may_follow.take(starts + size)
            starts, nodes = starts[goes_on], nodes[goes_on]
        return _leftmost_longest(Found(*(joined([each[part] for each in matches]) for part in range(3))), len(codes))

    def _step(self, nodes: Array, symbols: Array) -> tuple[Array, Array]:
        """Which of the nodes have a child for their symbol, and those children."""
        ids = self._steps.find([_keys(nodes, symbols)])
        went = (ids != ABSENT).nonzero()[0]
        return went, self._child.take(ids.take(went))


def _keys(nodes: Array, symbols: Array) -> Array:
    keys: Array = nodes.astype(np.uint64) << np.uint64(32) | symbols.astype(np.uint32)
    return keys


def _extended(layers: Array, more: Array) -> Array:
    more = -np.sort(-more, axis=0)  # the entries that are in use come first
    more = more[(more != _NONE).any(axis=1)]
    both = np.full((max(len(layers), len(more)), layers.shape[1] + more.shape[1]), _NONE, np.int32)
    both[: len(layers), : layers.shape[1]], both[: len(more), layers.shape[1] :] = layers, more
    return both


def _leftmost_longest(found: Found, words: int) -> Found:
    """Resolves overlaps: the leftmost match wins, then the longest. `found` must list shorter matches first."""
    end_at = np.zeros(words, np.int32)
    end_at[found.starts] = found.ends  # of several writes to a place, the last stays
    starts = (end_at > 0).nonzero()[0]
    ends = end_at.take(starts)
    # A match that begins inside no earlier one wins. From a winner, the first match after its end wins too.
    wins = np.append(starts >= np.maximum.accumulate(np.append([0], ends))[:-1], True)
    successor = np.append(starts.searchsorted(ends), len(starts))
    successor[wins.take(successor)] = len(starts)  # a sure winner needs no jump to it
    jumping = (successor < len(starts)).nonzero()[0]
    while len(jumping):  # each round doubles the length of the jumps
        targets = successor.take(jumping)
        wins[targets[wins.take(jumping)]] = True
        successor[jumping] = targets = successor.take(targets)
        jumping = jumping[targets < len(starts)]
    end_at[starts[~wins[:-1]]] = 0
    is_kept = end_at.take(found.starts) == found.ends
    return Found(*(part[is_kept] for part in found))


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
        """Finds the entries that have several words or a mark. Starts and ends count words only, not marks."""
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
    """A lexicon whose codes stand for categories. A word in two categories gives two codes."""

    def __init__(self, analyzer: Analyzer) -> None:
        super().__init__(analyzer)
        self._runs = PieceCodes()  # one code stands for all the categories of a match

    @cached_property
    def _category_codes(self) -> Array:
        """The code of each category, followed by the code for words that no entry matches."""
        return self._codes_as_they_are(Spans.of([*self.analyzer.categories, _UNMATCHED]))

    def _codes_of_matches(self, categories_of_each: list[set[int]]) -> Array:
        categories = np.fromiter(chain.from_iterable(categories_of_each), np.int64)
        sizes = lengths_of(categories_of_each)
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
