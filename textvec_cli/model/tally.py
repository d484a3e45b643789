"""What is counted for each term, and the ranking of terms by it.

All counts are integers, so the order of adding cannot change a digit.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from textvec_cli.model.arrays import Array, joined, offsets_of, with_room
from textvec_cli.model.rows import Rows

SHARE_SCALE = 10**9
NEVER = 2**62  # the `first_seen` of a term that has not occurred


@dataclass
class Tally:
    """The statistics of some terms, as arrays with one element for each term."""

    df: Array  # documents that hold the term
    tf: Array  # times it occurs
    share_sum: Array  # its share of each document's length, summed, in units of 1 / SHARE_SCALE
    first_seen: Array | None = None  # the number of words before its first occurrence

    @classmethod
    def zeros(cls, size: int, with_first_seen: bool = False) -> Tally:
        df, tf, share_sum = (np.zeros(size, np.int64) for _ in range(3))
        return cls(df, tf, share_sum, np.full(size, NEVER) if with_first_seen else None)

    @classmethod
    def joined(cls, parts: Sequence[Tally]) -> Tally:
        columns = zip(*(part.columns().values() for part in parts), strict=True)
        return cls(*(joined(list(column)) for column in columns))

    def __len__(self) -> int:
        return len(self.df)

    def columns(self) -> dict[str, Array]:
        return {name: column for name, column in vars(self).items() if column is not None}

    def take(self, which: Array | slice) -> Tally:
        return Tally(*(column[which] for column in self.columns().values()))

    def narrowed(self) -> Tally:
        """Returns the tally with `df` and `tf` in the smallest types that hold them, to save space in the spool.

        The result may be added to another tally, but adding to it could overflow.
        """
        df, tf = (counts.astype(np.min_scalar_type(-1 - counts.max(initial=0))) for counts in (self.df, self.tf))
        return Tally(df, tf, self.share_sum, self.first_seen)

    def make_room(self, size: int) -> None:
        for name, column in self.columns().items():
            setattr(self, name, with_room(column, size, NEVER if name == "first_seen" else 0))

    def add(self, terms: Array, other: Tally, words_before: int = 0) -> None:
        """Adds `other` in place, at the indices `terms`, which must be distinct.

        `words_before` is the number of tokens before the text that `other` counted. It shifts `first_seen`.
        """
        terms = terms.astype(np.intp, copy=False)
        self.df[terms] += other.df
        self.tf[terms] += other.tf
        self.share_sum[terms] += other.share_sum
        if self.first_seen is not None and other.first_seen is not None:
            self.first_seen[terms] = np.minimum(self.first_seen[terms], other.first_seen + words_before)

    def as_one_document(self, length: int) -> Tally:
        """Corrects a sum over the fragments of one document, each of which was counted as a document."""
        return Tally(np.minimum(self.df, 1), self.tf, shares(self.tf, share_units(np.array(length))), self.first_seen)


def share_units(lengths: Array) -> Array:
    """Returns the share of a document that one token makes up, for each length, in units of 1 / SHARE_SCALE."""
    units: Array = SHARE_SCALE / np.maximum(lengths, 1)
    return units


def shares(counts: Array, units: Array) -> Array:
    exact = counts.astype(np.float64)
    exact *= units
    return np.rint(exact, out=exact).astype(np.int64)


def add_rows(tally: Tally, rows: Rows, are_documents: bool = True) -> None:
    """A fragment of a document adds only to `tf`, since the rest depends on the whole document."""
    columns = rows.indices.astype(np.intp)
    np.add.at(tally.tf, columns, rows.data.astype(np.int64))
    if are_documents:
        np.add.at(tally.df, columns, np.int64(1))
        np.add.at(tally.share_sum, columns, shares(rows.data, rows.per_entry(share_units(rows.lengths))))


def first_positions(columns: Array, positions: Array, width: int) -> Array:
    """Returns the lowest position at which each column occurs, or NEVER if it does not occur."""
    first = np.full(width, NEVER)
    np.minimum.at(first, columns.astype(np.intp), positions)
    return first


_STATISTIC = {"tf": "tf", "df": "df", "mean-share": "share_sum"}


def scores(tally: Tally, rank_by: str | None) -> Array:
    return tally.columns()[_STATISTIC[rank_by or "tf"]]


def alphabetical(terms: list[str]) -> Array:
    """The indices of the terms in code-point order."""
    return np.array(sorted(range(len(terms)), key=terms.__getitem__), np.intp)


def ranked(terms: list[str], tally: Tally, rank_by: str | None) -> Array:
    """The indices of the terms, highest first. Ties go by first appearance if that is known, then by term."""
    order = alphabetical(terms)
    if tally.first_seen is not None:
        order = order[tally.first_seen[order].argsort(kind="stable")]
    by_score: Array = (-scores(tally, rank_by)[order]).argsort(kind="stable")
    return order[by_score]


def elbow(descending: Array, repeats: Array | None = None) -> int:
    """How many ranks lie before the curve's bend: the point farthest below the line from first to last.

    A heuristic. On a pure 1/rank curve of V terms it is the square root of V. `repeats` says how many terms
    have each score, if not one.
    """
    ranks = np.arange(len(descending) + 1) if repeats is None else offsets_of(repeats)
    if (terms := int(ranks[-1])) < 3:
        return terms
    first, last = float(descending[0]), float(descending[-1])
    line = np.where(ranks[:-1] == terms - 1, last, ranks[:-1] * ((last - first) / (terms - 1)) + first)
    gap = line - descending
    return int(ranks[gap.argmax()]) + 1 if gap.max() > 0 else terms
