"""HTML in text."""

import re

# No branch scans past the next opening of its own kind, so an unclosed one cannot make the search quadratic.
_MARKUP = r"""(?isx)
    < (?: !-- (?:(?!<!--).)*? -->
        | (script|style)\b [^<>]* > (?:(?!<\1).)*? </\1\s*>
        | (?: /?[a-z][a-z0-9:-]*+(?=[\s/>]) | [!?] ) [^<>]* >
      )
"""
_COMMON_TAG = r"(?i)</[a-z][a-z0-9]*>|<br ?/?>|<p>"


def strip_html(text: str) -> str:
    """Tags, comments, scripts and styles become a space, and entities are decoded. `a < b` stays."""
    if "<" in text:
        text = re.sub(_MARKUP, " ", text)
    if "&" in text:
        import html

        text = html.unescape(text)
    return text


def has_markup(text: str) -> bool:
    return "<" in text and re.search(_COMMON_TAG, text) is not None
