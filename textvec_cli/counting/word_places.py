"""Where in its text each word stands."""

import re
from collections.abc import Sequence
from functools import cache, reduce
from itertools import chain
from typing import NamedTuple

import numpy as np

from textvec_cli.model.arrays import Array, joined, offsets_of
from textvec_cli.model.strings import NUL_STAND_IN, PADDING, Spans
from textvec_cli.text.breaks import BLANK_LINE, MARKS, break_pattern, marks_part_words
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
            self.text = bytes(batches[0].pieces.buffer).replace(NUL_STAND_IN, b"\0")
            self._starts = joined([batch.pieces.starts for batch in batches])
            self._sizes = joined([batch.pieces.sizes for batch in batches])
            self._words_before = offsets_of(joined([batch.words for batch in batches]))
        else:  # the tokenizer saw whole documents, so each is one piece
            self.text = b" ".join([b"", *cleaned, PADDING])
            self._starts, self._sizes, self._words_before = self.document_starts, sizes, offsets_of(lengths)
        self._splitter = splitter

    def breaks(self) -> Array:
        """Whether there is a break before each word, and after the last."""
        if marks_part_words(self._splitter):  # NumPy finds single bytes ten times as fast as `re`
            data = np.frombuffer(self.text, np.uint8)
            marks = reduce(np.logical_or, (data == mark for mark in MARKS.encode())).nonzero()[0]
            pattern = BLANK_LINE
        else:
            marks, pattern = np.zeros(0, np.int64), break_pattern(self._splitter)
        ends = np.array([match.end() for match in re.finditer(pattern.encode(), self.text)], np.int64)
        breaks = np.zeros(self._words_before[-1] + 1, bool)
        breaks[self._words_before[self._starts.searchsorted(np.append(marks, ends))]] = True
        return breaks

    def starts_a_piece(self, words: Array) -> Array:
        found: Array = self._words_before[self._piece_of(words)] == words
        return found

    def starts(self, words: Array) -> Array:
        """The first word of a piece gets the piece's start, with any punctuation there."""
        starts: Array = self._starts[self._piece_of(words)].astype(np.int64)
        inner = ~self.starts_a_piece(words)
        starts[inner], _ = self.spans(words[inner])
        return starts

    def spans(self, words: Array) -> tuple[Array, Array]:
        """The starts and the ends of these words, which are given by their number among all words."""
        pieces = self._piece_of(words)
        starts, numbers = self._starts[pieces].astype(np.int64), words - self._words_before[pieces]
        distinct, which = np.unique(pieces, return_inverse=True)
        bounds = zip(self._starts[distinct].tolist(), (self._starts + self._sizes)[distinct].tolist(), strict=True)
        within = list(map(cache(self._spans_within), [self.text[start:end] for start, end in bounds]))
        spans = [within[piece][number] for piece, number in zip(which.tolist(), numbers.tolist(), strict=True)]
        offsets = np.fromiter(chain.from_iterable(spans), np.int64, 2 * len(spans))
        return starts + offsets[::2], starts + offsets[1::2]

    def _piece_of(self, words: Array) -> Array:
        found: Array = self._words_before.searchsorted(words, "right") - 1
        return found

    def _spans_within(self, piece: bytes) -> list[tuple[int, int]]:
        text, spans, at, done = piece.decode(), [], 0, 0
        for start, end in self._splitter.spans(text):
            at += len(text[done:start].encode())
            spans.append((at, at + len(text[start:end].encode())))
            done = start
        return spans
