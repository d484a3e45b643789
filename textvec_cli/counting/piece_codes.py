"""One integer for each piece of text, however many words it has."""

import numpy as np

from textvec_cli.model.arrays import Array, offsets_of, ranges, with_room

#: Stands for a code that has not been worked out yet. Runs have the codes -2, -3 and so on.
UNSEEN = -1
_FIRST_RUN = -2


class PieceCodes:
    """Represents the word codes of each piece as a single integer.

    A piece of one word has that word's code. A piece of no words or of several has a negative code, which refers to a
    run of word codes that is stored here.
    """

    def __init__(self) -> None:
        self._count = 0
        self._offsets = np.zeros(1, np.int64)
        self._codes = np.zeros(0, np.int32)

    def collapse(self, codes: Array, sizes: Array) -> Array:
        """Returns one code for each piece, given the codes of all the words and how many words each piece has.

        Codes [7, 8, 9] and sizes [1, 0, 2] give [7, -2, -3], where -2 stands for [] and -3 for [8, 9].
        """
        is_run = sizes != 1
        in_run = is_run.repeat(sizes)
        first, offsets = self._count, self._offsets[self._count] + offsets_of(sizes[is_run])
        self._count += len(offsets) - 1
        self._offsets, self._codes = with_room(self._offsets, self._count + 1), with_room(self._codes, offsets[-1])
        self._offsets[first : self._count + 1] = offsets
        self._codes[offsets[0] : offsets[-1]] = codes[in_run]
        collapsed = np.empty(len(sizes), np.int32)
        collapsed[~is_run], collapsed[is_run] = codes[~in_run], _FIRST_RUN - np.arange(first, self._count)
        return collapsed

    def sizes(self, collapsed: Array) -> Array:
        """How many words each piece has."""
        sizes, places = np.ones(len(collapsed), np.int32), (collapsed < 0).nonzero()[0]
        runs = _FIRST_RUN - collapsed.take(places)
        sizes[places] = self._offsets.take(runs + 1) - self._offsets.take(runs)
        return sizes

    def expand(self, collapsed: Array, boundaries: Array) -> tuple[Array, Array]:
        """Undoes `collapse`. Returns the word codes, and `boundaries` converted from piece counts to word counts.

        After the example in `collapse`, [7, -2, -3] with boundaries [2, 3] gives [7, 8, 9] and [1, 3].
        """
        places = (collapsed < 0).nonzero()[0]
        if not len(places):
            return collapsed, boundaries
        runs = _FIRST_RUN - collapsed.take(places)
        starts = self._offsets.take(runs)
        sizes = self._offsets.take(runs + 1) - starts
        run_codes = self._codes.take(ranges(starts, sizes))
        added_before = offsets_of(sizes - 1)
        in_run = np.zeros(len(collapsed) + added_before[-1], bool)
        in_run[ranges(places + added_before[:-1], sizes)] = True
        codes = np.empty(len(in_run), np.int32)
        codes[~in_run], codes[in_run] = collapsed[collapsed >= 0], run_codes
        return codes, boundaries + added_before.take(places.searchsorted(boundaries))
