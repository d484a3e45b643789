"""Choosing installed fonts that have the letters of a figure's text."""

import os
import unicodedata
from contextlib import suppress

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from textvec_cli.errors import some, warn

_FIRST_FAMILY = "DejaVu Sans"  # comes with matplotlib


def families_for(names: list[str]) -> list[str]:
    """Font families to fall back on, in order. Warns of the names that will not be drawn as they are written."""
    letters = {letter for name in names for letter in name if unicodedata.category(letter) != "Cf"}
    families, missing = [_FIRST_FAMILY], _lacking(FT2Font(font_manager.findfont(_FIRST_FAMILY)), letters)
    # Not matplotlib's own list, which is cached, and so misses a font that was installed on the advice below.
    for path in sorted(font_manager.findSystemFonts(), key=_plainest_first) if missing else ():
        with suppress(OSError, RuntimeError, ValueError):  # a broken font, or one of bitmaps
            font = FT2Font(path)
            if (still_missing := _lacking(font, missing)) != missing:
                font_manager.fontManager.addfont(path)
                families.append(font_manager.ttfFontProperty(font).name)
                missing = still_missing
        if not missing:
            break
    if boxed := [name for name in dict.fromkeys(names) if missing.intersection(name)]:
        warn(
            f"No installed font has all the letters of {some(boxed, 3)}, so the plot shows boxes for them. "
            "Install a font for that script, such as one of the Noto fonts, and draw it again."
        )
    return families


def _lacking(font: FT2Font, letters: set[str]) -> set[str]:
    return {letter for letter in letters if not font.get_char_index(ord(letter))}


def _plainest_first(path: str) -> tuple[bool, bool, int, str]:
    name = os.path.basename(path).lower()
    return any(style in name for style in ("bold", "italic", "oblique")), "sans" not in name, len(name), path
