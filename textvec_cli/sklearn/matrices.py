"""From terms to scikit-learn's matrix: by fitting a vocabulary, by looking terms up in one, or by hashing them."""

from collections.abc import Iterable
from itertools import repeat
from numbers import Integral
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize

from textvec_cli.counting.hash_tables import ABSENT
from textvec_cli.model.arrays import Array, joined, sizes_of, with_room
from textvec_cli.model.rows import Rows, count, index_type_for
from textvec_cli.model.tally import first_positions
from textvec_cli.sklearn.symbols import Runs
from textvec_cli.sklearn.terms import Ngrams, Terms


def fitted(terms: Terms, vectorizer: Any) -> tuple[dict[str, Any], Any] | None:
    """Returns the vocabulary and the matrix, pruned and sorted; or None if no term is left, which is an error.

    scikit-learn leaves the vocabulary's items and each row's entries in the order in which it first met the terms. We
    do too, since people print the one, and the other decides how a row's norm is rounded.
    """
    rows, ids = _counted_as_first_met(terms)
    if not len(ids):
        return None
    matrix = _matrix(rows, len(ids), vectorizer.dtype)
    if vectorizer.binary:
        matrix.data.fill(1)
    kept = _within_df_limits(matrix, vectorizer.min_df, vectorizer.max_df)
    if not len(kept):
        return None
    kept = kept.take(terms.alphabetical(ids.take(kept)))
    if (most := vectorizer.max_features) is not None and len(kept) > most:
        # Ties fall as they do in scikit-learn only if the same unstable sort gets the same array.
        kept = kept.take(np.sort(np.argsort(-matrix.sum(axis=0).take(kept))[:most]))
    columns = kept.argsort()
    names = terms.spelled(ids.take(kept.take(columns)))
    # scikit-learn's columns are NumPy's integers under `max_features`, and Python's otherwise.
    return dict(zip(names, columns.tolist() if most is None else columns, strict=True)), matrix[:, kept]


def _counted_as_first_met(terms: Terms) -> tuple[Rows, Array]:
    """Counts the terms into columns that are in the order of first use. Returns the rows, and each column's term."""
    column_of, width = np.zeros(0, np.int32), 0
    blocks, ids_by_column = [], []
    for ids, offsets in terms.blocks():
        column_of = with_room(column_of, len(terms), ABSENT)
        columns = column_of.take(ids)
        unmet = (columns == ABSENT).nonzero()[0]
        unmet_ids = ids.take(unmet)
        # Each new term borrows its own entry in `column_of` to find its first place.
        column_of[unmet_ids] = len(ids)
        np.minimum.at(column_of, unmet_ids, unmet.astype(np.int32))
        new = unmet_ids[column_of.take(unmet_ids) == unmet]
        column_of[new] = np.arange(width, width := width + len(new))
        columns[unmet] = column_of.take(unmet_ids)
        ids_by_column.append(new)
        blocks.append(count(columns, offsets, sizes_of(offsets)))
    return Rows.stacked(blocks), joined(ids_by_column)


def _within_df_limits(matrix: Any, *limits: Any) -> Array:
    fewest, most = (limit if isinstance(limit, Integral) else limit * matrix.shape[0] for limit in limits)
    frequencies = np.bincount(matrix.indices, minlength=matrix.shape[1])
    return np.flatnonzero((frequencies >= fewest) & (frequencies <= most))


def can_look_up(vocabulary: Any) -> bool:
    return type(vocabulary) is dict


def looked_up(terms: Terms, vocabulary: dict[str, int], dtype: Any) -> Any:
    blocks: Iterable[Runs] = terms.blocks()
    if isinstance(terms, Ngrams) and len(vocabulary) < terms.occurrences / 2:
        ids = terms.keep_only(list(vocabulary))
        column_of = np.empty(len(terms) + 1, np.int32)
        column_of[ids], column_of[ABSENT] = np.fromiter(vocabulary.values(), np.int32, len(ids)), ABSENT
    else:
        blocks, names = list(blocks), terms.spelled(np.arange(len(terms)))
        column_of = np.fromiter(map(vocabulary.get, names, repeat(ABSENT)), np.int32, len(names))
    return _matrix(_counted(blocks, column_of), len(vocabulary), dtype)


def can_hash(vectorizer: Any) -> bool:
    return True


def hashed(terms: Terms, vectorizer: Any) -> Any:
    blocks, names = list(terms.blocks()), terms.spelled(np.arange(len(terms)))
    hasher = FeatureHasher(vectorizer.n_features, input_type="pair", alternate_sign=vectorizer.alternate_sign)
    of_terms = hasher.transform(zip(zip(names, repeat(1))))  # a row for each term, with its column and its sign
    # The sign is counted as the column's lowest bit, so that a sum of 0 is still stored, as scikit-learn stores it.
    rows = _counted(blocks, of_terms.indices.astype(np.int64) << 1 | (of_terms.data < 0))
    rows.data, rows.indices = rows.data * (1 - 2 * (rows.indices & 1).astype(np.int32)), rows.indices >> 1
    matrix = _matrix(rows, vectorizer.n_features, vectorizer.dtype)
    matrix.sum_duplicates()
    if vectorizer.binary:
        matrix.data.fill(1)
    return type(of_terms)(matrix if vectorizer.norm is None else normalize(matrix, vectorizer.norm, copy=False))


def _counted(blocks: Iterable[Runs], column_of: Array) -> Rows:
    rows = []
    for ids, offsets in blocks:
        columns = column_of.take(ids)
        columns, offsets = Runs(columns, offsets).kept(columns != ABSENT)
        rows.append(count(columns, offsets, sizes_of(offsets)))
    return Rows.stacked(rows)


def _matrix(rows: Rows, width: int, dtype: Any) -> Any:
    index_type = index_type_for(len(rows.data), (len(rows), width))
    cells = rows.data.astype(np.intc), rows.indices.astype(index_type, copy=False), rows.indptr.astype(index_type)
    return csr_array(cells, shape=(len(rows), width), dtype=dtype)
