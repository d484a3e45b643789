"""Finding words and terms among a vocabulary's columns."""

from itertools import filterfalse

import numpy as np

from textvec_cli.model.arrays import Array
from textvec_cli.model.rows import IGNORED, UNKNOWN, Rows
from textvec_cli.model.vocabulary import Vocabulary


def columns_in(vocabulary: Vocabulary, terms: list[str]) -> Array:
    """The column of each term, or else UNKNOWN or IGNORED."""
    columns = np.array([vocabulary.column_of.get(term, IGNORED) for term in terms], np.int32)
    absent = (columns == IGNORED).nonzero()[0]
    names = [terms[index] for index in absent.tolist()]
    columns[absent[among(names, vocabulary.unknown(names))]] = UNKNOWN
    return columns


def among(names: list[str], chosen: set[str]) -> Array:
    return np.fromiter(map(chosen.__contains__, names), bool, len(names))


def count_plainly(texts: list[str], vocabulary: Vocabulary) -> Rows:
    """Counts by the analyzer's definition. For a short text, that is done before the engine has started."""
    analyzer, column_of = vocabulary.analyzer, vocabulary.column_of
    indptr, lengths, unknown = [0], [], []
    indices: list[int] = []
    data: list[int] = []
    for text in texts:
        words = analyzer.words(text)
        kept = analyzer.kept(words)
        counts: dict[int, int] = {}
        for column in sorted([column_of[term] for term in analyzer.ngrams(kept) if term in column_of]):
            counts[column] = counts.get(column, 0) + 1
        indices += counts
        data += counts.values()
        indptr.append(len(indices))
        lengths.append(len(words))
        absent = list(filterfalse(column_of.__contains__, kept))
        unknown.append(sum(map(vocabulary.unknown(absent).__contains__, absent)))
    cells = np.array(indptr), np.array(indices, np.int32), np.array(data, np.int64)
    return Rows(*cells, np.array(lengths), np.array(unknown))
