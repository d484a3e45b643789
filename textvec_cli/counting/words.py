"""The words of a whole corpus, gathered from the lexicons that counted its shards."""

from collections.abc import Sequence

import numpy as np

from textvec_cli.counting.hash_tables import StringTable, mixed
from textvec_cli.model.arrays import Array, joined, offsets_of
from textvec_cli.model.strings import Spans, pack

#: The id of a word that a word rule dropped. As an index, it picks a table's last entry.
DROPPED = -1
MOST_PARTITIONS = 256

_INTERNED_AT_A_TIME = 1 << 18


def hash_bytes(words: Spans) -> Array:
    """Returns a one-byte hash of each word. That byte modulo the number of partitions is the word's partition."""
    hashes: Array = mixed([words.cells(1).reshape(-1), words.sizes.astype(np.uint64)]) >> np.uint64(56)
    return hashes.astype(np.uint8)


def in_partition(hashes: Array, partition: int, partitions: int) -> Array:
    """Returns the indices of the words that belong to this partition, given their `hash_bytes`."""
    found: Array = (np.arange(MOST_PARTITIONS) % partitions == partition).take(hashes).nonzero()[0]
    return found


class Words:
    """Gives each word one id. The words of the first partition come first, and any that are added later come last."""

    def __init__(self, partitions: Sequence[StringTable] = ()) -> None:
        self.ids_by_lexicon: dict[str, Array] = {}  # the id of each of a lexicon's codes
        self._partitions, self._later = partitions, StringTable()
        self._first_ids = offsets_of(np.array(list(map(len, partitions)), np.int64)).tolist()

    def __len__(self) -> int:
        return int(self._first_ids[-1]) + len(self._later)

    def ids(self, terms: list[str], are_ngrams: bool = False) -> Array:
        """Returns the id of each word, adding any that are new.

        With `are_ngrams`, each term is split at its spaces, and the ids of all the words are returned in order.
        """
        packed = (pack(terms[at : at + _INTERNED_AT_A_TIME]) for at in range(0, len(terms), _INTERNED_AT_A_TIME))
        return joined([self._intern(some.replace(b" ", b"\0") if are_ngrams else some) for some in packed], np.int32)

    def spell(self, ids: Array | None = None) -> bytes:
        """Returns the words with these ids, which must ascend, or all words. They are packed, as by `pack`."""
        ids = np.arange(len(self)) if ids is None else ids
        by_table = np.split(ids, ids.searchsorted(self._first_ids[1:]))
        tables = zip([*self._partitions, self._later], by_table, self._first_ids, strict=True)
        return b"".join(part for table, some, first in tables for part in table.packed(some - first))

    def _intern(self, packed: bytes) -> Array:
        words = Spans.of_packed(packed)
        ids, hashes = np.full(len(words.sizes), DROPPED, np.int32), hash_bytes(words)
        for number, table in enumerate(self._partitions):
            some = in_partition(hashes, number, len(self._partitions))
            found = table.find(words.take(some))
            ids[some] = np.where(found >= 0, found + self._first_ids[number], DROPPED)
        new = (ids == DROPPED).nonzero()[0]
        ids[new] = self._later.intern(words.take(new)) + self._first_ids[-1]
        return ids
