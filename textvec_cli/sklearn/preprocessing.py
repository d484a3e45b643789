"""What scikit-learn's preprocessor does to each text, without its Python loop over the characters."""

import re
from collections.abc import Iterable

from sklearn.feature_extraction.text import strip_accents_ascii, strip_accents_unicode

#: In English this finds a letter here and there, and in another script it finds whole paragraphs.
_FROM_NON_ASCII_TO_LATIN = re.compile(r"[^\0-\x7f][^A-Za-z]*")


class _Stripped(dict[int, str]):
    """A table for `str.translate` that fills itself. Unlike case, accents come off a character alike in any context."""

    def __missing__(self, code_point: int) -> str:
        return self.setdefault(code_point, strip_accents_unicode(chr(code_point)))

    def in_text(self, text: str) -> str:
        return text if text.isascii() else _FROM_NON_ASCII_TO_LATIN.sub(lambda found: found[0].translate(self), text)


def preprocessed(texts: Iterable[str], lowercase: bool, strip_accents: str | None) -> Iterable[str]:
    if lowercase:
        texts = map(str.lower, texts)
    if strip_accents:
        texts = map(strip_accents_ascii if strip_accents == "ascii" else _Stripped().in_text, texts)
    return texts
