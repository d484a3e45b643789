"""From counts to the values in the matrix."""

from dataclasses import replace
from typing import Any

import numpy as np

from textvec_cli.errors import TextvecError, named, spelled
from textvec_cli.model.arrays import Array, offsets_of, row_sums
from textvec_cli.model.rows import Rows
from textvec_cli.model.sequences import RESERVED_IDS
from textvec_cli.options.declare import require_declared_choices
from textvec_cli.options.vectorizing import WeightSettings


class Weighting(WeightSettings):
    """The weight options, with the defaults that depend on one another filled in."""

    norm: str = "none"
    dtype: str = "int64"
    times_idf: bool = False  # of `relative`. In a file, `idf` cannot show this, since it always has a value

    def __post_init__(self) -> None:
        require_declared_choices(self)
        if not (0 <= self.k1 < np.inf and 0 <= self.b <= 1):
            raise TextvecError(
                f"BM25 needs {named('k1')} of 0 or more and {named('b')} from 0 to 1, as in {spelled(k1=1.2, b=0.75)}."
            )
        if self.sequence is not None and self.sequence < 1:
            raise TextvecError(f"{named('sequence')} needs a length of 1 or more.")

    def saved(self) -> dict[str, Any]:
        """The settings as a file holds them. `times_idf` is left out unless it is on, so older files are equal."""
        return {name: value for name, value in vars(self).items() if name != "times_idf" or value}

    @property
    def form(self) -> str:
        """`bag` for rows of term counts or weights; for sequences, the value of `--sequence-as`."""
        return self.sequence_as if self.sequence else "bag"

    @property
    def is_sparse(self) -> bool:
        return self.form not in ("ids", "embed")

    @property
    def has_fractions(self) -> bool:
        if self.sequence:
            return self.sequence_as == "embed"
        return self.weight != "count" or self.sublinear_tf or self.norm != "none"

    @property
    def is_plain_counts(self) -> bool:
        return not (self.has_fractions or self.binary or self.sequence)

    @property
    def needs_statistics(self) -> bool:
        return self.weight in ("tfidf", "bm25") or self.times_idf

    @property
    def first_term_column(self) -> int:
        return len(RESERVED_IDS) if self.sequence else 0

    def reserved_columns(self, terms: int) -> dict[str, int]:
        if self.sequence:
            return {name: column for column, name in enumerate(RESERVED_IDS)}
        return {"[UNK]": terms} if self.oov_column else {}

    def column_names(self, terms: list[str]) -> list[str]:
        reserved = list(self.reserved_columns(len(terms)))
        return reserved + terms if self.sequence else terms + reserved

    def require_room_for(self, largest: float) -> None:
        """Refuses a dtype that cannot hold a value, or that would round a whole number."""
        dtype = np.dtype(self.dtype)
        if dtype.kind != "f":
            limit = float(np.iinfo(dtype).max)
        else:
            limit = float(np.finfo(dtype).max) if self.has_fractions else 2.0 ** (np.finfo(dtype).nmant + 1)
        if largest > limit:
            roomy = "float64" if self.has_fractions else np.min_scalar_type(int(largest)).name
            raise TextvecError(
                f"{spelled(dtype=self.dtype)} cannot hold the value {largest:,.0f}. Use {spelled(dtype=roomy)}."
            )


class Weigher:
    """A weighting with the statistics that it needs, which come from the vocabulary and never from the rows."""

    def __init__(self, weighting: Weighting, df: Array, documents: int, tokens: int) -> None:
        self.weighting = weighting
        self.width = len(df)
        self.mean_length = tokens / max(documents, 1)
        self.idf = _idf(weighting, df, documents) if weighting.needs_statistics else np.zeros(0)

    def weigh(self, rows: Rows) -> Rows:
        """The weighted rows. Whole numbers stay in a small type until they are written."""
        weighting = self.weighting
        if weighting.oov_column:
            rows = _with_unknown_column(rows, self.width)
        values = np.ones_like(rows.data) if weighting.binary else rows.data
        if weighting.has_fractions:
            values = self._fractions(rows, values.astype(np.float64))
        if weighting.dtype not in ("int64", "float64"):
            weighting.require_room_for(float(values.max(initial=0)))
        rows = Rows(rows.indptr, rows.indices, values, rows.lengths, rows.unknown)
        # The plain idf of a term that is in every document is 0, and a sparse matrix stores no zeros.
        return rows.kept(values != 0) if weighting.idf == "plain" else rows

    def counts_behind(self, rows: Rows) -> Rows:
        """Undoes BM25. Where the values do not show the counts, as after a norm, each term counts once."""
        weighting = self.weighting
        if weighting.norm != "none" or weighting.binary or not weighting.k1:
            return replace(rows, data=np.ones(len(rows.data)))
        saturation = rows.data / self.idf.take(rows.indices)  # c / (c + damping)
        counts = rows.per_entry(self._damping(rows)) * saturation / np.maximum(1 - saturation, 1e-12)
        return replace(rows, data=np.clip(counts.round(), 1, rows.per_entry(rows.lengths)))

    def _damping(self, rows: Rows) -> Array:
        damping: Array = self.weighting.k1 * (1 - self.weighting.b + self.weighting.b * rows.lengths / self.mean_length)
        return damping

    def _fractions(self, rows: Rows, values: Array) -> Array:
        weighting = self.weighting
        if weighting.sublinear_tf:
            values = np.log(values) + 1
        if weighting.weight == "relative":
            values /= rows.per_entry(rows.lengths)
        if weighting.weight == "bm25":  # Lucene's form: Kamphuis, de Vries, Boytsov and Lin, ECIR 2020
            values /= values + rows.per_entry(self._damping(rows))
        if weighting.needs_statistics:
            values *= self.idf.take(rows.indices)
        if weighting.norm != "none":
            norms = row_sums(values, rows.indptr) if weighting.norm == "l1" else l2_norms(values, rows.indptr)
            norms[norms == 0] = 1
            values /= rows.per_entry(norms)
        return values


def l2_norms(values: Array, indptr: Array) -> Array:
    norms: Array = np.sqrt(row_sums(values * values, indptr))
    return norms


def _idf(weighting: Weighting, df: Array, documents: int) -> Array:
    idf: Array
    if weighting.weight == "bm25":
        idf = np.log(1 + (documents - df + 0.5) / (df + 0.5))
    elif weighting.idf == "smooth":
        idf = np.log((documents + 1) / (df + 1)) + 1
    else:
        idf = np.log(documents / df) + (weighting.idf == "unsmoothed")
    return idf


def _with_unknown_column(rows: Rows, column: int) -> Rows:
    has_unknown = rows.unknown > 0
    row_ends = rows.indptr[1:][has_unknown]
    return replace(
        rows,
        indptr=rows.indptr + offsets_of(has_unknown),
        indices=np.insert(rows.indices.astype(np.int32), row_ends, column),
        data=np.insert(rows.data.astype(np.int64), row_ends, rows.unknown[has_unknown]),
    )
