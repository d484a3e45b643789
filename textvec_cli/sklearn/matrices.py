"""From terms to scikit-learn's matrix: by fitting a vocabulary, by looking terms up in one, or by hashing them."""

from collections.abc import Iterable, Iterator
from itertools import repeat
from numbers import Integral
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from textvec_cli.counting.hash_tables import ABSENT
from textvec_cli.model.arrays import Array, joined, sizes_of, with_room
from textvec_cli.model.rows import Rows, count, index_type_for
from textvec_cli.model.strings import Spans
from textvec_cli.sklearn.murmur import murmur3
from textvec_cli.sklearn.symbols import Runs
from textvec_cli.sklearn.terms import Ngrams, Terms

_SPELLED_AT_A_TIME = 1 << 15
_MOST_HASHED_COLUMNS = 1 << 30  # a column and a sign have to fit an int32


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
    names = terms.spelled(ids.take(kept.take(columns))).decoded()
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
    frequencies: Any = np.bincount(matrix.indices, minlength=matrix.shape[1])
    return np.flatnonzero((frequencies >= fewest) & (frequencies <= most))


def looked_up(terms: Terms, vocabulary: dict[str, int], dtype: Any) -> Any:
    blocks: Iterable[Runs]
    # Either the vocabulary's terms become ids, or the documents' terms become strings: whichever are the fewer.
    if isinstance(terms, Ngrams) and len(vocabulary) < terms.occurrences / 2 and _are_text(vocabulary):
        ids, blocks = terms.keep_only(list(vocabulary)), terms.blocks()
        column_of = np.empty(len(terms) + 1, np.int32)
        column_of[ids] = np.fromiter(vocabulary.values(), np.int32, len(ids))
        column_of[ABSENT] = ABSENT
    else:
        blocks = list(terms.blocks())
        names = [name for some in _spellings(terms) for name in some.decoded()]
        column_of = np.fromiter(map(vocabulary.get, names, repeat(ABSENT)), np.int32, len(names))
    return _matrix(_counted(blocks, column_of), len(vocabulary), dtype)


def _are_text(terms: Iterable[Any]) -> bool:
    """Whether all are strings that UTF-8 can hold. A vocabulary that was read from a table may have a NaN."""
    try:
        "".join(terms).encode()
    except TypeError, UnicodeError:
        return False
    return True


def can_hash(vectorizer: Any) -> bool:
    """Whether the matrix has a usual width, and a type that can hold a sum of signs."""
    width = vectorizer.n_features
    return (
        isinstance(width, Integral)
        and 1 <= int(width) <= _MOST_HASHED_COLUMNS
        and np.dtype(vectorizer.dtype).kind in "if"
    )


def hashed(terms: Terms, vectorizer: Any) -> Any:
    blocks, width = list(terms.blocks()), int(vectorizer.n_features)
    hashes = joined(list(map(murmur3, _spellings(terms))), np.int32)
    columns = np.abs(hashes.astype(np.int64)) % width
    # The sign is counted as the column's lowest bit, so that a sum of 0 is still stored, as scikit-learn stores it.
    is_negative = (hashes < 0) & bool(vectorizer.alternate_sign)
    rows = _counted(blocks, (columns << 1 | is_negative).astype(np.int32))
    rows.data, rows.indices = rows.data * (1 - 2 * (rows.indices & 1).astype(np.int8)), rows.indices >> 1
    matrix = _matrix(rows, width, vectorizer.dtype)
    matrix.sum_duplicates()
    if vectorizer.binary:
        matrix.data.fill(1)
    return matrix if vectorizer.norm is None else normalize(matrix, vectorizer.norm, copy=False)


def _spellings(terms: Terms) -> Iterator[Spans]:
    for start in range(0, len(terms), _SPELLED_AT_A_TIME):
        yield terms.spelled(np.arange(start, min(start + _SPELLED_AT_A_TIME, len(terms))))


def _counted(blocks: Iterable[Runs], column_of: Array) -> Rows:
    """Counts each term in its column, unless that is ABSENT."""
    known = (Runs(column_of.take(ids), offsets).without_negatives() for ids, offsets in blocks)
    return Rows.stacked(count(columns, offsets, sizes_of(offsets)) for columns, offsets in known)


def _matrix(rows: Rows, width: int, dtype: Any) -> Any:
    index_type = index_type_for(len(rows.data), (len(rows), width))
    cells = rows.data.astype(np.intc), rows.indices.astype(index_type, copy=False), rows.indptr.astype(index_type)
    return csr_array(cells, shape=(len(rows), width), dtype=dtype)
