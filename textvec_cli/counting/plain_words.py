"""A shortcut past the tokenizer: telling from a piece's characters alone that it is exactly one word."""

import string
from functools import cached_property, reduce
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from textvec_cli.model.arrays import Array, starts_and_sizes
from textvec_cli.model.strings import Spans
from textvec_cli.text import unicode
from textvec_cli.text.analyzer import Analyzer

_UNTRIED, _NOT_PLAIN, _FOLLOWS, _STARTS_OR_FOLLOWS = range(4)
_CELLS_TESTED = 4
_MOST_LETTERS = 1 << 10
_LONGEST_BYTES = 128  # a longer piece is seldom one word, so it is not worth a look


class PlainWords(NamedTuple):
    places: Array  # of the plain pieces among all
    words: Spans  # normalized
    lengths: Array  # in characters
    are_respelled: bool


class PlainPieces:
    """Picks out plain pieces: those whose characters alone show that they are exactly one word.

    The analyzer is asked once for each character whether it may start such a word, only continue one, or neither.
    """

    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self._role = np.zeros(0x110000, np.uint8)  # by code point
        self._role[0] = _FOLLOWS  # it ends each packed piece
        self._role[0xFFFD] = _NOT_PLAIN  # NUL's stand-in is decoded to this

    def finished_words(self, pieces: Spans) -> Array:
        """Returns the indices of short ASCII pieces that are words as they stand. Capitals must be lowered first."""
        if not self._ascii_needs_no_change:
            return np.zeros(0, np.int64)
        high_bits = reduce(np.bitwise_or, pieces.cells(_CELLS_TESTED).T) & np.uint64(0x8080808080808080)
        found: Array = ((high_bits == 0) & (pieces.sizes <= 8 * _CELLS_TESTED)).nonzero()[0]
        return found

    @cached_property
    def _ascii_needs_no_change(self) -> bool:
        analyzer = self._analyzer
        others = [c for c in map(chr, range(1, 128)) if c not in analyzer.splitter.separators + string.ascii_uppercase]
        are_plain = (self._roles(np.array(list(map(ord, others)))) == _STARTS_OR_FOLLOWS).all()
        return bool(are_plain) and analyzer.normalize(others) == others

    def words(self, pieces: Spans) -> PlainWords:
        short = (pieces.sizes <= _LONGEST_BYTES).nonzero()[0]
        packed = pieces.take(short).packed()
        characters = _code_points(packed)
        roles, (starts, lengths) = self._roles(characters), starts_and_sizes(characters == 0)
        is_plain = roles.take(starts) == _STARTS_OR_FOLLOWS
        is_plain[starts.searchsorted((roles == _NOT_PLAIN).nonzero()[0], "right") - 1] = False
        plain = short[is_plain]
        # No step of normalizing looks further than the next character of a plain piece. So if each pair of neighbours
        # stays as it is, all the pieces do. That spares most Indic text Python's slow NFC.
        pairs = _distinct_pairs(characters * is_plain.repeat(lengths + 1))
        if pairs and self._analyzer.normalize([pairs]) == [pairs]:
            return PlainWords(plain, pieces.take(plain), lengths[is_plain], are_respelled=False)
        [text] = self._analyzer.normalize([pieces.take(plain).packed().decode()])  # no step looks across a NUL
        _, lengths = starts_and_sizes(_code_points(packed := text.encode()) == 0)
        return PlainWords(plain, Spans.of_packed(packed), lengths, are_respelled=True)

    def _roles(self, characters: Array) -> Array:
        roles: Array = self._role.take(characters)
        if roles.all():
            return roles
        untried = np.bincount(characters[roles == _UNTRIED]).nonzero()[0]
        starters, followers = _starters_and_followers(self._analyzer, "".join(map(chr, untried.tolist())))
        self._role[untried] = _NOT_PLAIN
        self._role[list(map(ord, followers))] = _FOLLOWS
        self._role[list(map(ord, starters))] = _STARTS_OR_FOLLOWS
        return self._role.take(characters)


def _starters_and_followers(analyzer: Analyzer, characters: str) -> tuple[list[str], list[str]]:
    """The characters that can start a plain word, and the marks that can follow them."""
    tried = [
        character
        for character in characters
        if character not in analyzer.splitter.context_characters
        and not (analyzer.drop_numbers and character.isnumeric())
        and not unicode.slows_composing(character)
    ]
    inside = [probe[1] for probe in _single_words(analyzer, [f"a{character}a" for character in tried])]
    return _single_words(analyzer, inside), list(filter(unicode.is_mark, inside))


def _single_words(analyzer: Analyzer, pieces: list[str]) -> list[str]:
    """Returns the pieces that the tokenizer leaves whole, as one word."""
    words, sizes = analyzer.splitter.split_each(pieces)
    ends = accumulate(sizes)
    return [piece for piece, size, end in zip(pieces, sizes, ends, strict=False) if words[end - size : end] == [piece]]


def _distinct_pairs(characters: Array) -> str:
    """Returns each distinct pair of adjacent characters, followed by NUL; or "" if the alphabet is too large."""
    characters = characters.astype(np.intp)
    is_used = np.bincount(characters, minlength=1) > 0
    if len(letters := is_used.nonzero()[0]) > _MOST_LETTERS:
        return ""
    numbers = (is_used.cumsum() - 1).take(characters)
    pairs = np.bincount(numbers[:-1] * len(letters) + numbers[1:]).nonzero()[0]
    triples = np.column_stack([*map(letters.take, np.divmod(pairs, len(letters))), np.zeros_like(pairs)])
    return triples.astype("<u4").tobytes().decode("utf-32-le")


def _code_points(packed: bytes) -> Array:
    if packed.isascii():
        return np.frombuffer(packed, np.uint8)
    return np.frombuffer(packed.decode(errors="replace").encode("utf-32-le"), "<u4")
