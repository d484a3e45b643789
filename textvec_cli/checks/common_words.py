"""A corpus's commonest words, and how much of each record they make up."""

import numpy as np

from textvec_cli.checks.baseline import Kinds
from textvec_cli.checks.records import Records
from textvec_cli.model.arrays import Array, joined, row_sums

FEWEST_WORDS = 5  # in a record that is judged by them

_COMMONEST = 1000
_FEWEST_RECORDS = 10  # a rarer word may be a name, and is never saved


def frequent_words(records: Records) -> Kinds:
    spellings, df = records.texts.spellings, records.df
    frequent = (df >= _FEWEST_RECORDS).nonzero()[0].tolist()
    return Kinds.commonest({spellings[word]: int(df[word]) for word in frequent}, _FEWEST_RECORDS)


def familiar_shares(records: Records, words: Kinds) -> tuple[Array, Array]:
    """The rows that are long enough to judge, and the share of each that the commonest of these words make up."""
    texts = records.texts
    commonest = set(sorted(words.counts, key=lambda word: (-words.counts[word], word))[:_COMMONEST])
    is_common = np.fromiter(map(commonest.__contains__, texts.spellings), bool, len(texts.spellings))
    groups = texts.in_groups(np.arange(len(records)))
    familiar = joined([row_sums(is_common.take(some), offsets) for _, some, offsets in groups])
    rows = (texts.lengths >= FEWEST_WORDS).nonzero()[0]
    return rows, familiar[rows] / texts.lengths[rows]


def median_share(shares: Array) -> float:
    return round(float(np.median(shares)), 6) if len(shares) else 0.0
