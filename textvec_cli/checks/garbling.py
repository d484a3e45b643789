"""Telling text that was decoded wrongly from text that is merely unusual.

ftfy lists the sequences that are unlikely, but correct quotations and phonetic script have some of them. So a sequence
counts only if a wrong decoding explains it: its bytes spell a likely character in UTF-8.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

lazy from ftfy.badness import BADNESS_RE

# Every sequence that ftfy finds unlikely holds one of these. Asking it about their surroundings alone is far quicker.
_SUSPECTS = r"[\x80-\u02ff\u0384-\u0390\u0402-\u040f\u0452-\u045f\u1e00-\u25ff\uf8ff\ufb01\ufb02\ufffd]+"
_REACH = 5

_WESTERN = "sloppy-windows-1252"
_OTHERS = (*(f"sloppy-windows-{page}" for page in (1250, 1251, 1253, 1254, 1257)), "iso-8859-2", "macroman", "cp437")
_UTF8 = re.compile(rb"(?:[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3})+")
# Europe's Latin letters, punctuation, symbols and emoji. In the rarer encodings, chance spells the other characters.
_LIKELY = re.compile(
    r"[\xa0-\u0107\u010c-\u011b\u011e\u011f\u012a-\u0131\u0139-\u017e\u1ea0-\u1ef9\u2000-\u27ff\ufeff\ufffd"
    r"\U0001f000-\U0001faff]"
)
_NEVER_ALONE = re.compile(r"[\u0530-\u07ff]")  # a letter of Hebrew or Arabic, which 3×² and Ø½ would spell
_BETWEEN_WORDS = "\xa0\xad’‘…–—·•´"
_AFTER_A_WORD = _BETWEEN_WORDS + "”“»«›‹®™°²³¹†"
# These spell nothing in UTF-8. They have lost a byte, are marks and accents from Big5 or GBK, or start a word as íÅ.
_TELLTALES = re.compile(r"â€|ā€|вЂ|ðŸ|[a-z.,?!][ÃÂ] |[A-Za-z0-9][¡¨][¢-ª¬-º]|[¡¨][¦§¨ª¯]|\s[à-ñ][À-Ñ][a-z]")


def first_garbled(text: str) -> re.Match[str] | None:
    """Returns the first sequence that is a control character from U+0080 to U+009F, or that was decoded wrongly."""
    for match in _unlikely(text):
        before = min(match.start(), _REACH)
        around = text[match.start() - before : match.end() + _REACH]
        if re.search("[\x80-\x9f]", match[0]) or _is_garbled(around, before, before + len(match[0])):
            return match
        # By itself, Ã is what is left of à, unless the text has other accents and is about the letter.
        if match[0].endswith(("Ã ", "Â ")) and not re.search(r"[^\0-\x7fÃÂ]", text):
            return match
    return None


def _unlikely(text: str) -> Iterator[re.Match[str]]:
    """Yields the sequences that `ftfy.badness.is_bad` would object to."""
    seen = set()
    for suspect in re.finditer(_SUSPECTS, text):
        start, end = max(suspect.start() - 4, 0), suspect.end() + 4
        if (stretch := text[start:end]) not in seen:
            seen.add(stretch)
            yield from BADNESS_RE.finditer(text, start, end)


@lru_cache(4096)
def _is_garbled(text: str, start: int, end: int) -> bool:
    """Whether a wrong decoding explains a part of `text[start:end]`."""
    import ftfy.bad_codecs  # noqa: F401  (it registers the sloppy encodings, which have no undefined bytes)

    if _TELLTALES.search(text):
        return True
    for encoding in (_WESTERN, *_OTHERS):
        for meant, span in _spelled(text.encode(encoding, "replace"), start, end):
            is_likely = not _NEVER_ALONE.match(meant) if encoding == _WESTERN else _LIKELY.match(meant)
            if len(meant) > 1 or (is_likely and not _reads_well(text, *span)):
                return True
    # A file that was garbled on Windows and then saved on a Mac has gone wrong twice.
    twice = text.encode(_WESTERN, "replace").decode("macroman").encode(_WESTERN, "replace")
    return any(
        re.match(r"[\xa0-\xff\u2000-\u27ff]", meant) and not _reads_well(text, *span)
        for meant, span in _spelled(twice, start, end)
    )


def _spelled(data: bytes, start: int, end: int) -> Iterator[tuple[str, tuple[int, int]]]:
    """Yields each run of UTF-8 beyond ASCII that overlaps `data[start:end]`, decoded, with its span."""
    for run in _UTF8.finditer(data):
        if run.start() < end and run.end() > start and (meant := run[0].decode(errors="ignore")):
            yield meant, run.span()


def _reads_well(text: str, start: int, end: int) -> bool:
    """Whether `text[start:end]` could be a word's last letters and the marks after it, as in AMANHÃ” or víš…"""
    before, first, rest, after = text[:start][-1:], text[start], text[start + 1 : end], text[end : end + 1]
    if not first.isalpha() or (before.islower() and first.isupper()):
        return False
    if first in "ÂÃÄÅÎÐĂĹ":  # most garbled letters start with one of these
        return before.isupper() and first != "Â" and not rest.strip(_AFTER_A_WORD) and not after.isalpha()
    return not rest.lstrip("šžŠŽ").strip(_BETWEEN_WORDS if after.isalpha() else _AFTER_A_WORD)
