"""Punctuation that some languages write inside a word."""

import re
from typing import NamedTuple


class _Inner(NamedTuple):
    before: str  # a character class, as is `after`
    typed: str  # the signs that people use for it
    after: str
    spelling: str


_CONSONANTS, _IOTATED = "бвгґджзклмнпрстфхцчшщБВГҐДЖЗКЛМНПРСТФХЦЧШЩ", "яюєїеёіЯЮЄЇЕЁІ"
_HEBREW_LETTER, _HEBREW_POINT = "\u05d0-\u05ea", "\u05b0-\u05bd\u05c1\u05c2"
_INNER = (
    _Inner("lL", "·", "lL", "·"),  # Catalan col·lecció
    _Inner(_CONSONANTS, "'’ʼ", _IOTATED, "'"),  # Ukrainian об'єкт, Belarusian аб'ява
    _Inner(_HEBREW_LETTER + _HEBREW_POINT, "'’\u05f3", _HEBREW_LETTER, "\u05f3"),  # the geresh of foreign sounds
    _Inner(_HEBREW_LETTER + _HEBREW_POINT, '"”\u05f4', _HEBREW_LETTER, "\u05f4"),  # the gershayim of acronyms
    _Inner("\u0531-\u0587", "\u055b\u055c\u055e", "\u0531-\u0587", ""),  # Armenian puts ! and ? over a vowel
)


def respell_inner_punctuation(text: str) -> tuple[str, list[str]]:
    """The text with one spelling for each such sign; and, for those that it has, patterns that find them."""
    patterns = []
    for before, typed, after, spelling in _INNER:
        if any(map(text.__contains__, typed)):
            context = f"(?<=[{before}].)(?=[{after}])"
            text, found = re.subn(f"[{typed}]{context}", spelling, text)
            if found and spelling:
                patterns.append(spelling + context)
    return text, patterns
