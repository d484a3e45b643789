"""Folding the shapes that PDFs and input methods give a letter into the letter itself: ﬁ into fi, Ａ into A."""

import re
import unicodedata
from functools import cache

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
