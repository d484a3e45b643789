"""What the world's writing systems need: word breaks without spaces, plain letter shapes, and their own punctuation."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

lazy from icu4py.breakers import WordBreaker

from textvec_cli.text.unicode import compose, unicode_pattern

# Unicode blocks, not script properties: `re` has none, and `regex` takes longer to import than a small corpus to count.
_HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_KANA = "\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\uff66-\uff9f\U0001b000-\U0001b16f"
_THAI_LAO_MYANMAR_KHMER = "\u0e01-\u0eff\u1000-\u109f\ua9e0-\ua9ff\uaa60-\uaa7f\u1780-\u17ff"
_HANGUL = "\u1100-\u11ff\u3131-\u318e\uac00-\ud7ff"
_YI = "\ua000-\ua48c"
_TIBETAN_AND_VAI = "\u0f40-\u0f6c\ua500-\ua62b"

_UNSPACED = f"[{_HAN}{_KANA}{_THAI_LAO_MYANMAR_KHMER}]"
_UNSPACED_RUN = rf"({_UNSPACED}(?<=\w){_UNSPACED}*)"  # it starts with a letter, not with a mark
_PERHAPS_UNSPACED = r"[^\0-\u0e00\W]"  # far quicker to compile


def has_unspaced_text(text: str) -> bool:
    return re.search(_UNSPACED_RUN, text) is not None


def may_be_unspaced(text: str) -> bool:
    return not text.isascii() and re.search(_PERHAPS_UNSPACED, text) is not None


def insert_spaces(text: str) -> str:
    """Puts spaces round each word of an unspaced script. ICU's dictionaries know the words."""
    if not may_be_unspaced(text):
        return text
    # ICU has no dictionary for Yi, where a sign is a syllable and most often a word.
    parts = re.split(_UNSPACED_RUN, re.sub(f"([{_YI}])", r" \1 ", text))
    if len(parts) > 1:
        # A breaker is slow to make, so a single one is given all the runs, each on its own line.
        runs = "\n".join(map(compose, parts[1::2]))
        parts[1::2] = " ".join(WordBreaker(runs, "root")).split("\n")
    return " ".join(parts)


def is_word_sign(character: str) -> bool:
    """Whether one character is commonly a whole word: Han, an emoji, or a syllable of some scripts."""
    if character.isalnum():
        return (
            character >= "\u0f40"
            and re.fullmatch(f"[{_HAN}{_KANA}{_HANGUL}{_YI}{_TIBETAN_AND_VAI}]", character) is not None
        )
    return not character.isascii() and unicode_pattern(r"\p{Extended_Pictographic}").fullmatch(character) is not None


_TATWEEL = "\u0640"  # it only stretches an Arabic word
_LONG_S = "\u017f\u1e9b"
_KANGXI_RADICALS = "\u2f00-\u2fd5"  # PDFs have them in place of the characters that they look like
_LIGATURES_AND_PRESENTATION_FORMS = "\ufb00-\ufdfb\ufe70-\ufefc"
_WIDTHS = "\uff01-\uffdc"
_MATHEMATICAL = "\U0001d400-\U0001d7ff\U0001ee00-\U0001eebb"
_OLDER_MATHEMATICAL = "ℂℊ-ℎℐ-ℒℕℙ-ℝℤℨℬℭℯ-ℱℳℴ"  # the letters that the block above leaves out
_SHAPED = (
    f"[{_TATWEEL}{_LONG_S}{_KANGXI_RADICALS}{_LIGATURES_AND_PRESENTATION_FORMS}{_WIDTHS}"
    f"{_MATHEMATICAL}{_OLDER_MATHEMATICAL}]"
)


def fold_shapes(text: str) -> str:
    """Unlike NFKC, it leaves signs whose shape is their meaning, such as ², ½, º and ™."""
    return text if text.isascii() else re.sub(_SHAPED, lambda match: _plain(match[0]), text)


@cache
def _plain(character: str) -> str:
    tag, *parts = unicodedata.decomposition(character).split() or [""]
    if tag == "<narrow>":  # NFKC would take a Hangul letter further, to a part of a syllable
        return chr(int(parts[0], 16))
    # A vowel mark's isolated form stands on a space.
    return unicodedata.normalize("NFKC", character).lstrip(" ").replace(_TATWEEL, "")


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


_KIN = {
    ".": "։۔।॥။።។。｡．",
    "...": "…",
    "!": "‼！",
    "?": "\u037e؟፧⁇⁈⁉？",
    ";": "\u0387؛፤；",
    ":": "፥፦：",
    ",": "՝،၊፣、､，",
    "(": "（",
    ")": "）",
    "[": "［【〔",
    "]": "］】〕",
    "{": "｛",
    "}": "｝",
    "-": "‒–—―",
}
#: Each such mark, with the ASCII mark that does its work.
PLAIN_FORM = {mark: plain for plain, marks in _KIN.items() for mark in marks}
