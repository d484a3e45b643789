"""Telling from its characters alone that a piece is one word."""

import numpy as np

from textvec_cli.model.arrays import Array, starts_and_sizes
from textvec_cli.model.strings import Spans
from textvec_cli.text.analyzer import Analyzer

_UNTRIED, _NOT_PLAIN, _FOLLOWS, _STARTS_OR_FOLLOWS = range(4)
_LONGEST_BYTES = 64  # a longer piece is seldom one word, so it is not worth a look


class PlainPieces:
    """Picks out plain pieces: those whose characters alone show that they are exactly one word.

    The analyzer is asked once for each character whether it may start such a word, only continue one, or neither.
    """

    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self._role = np.zeros(0x110000, np.uint8)  # by code point
        self._role[0] = _FOLLOWS  # it ends each packed piece
        self._role[0xFFFD] = _NOT_PLAIN  # NUL's stand-in is decoded to this

    def among(self, pieces: Spans) -> tuple[Array, Spans]:
        """The indices of the plain pieces, and those pieces."""
        short = (pieces.sizes <= _LONGEST_BYTES).nonzero()[0]
        packed = pieces.take(short).packed()
        characters = _code_points(packed)
        roles = self._roles(characters)
        starts, _ = starts_and_sizes(characters == 0)
        is_plain = roles.take(starts) == _STARTS_OR_FOLLOWS
        is_plain[starts.searchsorted((roles == _NOT_PLAIN).nonzero()[0], "right") - 1] = False
        plain = is_plain.nonzero()[0]
        return short.take(plain), Spans.of_packed(packed).take(plain)

    def _roles(self, characters: Array) -> Array:
        roles: Array = self._role.take(characters)
        if roles.all():
            return roles
        untried = np.bincount(characters[roles == _UNTRIED]).nonzero()[0]
        starters, followers = self._analyzer.plain_among("".join(map(chr, untried.tolist())))
        self._role[untried] = _NOT_PLAIN
        self._role[list(map(ord, followers))] = _FOLLOWS
        self._role[list(map(ord, starters))] = _STARTS_OR_FOLLOWS
        return self._role.take(characters)


def lengths_in_characters(packed: Spans) -> Array:
    if packed.buffer.isascii():
        return packed.sizes
    _, lengths = starts_and_sizes(_code_points(packed.buffer) == 0)
    return lengths[: len(packed.sizes)]  # the rest is padding


def _code_points(packed: bytes) -> Array:
    if packed.isascii():
        return np.frombuffer(packed, np.uint8)
    return np.frombuffer(packed.decode(errors="replace").encode("utf-32-le"), "<u4")
