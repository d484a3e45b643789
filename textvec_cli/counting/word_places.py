"""Where in its text each word stands, and which marks stand between the words."""

import re
from collections.abc import Mapping, Sequence
from copy import copy
from functools import cache, cached_property, reduce
from itertools import chain
from typing import NamedTuple

import numpy as np

from textvec_cli.model.arrays import Array, joined, lengths_of, offsets_of, ranges
from textvec_cli.model.strings import NUL_STAND_IN, PADDING, Spans
from textvec_cli.text.breaks import (
    APOSTROPHES,
    BLANK_LINE,
    DASH,
    SINGLE_MARKS,
    marks_in,
    marks_part_words,
    place_of,
)
from textvec_cli.text.tokenizers import Tokenizer


class CutBatch(NamedTuple):
    pieces: Spans
    words: Array  # how many words each piece has


class MarkedWords(NamedTuple):
    """Word codes, mixed with codes for the punctuation marks that an entry contains. Any other mark is a cut.

    If an entry has a full stop, "St. Lucia, Cuba" gives the codes of [st . lucia cuba], and a cut before the last.
    """

    codes: Array
    is_cut: Array  # before each code, and after the last; a document's start is a cut too
    breaks: Array  # whether any mark stands before each word, and after the last
    mark_places: Array  # the indices in `codes` that hold marks

    def words_before(self, places: Array) -> Array:
        found: Array = places - self.mark_places.searchsorted(places)
        return found

    def places_of_words(self, words: Array) -> Array:
        found: Array = words + self.words_before(self.mark_places).searchsorted(words, "right")
        return found


