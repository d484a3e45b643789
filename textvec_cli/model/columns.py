"""Finding words and terms among a vocabulary's columns."""

from collections.abc import Container
from itertools import chain, filterfalse, islice

import numpy as np

from textvec_cli.model.arrays import Array
from textvec_cli.model.keys import ABSENT
from textvec_cli.model.rows import IGNORED, UNKNOWN, Rows
from textvec_cli.model.string_table import StringTable
from textvec_cli.model.strings import Spans
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.text.unicode import utf8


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


def taken(names: list[str], indices: Array) -> list[str]:
    return list(map(names.__getitem__, indices.tolist()))


def among(names: list[str], chosen: Container[str]) -> Array:
    """Returns a mask of the names that are in `chosen`."""
    if not chosen:
        return np.zeros(len(names), bool)
    return np.fromiter(map(chosen.__contains__, names), bool, len(names))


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
