"""Finding the uses of a word or a phrase in texts."""

from collections.abc import Sequence

import numpy as np

from textvec_cli.counting.lexicon import FIRST_WORD_CODE, Lexicon, Tokens
from textvec_cli.model.arrays import Array, offsets_of
from textvec_cli.model.columns import among
from textvec_cli.model.strings import unpack
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.word_set import WordSet

#: What each word of a phrase may be. A single word is a phrase of one.
Query = Sequence[WordSet]


class SearchingLexicon(Lexicon):
    """Remembers which of its words fit each place of some queries."""

    def __init__(self, analyzer: Analyzer, queries: Sequence[Query]) -> None:
        super().__init__(analyzer)
        self._queries = queries
        self._fits = [np.zeros((len(query), FIRST_WORD_CODE), bool) for query in queries]  # by place and code

    def first_words(self, tokens: Tokens) -> list[Array]:
        """For each query, the number of the word at which each of its uses begins."""
        new = unpack(self.take_new_words())
        for number, query in enumerate(self._queries):
            more = np.array([among(new, wanted.among(new)) for wanted in query])
            self._fits[number] = np.append(self._fits[number], more, axis=1)
        is_cut = np.zeros(len(tokens.codes) + 1, bool) if tokens.breaks is None else tokens.breaks
        is_cut[offsets_of(tokens.lengths)] = True
        return [_uses(fits, tokens.codes, is_cut) for fits in self._fits]


def _uses(fits: Array, codes: Array, is_cut: Array) -> Array:
    starts: Array = fits[0].take(codes).nonzero()[0]
    for place in range(1, len(fits)):
        starts = starts[~is_cut[starts + place]]
        starts = starts[fits[place].take(codes[starts + place])]
    return starts
