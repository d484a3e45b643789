"""Word breaks in scripts that are written without spaces."""

from textvec_cli.text.unicode import compose, unicode_pattern

_UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\u30fc\uff70\uff9e\uff9f\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED_RUN = rf"([{_UNSPACED_SCRIPTS}][{_UNSPACED_SCRIPTS}\p{{M}}]*)"
_YI_SYLLABLE = r"(\p{Yi}\p{M}*)"
_WORD_SIGN = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Yi}\p{Extended_Pictographic}]"


def has_unspaced_text(text: str) -> bool:
    return not text.isascii() and unicode_pattern(_UNSPACED_RUN).search(text) is not None


def insert_spaces(text: str) -> str:
    """Puts spaces round each word of an unspaced script. ICU's dictionaries know the words."""
    # ICU has no dictionary for Yi, where a sign is a syllable and most often a word.
    text = str(unicode_pattern(_YI_SYLLABLE).sub(r" \1 ", text))
    parts = unicode_pattern(_UNSPACED_RUN).split(text)
    if len(parts) == 1:
        return text
    from icu4py.breakers import WordBreaker

    # A breaker is slow to make, so one takes all the runs, a run a line.
    runs = "\n".join(map(compose, parts[1::2]))
    parts[1::2] = " ".join(WordBreaker(runs, "root")).split("\n")
    return " ".join(parts)


def is_word_sign(word: str) -> bool:
    """Whether this is one character that is commonly a whole word: Han, kana, Hangul, Yi or an emoji."""
    return not word.isascii() and unicode_pattern(_WORD_SIGN).fullmatch(word) is not None
