"""Changes to the spelling of text: encoding, composition, case, accents and repeats."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, partial
from itertools import groupby
from typing import Any

lazy import regex

DOTLESS_I_LOCALES = ("tr", "az")

HANGUL_FILLERS = "\u115f\u1160\u3164\uffa0"  # Unicode calls these letters, but they look blank

_nfc = partial(unicodedata.normalize, "NFC")

_WHITE_SPACE = re.compile(rb"[ \n]")
_LONG_RUN = 64
_SORTED_QUICKLY = 512  # in a shorter text, even the worst run of marks costs Python little
_PERHAPS_A_RUN_OF_MARKS = rf"[^\0-\u02ff\w]{{{_LONG_RUN},}}"
_VIRAMA_CLASS = 9
_INVISIBLE_MARK = re.compile("[\u034f\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]")  # variation selectors
_PERHAPS_NOT_COMPOSED = re.compile("[^\0-\u02ff]")
_REPEATED_LETTER = re.compile(r"([^\W\d_])\1{2,}")
# Scripts whose marks are accents or optional vowels. In kana, Hangul and Indic text they spell the word.
_ACCENTED_SCRIPTS = (
    r"(?![\u3099-\u309c\uff70\uff9e\uff9f\u1cd0-\u1cff\u0951-\u0954])"
    r"[\p{Latin}\p{Greek}\p{Cyrillic}\p{Arabic}\p{Hebrew}\p{Common}\p{Inherited}]"
)


@cache
def unicode_pattern(source: str) -> Any:
    """A pattern that uses Unicode properties. `regex` is slow to import, and the default options never need it."""
    return regex.compile(source)


def utf8(text: str) -> bytes:
    """Encodes text. A lone surrogate, which JSON can hold and UTF-8 cannot, becomes U+FFFD."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def utf8_each(texts: list[str]) -> list[bytes]:
    try:
        return list(map(str.encode, texts))
    except UnicodeEncodeError:
        return list(map(utf8, texts))


def in_slices(text: bytes, size: int) -> Iterator[bytes]:
    """Cuts UTF-8 before white space, into slices of at least `size` bytes.

    Decoded whole, a text with one emoji would take four bytes for each character.
    """
    start = 0
    while (space := _WHITE_SPACE.search(text, start + size, max(len(text) - size, 0))) is not None:
        yield text[start : (start := space.start())]
    yield text[start:]


def compose(text: str) -> str:
    """The text in NFC. Python sorts a run of marks in quadratic time, so a long run is sorted here first."""
    if len(text) >= _SORTED_QUICKLY and not text.isascii():
        text = re.sub(_PERHAPS_A_RUN_OF_MARKS, lambda run: _in_canonical_order(run[0]), text)
    return _nfc(text)


def compose_each(texts: list[str]) -> list[str]:
    together = "".join(texts)
    if together.isascii() or not _PERHAPS_NOT_COMPOSED.search(together):
        return texts
    return list(map(compose if max(map(len, texts)) >= _SORTED_QUICKLY else _nfc, texts))


def _in_canonical_order(run: str) -> str:
    decomposed = "".join([unicodedata.normalize("NFD", character) for character in run])
    stretches = groupby(decomposed, lambda character: unicodedata.combining(character) > 0)
    return "".join("".join(sorted(stretch, key=unicodedata.combining)) for _, stretch in stretches)


def is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def slows_composing(character: str) -> bool:
    """Whether this character makes Python's NFC slow for a whole string. Accents and nuktas do; most viramas do not."""
    return unicodedata.combining(character) not in (0, _VIRAMA_CLASS)


def without_invisibles(text: str, marks: str = "") -> tuple[str, str]:
    """Removes soft hyphens, joiners, direction marks and the like.

    Returns the text, and `marks` with any other combining marks that the text has added to it.
    """
    for character in sorted(set(re.findall(rf"[^\0-\x7f{marks}\w]", text))):
        # A zero-width space is there to part words, so it stays.
        if (unicodedata.category(character) == "Cf" and character != "\u200b") or _INVISIBLE_MARK.match(character):
            text = text.replace(character, "")
        elif is_mark(character):
            marks += character
    return text, marks


def lower_dotless(text: str) -> str:
    """Turkish and Azerbaijani lowercase, in which I and İ are different letters."""
    return compose(text).replace("I", "ı").replace("İ", "i").lower()


def squeeze_repeats(word: str) -> str:
    return _REPEATED_LETTER.sub(r"\1\1", word)


class _BareLetters(dict[int, str]):
    """A table for `str.translate` that fills itself as characters turn up."""

    def __missing__(self, code_point: int) -> str:
        character = bare = chr(code_point)
        if unicodedata.category(character)[0] in "LMN" and unicode_pattern(_ACCENTED_SCRIPTS).match(character):
            parts = unicodedata.normalize("NFKD", character)
            letters = "".join(part for part in parts if not unicodedata.combining(part))
            if letters.isalnum() or not letters:  # ½ would become 1⁄2, which is not a word
                bare = letters
        self[code_point] = bare
        return bare


_BARE_LETTERS = _BareLetters()


def strip_accents(text: str) -> str:
    return text if text.isascii() else text.translate(_BARE_LETTERS)


def folded(name: str) -> str:
    """The form in which field names are compared: they match whatever their case and surrounding spaces."""
    return compose(name.strip()).casefold()
