"""What is counted for each term. All of it is integers, so the order of adding cannot change a digit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from textvec_cli.model.arrays import Array, joined, with_room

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