class WordPlaces:
    """Finds words by their place: a byte offset in `text`, the cleaned documents with a space before each.

    The engine knows where each piece is. The words of a piece are only looked for when one of them is asked for.
    """

    def __init__(self, cleaned: list[bytes], batches: Sequence[CutBatch], lengths: Array, splitter: Tokenizer) -> None:
        sizes = lengths_of(cleaned)
        self.document_starts = offsets_of(sizes + 1)[:-1] + 1
        self.document_ends = self.document_starts + sizes
        self._cleaned, self._word_offsets, self._splitter = cleaned, offsets_of(lengths), splitter
        if splitter.separators and batches:
            self._searched = batches[0].pieces.buffer  # as the engine saw it: lowered perhaps, and with plain marks
            self._starts = joined([batch.pieces.starts for batch in batches])
            self._sizes = joined([batch.pieces.sizes for batch in batches])
            self._words_before = offsets_of(joined([batch.words for batch in batches]))
        else:  # the tokenizer saw whole documents, so each is one piece
            self._searched = self.text
            self._starts, self._sizes, self._words_before = self.document_starts, sizes, self._word_offsets

    @cached_property
    def text(self) -> bytes:
        return b" ".join([b"", *self._cleaned, PADDING])

    def in_chunks(self, starts: Array, ends: Array, lengths: Array) -> WordPlaces:
        """The same words, with these stretches of the text as the documents."""
        chunks = copy(self)
        chunks.document_starts, chunks.document_ends, chunks._word_offsets = starts, ends, offsets_of(lengths)
        return chunks

    def among_marks(self, codes: Array, code_of_mark: Mapping[str, int] = {}) -> MarkedWords:
        """Puts the marks that have a code among the codes of the words."""
        places, marks = self._marks()
        words_before = self._words_before[self._starts.searchsorted(places)]
        breaks = np.zeros(len(codes) + 1, bool)
        breaks[words_before] = True
        if not code_of_mark:
            is_cut = breaks.copy()
            is_cut[self._word_offsets] = True
            return MarkedWords(codes, is_cut, breaks, np.zeros(0, np.int64))
        mark_codes = np.array([code_of_mark.get(chr(byte), -1) for byte in range(128)], np.int32).take(marks)
        is_typed = mark_codes >= 0
        codes_before = words_before + is_typed.cumsum() - is_typed
        codes = np.insert(codes, words_before[is_typed], mark_codes[is_typed])
        is_cut = np.zeros(len(codes) + 1, bool)
        is_cut[codes_before[~is_typed]] = is_cut[-1] = True
        is_cut[self._word_offsets[:-1] + places[is_typed].searchsorted(self.document_starts)] = True
        return MarkedWords(codes, is_cut, breaks, codes_before[is_typed])

    def _marks(self) -> tuple[Array, Array]:
        """The place and the byte of each mark, as `marks_in` finds them."""
        if not marks_part_words(self._splitter):
            found = [(place, ord(mark)) for place, mark in marks_in(self._searched, self._splitter)]
            places, marks = np.array(found, np.int64).reshape(-1, 2).T
            return places, marks
        data = np.frombuffer(self._searched, np.uint8)  # NumPy finds single bytes ten times as fast as `re`
        single = reduce(np.logical_or, (data == mark for mark in f"{SINGLE_MARKS},".encode())).nonzero()[0]
        are_digits = (data[single + step] - np.uint8(ord("0")) < 10 for step in (-1, 1))
        single = single[~reduce(np.logical_and, are_digits, data[single] == ord(","))]
        others = [match for pattern in (DASH, BLANK_LINE) for match in re.finditer(pattern, self._searched)]
        places = np.append(single, np.array(list(map(place_of, others)), np.int64))
        marks = np.append(data[single], np.array([match[0][0] for match in others], np.uint8))
        order = places.argsort(kind="stable")
        return places[order], marks[order]

    def first_halves(self) -> Array:
        """The numbers of the words that end where the apostrophe of an `n't` starts, as `won` does in `won't`."""
        data, found = np.frombuffer(self._searched, np.uint8), []
        for apostrophe in map(str.encode, APOSTROPHES):
            ends = (data == apostrophe[-1]).nonzero()[0] + 1
            ends = ends[data[ends] | 0x20 == ord("t")]
            pattern = re.compile(rb"[nN]%b[tT](?![0-9A-Za-z])" % apostrophe)
            found += [at for at in (ends - len(apostrophe)).tolist() if pattern.match(self._searched, at - 1)]
        places = np.array(found, np.int64)
        pieces = self._starts.searchsorted(places) - 1
        sizes = self._words_before[pieces + 1] - self._words_before[pieces]
        if marks_part_words(self._splitter) and (self._starts[pieces] + self._sizes[pieces] == places).all():
            last_words: Array = self._words_before[pieces + 1] - 1  # each apostrophe ends a piece, as most do
            return last_words[sizes > 0]
        pieces = np.unique(pieces[pieces >= 0])
        words = ranges(self._words_before[pieces], self._words_before[pieces + 1] - self._words_before[pieces])
        halves: Array = words[np.isin(self.spans(words)[1], places)]
        return halves

    def starts_a_piece(self, words: Array) -> Array:
        found: Array = self._words_before[self._piece_of(words)] == words
        return found

    def starts(self, words: Array) -> Array:
        """Returns where these words start. The first word of a piece starts with the piece, punctuation included."""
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
        within = list(map(cache(self._spans_within), [bytes(self._searched[start:end]) for start, end in bounds]))
        spans = [within[piece][number] for piece, number in zip(which.tolist(), numbers.tolist(), strict=True)]
        offsets = np.fromiter(chain.from_iterable(spans), np.int64, 2 * len(spans))
        return starts + offsets[::2], starts + offsets[1::2]

    def _piece_of(self, words: Array) -> Array:
        found: Array = self._words_before.searchsorted(words, "right") - 1
        return found

    def _spans_within(self, piece: bytes) -> list[tuple[int, int]]:
        text, spans, at, done = piece.replace(NUL_STAND_IN, b"\0").decode(), [], 0, 0
        for start, end in self._splitter.spans(text):
            at += len(text[done:start].encode())
            spans.append((at, at + len(text[start:end].encode())))
            done = start
        return spans
