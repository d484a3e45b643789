"""From words and terms to the columns of a vocabulary."""

from dataclasses import dataclass, replace
from itertools import chain, filterfalse, islice, repeat
from typing import Self

import numpy as np

from textvec_cli.counting.hash_tables import ABSENT, StringTable
from textvec_cli.counting.lexicon import Tokens
from textvec_cli.counting.ngrams import NgramColumns, Passage
from textvec_cli.counting.words import Words
from textvec_cli.model.arrays import Array, among, lengths_of, offsets_of, row_sums, sizes_of, taken
from textvec_cli.model.rows import IGNORED, UNKNOWN, Rows, count
from textvec_cli.model.sequences import to_sequences
from textvec_cli.model.strings import Spans, unpack
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.text.unicode import utf8


@dataclass
class WordColumns:
    """Maps word ids to the columns of a vocabulary, and counts documents into rows with that map.

    Two extra ids follow those of the known words. The first stands for any word that is met later, and the second for
    any such word that a word list drops.
    """

    of_word: Array  # each id's column, or UNKNOWN or IGNORED; the id DROPPED (-1) picks the last entry
    of_ngrams: NgramColumns | None

    @classmethod
    def of(cls, words: Words, vocabulary: Vocabulary) -> Self:
        """Builds the map for a vocabulary. The vocabulary's words are added to `words` if they are not there."""
        analyzer, terms = vocabulary.analyzer, vocabulary.terms
        ngrams = None
        if analyzer.joins_words:
            if analyzer.splitter.joiner:
                sizes = np.fromiter(map(str.count, terms, repeat(" ")), np.int64, len(terms)) + 1
                ids = words.ids(terms, are_ngrams=True)
            else:
                sizes, ids = lengths_of(terms), words.ids(list("".join(terms)))
            ngrams = NgramColumns(ids, sizes, analyzer.ngram_sizes, len(words) + 2)
            is_single = sizes == 1
            known, columns = ids[offsets_of(sizes)[:-1][is_single]], is_single.nonzero()[0]
        else:
            known, columns = words.ids(terms), np.arange(len(terms))
        # Without a word list, all words that lack a column are treated alike, so their spellings are not needed.
        of_word = np.full(len(words) + 2, UNKNOWN if analyzer.has_single_words else IGNORED, np.int32)
        if vocabulary.word_lists:
            of_word[:-2][_are_listed(words.spell(), vocabulary)] = IGNORED
        of_word[known] = columns
        of_word[-1] = IGNORED
        return cls(of_word, ngrams)

    def ids_of_later(self, packed_words: bytes, vocabulary: Vocabulary) -> Array | int:
        """Returns the extra id for each word that was met after the map was built, or one id if it fits them all."""
        return len(self.of_word) - 2 + (_are_listed(packed_words, vocabulary) if vocabulary.word_lists else 0)

    def sequences(self, ids: Tokens, limit: int) -> Rows:
        return to_sequences(self.of_word.take(ids.codes), ids.lengths, limit)

    def count_words(self, ids: Tokens) -> Rows:
        columns, offsets = self.of_word.take(ids.codes), offsets_of(ids.lengths)
        with_column, unknown = (columns >= 0).nonzero()[0], (columns == UNKNOWN).nonzero()[0]
        rows = count(columns.take(with_column), with_column.searchsorted(offsets), ids.word_counts)
        rows.unknown = sizes_of(unknown.searchsorted(offsets))
        return rows

    def count_ngrams(self, passage: Passage) -> Rows:
        assert self.of_ngrams is not None
        is_unknown = self.of_word.take(passage.words) == UNKNOWN
        is_unknown[: passage.carried] = False
        return replace(self.of_ngrams.count(passage), unknown=row_sums(is_unknown, passage.offsets))


def _are_listed(packed_words: bytes, vocabulary: Vocabulary) -> Array:
    words = unpack(packed_words)
    return among(words, vocabulary.listed(words))


def places_in(known: list[str], terms: list[str]) -> Array:
    """The index of each term among the distinct `known` ones, or ABSENT. For many, it is quicker than a dict."""
    if known == terms:
        return np.arange(len(terms), dtype=np.int32)
    table = StringTable(len(known))
    place_of_id = np.full(len(known) + 1, ABSENT, np.int32)  # ABSENT picks the last
    place_of_id[table.intern(Spans.of(known))] = np.arange(len(known), dtype=np.int32)
    return place_of_id.take(table.find(Spans.of(terms)))


def columns_in(vocabulary: Vocabulary, terms: list[str]) -> Array:
    """The column of each term, or else UNKNOWN or IGNORED."""
    columns = places_in(vocabulary.terms, terms)
    absent = (columns == ABSENT).nonzero()[0]
    names = taken(terms, absent)
    columns[absent] = np.where(among(names, vocabulary.unknown(names)), UNKNOWN, IGNORED)
    return columns


def count_plainly(texts: list[str], vocabulary: Vocabulary) -> Rows:
    """Counts the texts into rows in plain Python. For a few short texts, that is faster than starting the engine."""
    analyzer, column_of = vocabulary.analyzer, vocabulary.column_of
    by_text = list(map(analyzer.splitter.split, analyzer.clean_each([utf8(text).decode() for text in texts])))
    written = list(chain.from_iterable(by_text))
    stems, rules = analyzer.judge(analyzer.normalize(written), written)
    is_unknown = vocabulary.unknown(list(filterfalse(column_of.__contains__, stems))).__contains__
    indptr, lengths, unknown = [0], list(map(len, by_text)), []
    indices: list[int] = []
    data: list[int] = []
    judged = zip(stems, rules, strict=True)
    for length in lengths:
        kept = [stem for stem, rule in islice(judged, length) if not rule]
        counts: dict[int, int] = {}
        for column in sorted([column_of[term] for term in analyzer.ngrams(kept) if term in column_of]):
            counts[column] = counts.get(column, 0) + 1
        indices += counts
        data += counts.values()
        indptr.append(len(indices))
        unknown.append(sum(map(is_unknown, kept)))
    cells = np.array(indptr), np.array(indices, np.int32), np.array(data, np.int64)
    return Rows(*cells, np.array(lengths), np.array(unknown))
