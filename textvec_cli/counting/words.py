"""The words of a whole corpus, gathered from the lexicons that counted its shards."""

import numpy as np

from textvec_cli.counting.lexicon import FIRST_WORD_CODE
from textvec_cli.counting.string_table import StringTable
from textvec_cli.model.arrays import Array, joined
from textvec_cli.model.strings import Spans, pack

#: The id of a word that a word rule dropped. As an index, it picks a table's last entry.
DROPPED = -1

_INTERNED_AT_A_TIME = 1 << 18


class Words:
    """Gives each word one id, and knows which id each lexicon's codes stand for."""

    def __init__(self) -> None:
        self.ids_by_lexicon: dict[str, Array] = {}
        self._table = StringTable()

    def __len__(self) -> int:
        return len(self._table)

    def learn(self, lexicon: str, packed_new_words: bytes) -> Array:
        """Takes note of a lexicon's newest words, and gives the id of each of its codes."""
        known = self.ids_by_lexicon.get(lexicon, np.full(FIRST_WORD_CODE, DROPPED, np.int32))
        self.ids_by_lexicon[lexicon] = np.concatenate([known, self._intern(packed_new_words)])
        return self.ids_by_lexicon[lexicon]

    def ids(self, terms: list[str], are_ngrams: bool = False) -> Array:
        """Returns the id of each word, adding any that are new.

        With `are_ngrams`, each term is split at its spaces, and the ids of all the words are returned in order.
        """
        packed = (pack(terms[at : at + _INTERNED_AT_A_TIME]) for at in range(0, len(terms), _INTERNED_AT_A_TIME))
        return joined([self._intern(some.replace(b" ", b"\0") if are_ngrams else some) for some in packed], np.int32)

    def spell(self, ids: Array | None = None) -> bytes:
        """Returns the words with these ids, or all words, as packed strings (see `model.strings.pack`)."""
        return b"".join(self._table.packed(np.arange(len(self)) if ids is None else ids))

    def _intern(self, packed: bytes) -> Array:
        return self._table.intern(Spans.of_packed(packed))
