"""A hash that is equal for texts that differ only in line endings, decomposed letters or white space at their ends."""

import io
import re
import unicodedata

import numpy as np
import xxhash

from textvec_cli.corpus.decoding import with_unix_newlines
from textvec_cli.model.arrays import Array, lengths_of, offsets_of, row_groups
from textvec_cli.model.matrix import EMPTY_TEXT
from textvec_cli.text.unicode import compose, in_slices, utf8

# NFC is slow, so only the words that need it get it. These are accents, Arabic hamza, Hangul jamo, a Balinese
# vowel, the voicing marks of kana, and the Greek and Indic characters that NFC replaces.
_CHANGING = (
    "\u0300-\u036f\u0653-\u0655\u1161-\u11c2\u1b35\u3099\u309a\u0374\u037e\u1f71\u1f73\u1f75\u1f77\u1f79\u1f7b\u1f7d"
    "\u0958-\u095f\u09dc\u09dd\u09df\u0a33\u0a36\u0a59-\u0a5b\u0a5e\u0b5c\u0b5d"
)
# These signs are everywhere, and change only after certain others: the first part of a two-part Indic letter, or a
# mark that people type first and NFC puts second (virama, shadda, dagesh, a Thai tone).
_SECOND_PARTS = (
    "\u05b0-\u05bc\u064b-\u0650\u093c\u09bc\u09be\u09d7\u0a3c\u0abc\u0b3c\u0b3e\u0b56\u0b57\u0bbe\u0bd7\u0c56"
    "\u0cbc\u0cc2\u0cd5\u0cd6\u0d3e\u0d57\u0dca\u0dcf\u0ddf\u0e38\u0e39\u102e"
)
_FIRST_PARTS = (
    "\u05bc\u05c1\u05c2\u0651\u0928\u0930\u0933\u094d\u09c7\u09cd\u0a4d\u0acd\u0b47\u0b4d\u0b92\u0bc6\u0bc7\u0c46"
    "\u0cbf\u0cc6\u0cca\u0ccd\u0d46\u0d47\u0dd9\u0ddc\u0e48-\u0e4b\u1025"
)
_REST_OF_CHANGING_WORD = (
    rf"[{_CHANGING}{_SECOND_PARTS}](?<![^{_FIRST_PARTS}][{_SECOND_PARTS}])(?<!\A[{_SECOND_PARTS}])[^ \t\r\n]*"
)
_FIRST_BYTES = b"\xcc\xcd\xd6\xd9\xe0\xe1\xe3"  # of all those, in UTF-8
_BETWEEN_TEXTS = b" \xff "  # UTF-8 never has this byte
_BYTES_AT_A_TIME = 1 << 14
# Matches the start of a chunk that can be hashed now, because no text that follows can change its normal form.
_SETTLED = rf"(?s).*[^\r](?=[\0-\x7f\w])(?![{_CHANGING}])"
_STARTS_A_CHANGING_WORD = "\u0374"


def text_hashes(texts: list[bytes]) -> Array:
    forms = _hashed_forms(list(map(bytes.strip, texts)))
    hashes = np.fromiter(map(xxhash.xxh3_64_intdigest, forms), np.uint64, len(forms))
    hashes[hashes == xxhash.xxh3_64_intdigest(b"")] = EMPTY_TEXT
    return hashes


class RunningHash:
    """Computes the hash that `text_hashes` gives, for one text that arrives in chunks cut at any place."""

    def __init__(self) -> None:
        self._digest = xxhash.xxh3_64()
        self._hash_if_stripped: int | None = None  # the hash so far, without trailing white space
        self._unsettled: list[str] = []
        self._open_word = ""  # stands in for the start of a word whose rest has to be composed

    def update(self, chunk: str) -> None:
        if settled := re.match(_SETTLED, chunk):
            self._add("".join([*self._unsettled, settled[0]]))
            self._unsettled, chunk = [], chunk[settled.end() :]
        self._unsettled.append(chunk)

    def finish(self) -> int:
        self._add("".join(self._unsettled))
        return EMPTY_TEXT if self._hash_if_stripped is None else self._hash_if_stripped

    def _add(self, text: str) -> None:
        text = self._open_word + text
        [form] = _hashed_forms([with_unix_newlines(utf8(text))])
        form = form[len(utf8(compose(self._open_word))) :]
        if self._hash_if_stripped is None:
            form = form.lstrip()
        if filled := form.rstrip():
            self._digest.update(filled)
            self._hash_if_stripped = self._digest.intdigest()
        self._digest.update(form[len(filled) :])
        last_word = text[max(map(text.rfind, " \t\r\n")) + 1 :]
        is_open = not last_word.isascii() and re.search(_REST_OF_CHANGING_WORD, last_word)
        self._open_word = _STARTS_A_CHANGING_WORD if is_open else ""


def _hashed_forms(texts: list[bytes]) -> list[bytes]:
    """Returns the form in which each text is hashed: with Unix line endings and composed letters."""
    forms: list[bytes] = []
    offsets = offsets_of(lengths_of(texts))
    for first, last in row_groups(offsets, _BYTES_AT_A_TIME, _BYTES_AT_A_TIME):
        together = _BETWEEN_TEXTS.join(some := texts[first:last])
        form = _composed_in_slices(with_unix_newlines(together))
        if form is together:
            forms += some
        elif len(some) == 1:
            forms.append(form)
        else:  # to split at one byte is ten times as fast as at three
            forms += [each[1:-1] for each in b"".join([b" ", form, b" "]).split(_BETWEEN_TEXTS.strip())]
    return forms


def _composed_in_slices(encoded: bytes) -> bytes:
    """A long text seldom has more than a few slices with anything to compose, and only those are decoded."""
    if encoded.isascii():
        return encoded
    forms, changes = io.BytesIO(), 0
    for some in in_slices(encoded, _BYTES_AT_A_TIME):
        forms.write(form := _composed(some))
        changes += form is not some
    return forms.getvalue() if changes else encoded


def _composed(encoded: bytes) -> bytes:
    """Applies NFC to just the words that it could change. If there are none, it returns the same object."""
    if not any(map(encoded.__contains__, _FIRST_BYTES)):
        return encoded
    text, done = encoded.decode(errors="surrogateescape"), 0
    parts: list[str] = []
    for match in re.finditer(_REST_OF_CHANGING_WORD, text):
        start = max(match.start() - 1, done)
        while start > done and unicodedata.combining(text[start]):  # back to the letter
            start -= 1
        parts += text[done:start], compose(text[start : match.end()])
        done = match.end()
    return "".join([*parts, text[done:]]).encode(errors="surrogateescape") if parts else encoded
