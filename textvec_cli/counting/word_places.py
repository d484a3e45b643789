"""Where in its text each word stands."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from textvec_cli.model.arrays import Array, joined, offsets_of
from textvec_cli.model.strings import NUL_STAND_IN, PADDING, Spans
from textvec_cli.text.tokenizers import Tokenizer


class CutBatch(NamedTuple):
    pieces: Spans
    words: Array  # how many each piece has


class WordPlaces:
    """Places are byte offsets in `text`, which holds the cleaned documents with a space before each.

    The engine knows where each piece is. The words of a piece are only looked for when one of them is asked for.
    """

    def __init__(self, cleaned: list[bytes], batches: Sequence[CutBatch], lengths: Array, splitter: Tokenizer) -> None:
        sizes = np.fromiter(map(len, cleaned), np.int64, len(cleaned))
        self.document_starts = offsets_of(sizes + 1)[:-1] + 1
        self.document_ends = self.document_starts + sizes
        if splitter.separators and batches:
            self.text = batches[0].pieces.buffer.replace(NUL_STAND_IN, b"\0")
            self._starts = joined([batch.pieces.starts for batch in batches])
            self._sizes = joined([batch.pieces.sizes for batch in batches])
            self._words_before = offsets_of(joined([batch.words for batch in batches]))
        else:  # the tokenizer saw whole documents, so each is one piece
            self.text = b" ".join([b"", *cleaned, PADDING])
            self._starts, self._sizes, self._words_before = self.document_starts, sizes, offsets_of(lengths)
        self._splitter = splitter
        self._within = lru_cache(maxsize=2)(self._spans_within)

    def starts_a_piece(self, words: Array) -> Array:
        found: Array = self._words_before[self._piece_of(words)] == words
        return found

    def starts(self, words: Array) -> Array:
        """The first word of a piece gets the piece's start, with any punctuation there."""
        starts: Array = self._starts[self._piece_of(words)].astype(np.int64)
        inner = ~self.starts_a_piece(words)
        starts[inner] = [start for start, _ in self.spans(words[inner])]
        return starts

    def spans(self, words: Array) -> list[tuple[int, int]]:
        """The start and the end of each of these words, which are given by their number among all words."""
        pieces = self._piece_of(words)
        numbers = (words - self._words_before[pieces]).tolist()
        return [self._within(piece)[number] for piece, number in zip(pieces.tolist(), numbers, strict=True)]

    def _piece_of(self, words: Array) -> Array:
        found: Array = self._words_before.searchsorted(words, "right") - 1
        return found

    def _spans_within(self, piece: int) -> list[tuple[int, int]]:
        at = int(self._starts[piece])
        text = self.text[at : at + int(self._sizes[piece])].decode()
        spans, done = [], 0
        for start, end in self._splitter.spans(text):
            at += len(text[done:start].encode())
            spans.append((at, at + len(text[start:end].encode())))
            done = start
        return spans
