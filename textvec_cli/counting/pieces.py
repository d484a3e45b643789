"""Cutting documents into pieces: stretches of text that the tokenizer can be shown one at a time."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from textvec_cli.model.arrays import Array, lengths_of, offsets_of, ranges, row_groups, with_room
from textvec_cli.model.strings import NUL_STAND_IN, PADDING, Spans, pack
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.tokenizers import Characters, Tokenizer
from textvec_cli.text.unicode import utf8

#: Bytes handled at once. Much smaller batches pay more for NumPy's calls than they gain from the cache.
BATCH_BYTES = 9 << 18
_BYTES_IN_CACHE = 1 << 17
_CYRILLIC_AND_HEBREW = b"\xd0\xd1\xd7"  # the first bytes of their letters


class Batch(NamedTuple):
    pieces: Spans
    document_ends: Array  # for each document that ends in this batch, how many of the pieces come before its end


def cleaned(texts: list[bytes], analyzer: Analyzer) -> list[bytes]:
    """Applies the steps that must see a whole document, such as `--strip-html`, before it is cut into pieces."""
    if not (analyzer.strip_html or analyzer.splitter.normalizes_first):
        return texts
    return list(map(str.encode, analyzer.clean_each(map(bytes.decode, texts))))


def batches(texts: list[bytes], splitter: Tokenizer, lowers_ascii: bool) -> Iterator[Batch]:
    """Cuts cleaned documents into pieces in the way that suits the tokenizer, and yields them a batch at a time.

    With `lowers_ascii`, `The` and `the` are one piece, which leaves fewer to learn.
    """
    if splitter.separators:
        return _between_separators(texts, splitter, lowers_ascii and not splitter.normalizes_first)
    if isinstance(splitter, Characters):
        return _characters(list(map(splitter.squeeze_spaces, map(bytes.decode, texts))))
    return _whole_words(list(map(bytes.decode, texts)), splitter)


def _between_separators(texts: list[bytes], splitter: Tokenizer, lowers_ascii: bool) -> Iterator[Batch]:
    separators = splitter.separators
    # Every document gets a space on both sides, so the edges found below alternate: a piece's start, then its end.
    buffer: Any = bytearray(b" ").join([b"", *texts, PADDING])
    end_of_text = len(buffer) - len(PADDING)
    if "\0" not in separators and buffer.find(0) < end_of_text:
        buffer = buffer[:end_of_text].replace(b"\0", NUL_STAND_IN) + PADDING
    document_ends = np.cumsum(lengths_of(texts) + 1)
    start = 0
    while start < end_of_text - 1:
        end = _next_separator(buffer, min(start + BATCH_BYTES, end_of_text - 1), separators)
        data = np.frombuffer(buffer, np.uint8, end + 1 - start, start)
        inside = _inside_pieces(data, separators, lowers_ascii)
        if splitter.parts_at_punctuation and buffer.find(0xE2, start, end) >= 0:
            inside[_typographic_punctuation(data)] = False
        if '"' in separators and any(buffer.find(byte, start, end) >= 0 for byte in _CYRILLIC_AND_HEBREW):
            inside[_inner_quotes(data)] = True
        edges = (inside[1:] != inside[:-1]).nonzero()[0]
        starts = edges[::2] + (start + 1)
        ending = document_ends[slice(*document_ends.searchsorted([start, end], "right"))]
        yield Batch(Spans(buffer, starts, edges[1::2] - edges[::2]), starts.searchsorted(ending))
        start = end


def _next_separator(buffer: bytes, start: int, separators: str) -> int:
    match = re.compile(b"[%s]" % re.escape(separators.encode().translate(None, b"'\""))).search(buffer, start)
    return match.start() if match else len(buffer)


def _inside_pieces(data: Array, separators: str, lowers_ascii: bool) -> Array:
    """Returns a mask of the bytes that are not separators. It lowers `data` in place, while that is in the cache.

    It compares ranges, since a few SIMD comparisons are several times faster than a table look-up.
    """
    inside = np.zeros(len(data), bool)
    for start in range(0, len(data), _BYTES_IN_CACHE):
        some, is_inside = data[start : start + _BYTES_IN_CACHE], inside[start : start + _BYTES_IN_CACHE]
        if lowers_ascii:
            some |= _lie_between(some, ord("A"), ord("Z")).view(np.uint8) * np.uint8(ord("a") - ord("A"))
        for low, high in _non_separator_ranges(separators, lowers_ascii):
            is_inside |= _lie_between(some, low, high)
    return inside


def _typographic_punctuation(data: Array) -> Array:
    """Returns the positions of the bytes of dashes, curly quotes and the like (U+2010 to U+2027).

    In UTF-8 these are E2 80 90 to E2 80 A7. Cutting at them keeps the cache small: in books, the distinct pieces with
    one attached would outnumber the distinct words.
    """
    starts = (data == 0xE2).nonzero()[0]
    starts = starts[(data[starts + 1] == 0x80) & _lie_between(data[starts + 2], 0x90, 0xA7)]
    return np.concatenate([starts, starts + 1, starts + 2])


def _inner_quotes(data: Array) -> Array:
    """Returns the positions of the bytes of each ' " ’ or ” that stands between two non-ASCII characters.

    Such a quote may be part of a word, as in Ukrainian or Hebrew, so the text must not be cut there.
    """
    last = data[:-1]
    is_last_byte = (last == ord("'")) | (last == ord('"')) | (last == 0x99) | (last == 0x9D)
    ends = (is_last_byte & (data[1:] >= 0x80)).nonzero()[0]
    ends = ends[data[ends - 1] >= 0x80]
    curly_ends = ends[data[ends - 2] == 0xE2]
    return np.concatenate([ends, curly_ends - 1, curly_ends - 2])


def _lie_between(data: Array, low: int, high: int) -> Array:
    # The subtraction wraps bytes below `low` round to large values, so one comparison tests both ends.
    found: Array = data == low if low == high else data >= low if high == 255 else data - np.uint8(low) <= high - low
    return found


@cache
def _non_separator_ranges(separators: str, is_lowered: bool) -> list[tuple[int, int]]:
    fences = [-1, *sorted(separators.encode()), 256]
    ranges = [(low + 1, high - 1) for low, high in pairwise(fences) if high - low > 1]
    return [each for each in ranges if not (is_lowered and each == (ord("A"), ord("Z")))]


def _characters(texts: list[str]) -> Iterator[Batch]:
    """Yields batches in which each piece is one character, for the `char` tokenizer."""
    text = "".join(texts)
    document_ends = offsets_of(lengths_of(texts))[1:]
    step = BATCH_BYTES // 16
    for start in range(0, max(len(text), 1), step):
        encoded = utf8(text[start : start + step]).replace(b"\0", NUL_STAND_IN)
        starts = (np.frombuffer(encoded, np.uint8) & 0xC0 != 0x80).nonzero()[0]  # all but continuation bytes
        ending = document_ends[slice(*document_ends.searchsorted([start or -1, start + step], "right"))]
        yield Batch(Spans(encoded + PADDING, starts, np.diff(starts, append=len(encoded))), ending - start)


def _whole_words(texts: list[str], splitter: Tokenizer) -> Iterator[Batch]:
    """Yields a batch in which each piece is one word, for a tokenizer that has to see whole documents."""
    offsets = offsets_of(lengths_of(texts))
    packed, sizes = [], []
    for first, last in row_groups(offsets, _BYTES_IN_CACHE // 8, len(texts)):  # a string takes far more than its text
        words, some_sizes = splitter.split_each(texts[first:last])
        packed.append(pack(words))
        sizes += some_sizes
    yield Batch(Spans.of_packed(b"".join(packed)), np.cumsum(sizes, dtype=np.int64))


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
