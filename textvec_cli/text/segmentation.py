"""Word breaks in scripts that are written without spaces."""

import re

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


def insert_spaces(text: str) -> str:
    """Puts spaces round each word of an unspaced script. ICU's dictionaries know the words."""
    if not re.search(_PERHAPS_UNSPACED, text):
        return text
    # ICU has no dictionary for Yi, where a sign is a syllable and most often a word.
    parts = re.split(_UNSPACED_RUN, re.sub(f"([{_YI}])", r" \1 ", text))
    if len(parts) > 1:
        from icu4py.breakers import WordBreaker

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
