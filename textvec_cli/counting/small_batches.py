"""Finding the words of a few texts with a dict. The lexicon's NumPy calls would cost more than they save there."""

from collections.abc import Callable
from contextlib import suppress
from typing import cast

import numpy as np

from textvec_cli.counting.lexicon import Tokens
from textvec_cli.counting.pieces import cleaned
from textvec_cli.counting.words import DROPPED
from textvec_cli.model.arrays import Array
from textvec_cli.text.analyzer import Analyzer

_END_OF_TEXT, _END_ID = b"\xff", -2  # UTF-8 never has this byte
_MOST_BYTES = 1 << 21  # of remembered pieces
_ID_BYTES = 4


def suits_small_batches(analyzer: Analyzer) -> bool:
    return not analyzer.sees_context and analyzer.splitter.parts_at_white_space  # as `bytes.split` does


class PieceDict:
    """Remembers the word ids of each piece of text, as the bytes of an int32 array."""

    def __init__(self, analyzer: Analyzer, ids_of_words: Callable[[list[str]], list[int]]) -> None:
        self._analyzer, self._ids_of_words = analyzer, ids_of_words
        separators = analyzer.splitter.separators.encode()
        unchanged = bytes(range(256))
        table = unchanged.lower() if analyzer.lowers_ascii else unchanged  # fewer pieces to learn
        # Between letters of some scripts, a quotation mark is part of the word.
        self._to_spaces, self._to_spaces_in_ascii = (
            table.translate(bytes.maketrans(some, b" " * len(some)))
            for some in (separators.translate(None, b"'\""), separators)
        )
        self._forget()

    def tokenize(self, texts: list[bytes]) -> Tokens:
        if self._size > _MOST_BYTES:
            self._forget()
        spaced = [
            text.translate(self._to_spaces_in_ascii if text.isascii() else self._to_spaces)
            for text in cleaned(texts, self._analyzer)
        ]
        pieces = (b" %b " % _END_OF_TEXT).join([*spaced, b""]).split()
        found = list(map(self._ids.get, pieces))
        if missing := _places_of_none(found):
            self._learn(list({pieces[at] for at in missing}))
            for at in missing:
                found[at] = self._ids[pieces[at]]
        ids = np.frombuffer(b"".join(cast(list[bytes], found)), np.int32)
        is_end = ids == _END_ID
        lengths: Array = is_end.nonzero()[0]
        lengths[1:] -= lengths[:-1] + 1
        return Tokens(ids[~is_end], lengths)

    def _learn(self, pieces: list[bytes]) -> None:
        analyzer = self._analyzer
        words, sizes = analyzer.splitter.split_each(list(map(bytes.decode, pieces)))
        stems, rules = analyzer.judge(analyzer.normalize(words), words)
        ids = [DROPPED if rule else each for each, rule in zip(self._ids_of_words(stems), rules, strict=True)]
        packed, start = np.array(ids, np.int32).tobytes(), 0
        for piece, size in zip(pieces, sizes, strict=True):
            self._ids[piece] = packed[start : (start := start + size * _ID_BYTES)]
        self._size += sum(map(len, pieces))

    def _forget(self) -> None:
        self._ids, self._size = {_END_OF_TEXT: np.int32(_END_ID).tobytes()}, 0


def _places_of_none(items: list[bytes | None]) -> list[int]:
    places = [-1]
    with suppress(ValueError):
        while True:
            places.append(items.index(None, places[-1] + 1))
    return places[1:]
