"""The text around each use of a word, as it was written."""

from typing import NamedTuple

import numpy as np

from textvec_cli.model.arrays import Array, offsets_of
from textvec_cli.text import markup, unicode
from textvec_cli.text.analyzer import Analyzer

_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])  # no later character is white space


class Contexts(NamedTuple):
    """Each list has an item for each use."""

    ids: list[str]
    lefts: list[str]
    matches: list[str]
    rights: list[str]


def add_contexts(contexts: Contexts, document: bytes, bounds: Array, analyzer: Analyzer, width: int) -> None:
    """Adds the uses in one document. `bounds` has the start and the end of each, in bytes of the cleaned text."""
    text, bounds = _written(document, bounds, analyzer)
    starts, ends = bounds.T.tolist()
    contexts.matches.extend([text[start:end] for start, end in zip(starts, ends, strict=True)])
    if "  " not in text and text.isprintable():
        contexts.lefts.extend([text[start - width if start > width else 0 : start] for start in starts])
        contexts.rights.extend([text[end : end + width] for end in ends])
        return
    is_space = _IS_SPACE.take(_code_points(text), mode="clip")  # a run of white space counts as one character
    visible = np.append(~(is_space & np.append(False, is_space[:-1])), True).nonzero()[0]
    firsts, lasts = visible.take(visible.searchsorted(bounds) + np.array([-width, width]), mode="clip").T.tolist()
    contexts.lefts.extend([text[first:start] for first, start in zip(firsts, starts, strict=True)])
    contexts.rights.extend([text[end:last] for end, last in zip(ends, lasts, strict=True)])


def _written(document: bytes, places: Array, analyzer: Analyzer) -> tuple[str, Array]:
    """Returns the text to show, and turns `places` from bytes of the cleaned text into characters of that."""
    text = markup.strip_html(document.decode()) if analyzer.strip_html else document.decode()
    if analyzer.locale and analyzer.splitter.normalizes_first:
        text = unicode.compose(text)  # after this, each character is cleaned by itself
    elif text.isascii():
        return text, places
    characters = _code_points(text)
    wide = (characters >= (ord("I") if analyzer.locale else 128)).nonzero()[0]  # the others take one byte
    distinct = np.bincount(characters.take(wide), minlength=1).nonzero()[0]
    extra_bytes = np.zeros(distinct.max(initial=0) + 1, np.int8)
    extra_bytes[distinct] = [len(each.encode()) - 1 for each in analyzer.clean_each(map(chr, distinct.tolist()))]
    extra_before = offsets_of(extra_bytes.take(characters.take(wide)))
    cleaned_ends = wide + 1 + extra_before[1:]
    return text, places - extra_before[cleaned_ends.searchsorted(places, "right")]


def _code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")
