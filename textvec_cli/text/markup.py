"""Stripping HTML and XML from text, and naming the markup that a text holds.

Python's `html.parser` is not used, since it would lose CDATA sections, and the words of `i<n and k>0`.
"""

import re
lazy import html
lazy from html.entities import html5

_NAME = r"[a-z_][a-z0-9_:-]*+(?:\.[0-9])?"
_BARE_ATTRIBUTE = r"""(?: allowfullscreen|async|autofocus|autoplay|border|checked|compact|controls|crossorigin|defer
    |disabled|download|hidden|ismap|itemscope|loop|multiple|muted|noresize|noshade|novalidate|nowrap|open|playsinline
    |readonly|required|reversed|selected|[a-z]++[-:][\w:.-]*+ )"""
# What follows a tag's name has to look like attributes: none, a name with a value, or names that need no value.
_ATTRIBUTES = rf"""
    (?= (?:\s++{_BARE_ATTRIBUTE}(?=[\s/>]))*+ (?: \s*+/?> | \s++[^\s<>=]++\s*+=(?!=) ) | \s[^<>]*?=["'] )
    (?: [^<>=]++ | =\s*+"[^"]*+"(?=[\s/>]) | =\s*+'[^']*+'(?=[\s/>]) | = ){{0,200}}+ >
"""
# No branch scans past the next opening of its own kind, so an unclosed one cannot make the search quadratic.
_MARKUP = rf"""(?isx)
    < (?: /? (?P<inside_words> b|i|u|em|strong|wbr ) (?=[\s/>]) {_ATTRIBUTES}
        | (?P<not_text> script|style|teiHeader ) \b [^<>]* > (?:(?!<(?P=not_text)).)*? </(?P=not_text)\s*>
        | /? {_NAME} {_ATTRIBUTES}
        | !-- (?:(?!<!--).)*? -->
        | !\[CDATA\[
        | [!?] [^<>]* >
      )
"""
_TAG = rf"(?isx) < (/?) ({_NAME}) (?=([^<>]{{0,999}}/>)|) {_ATTRIBUTES}"
_HTML_TAG_NAMES = """
    a abbr article aside b big blockquote body br button caption center cite code col dd del div dl dt em embed
    figcaption figure font footer form h1 h2 h3 h4 h5 h6 head header hr html i iframe img input ins label li link main
    meta nav noscript object ol option p pre s script section select small source span strike strong style sub sup svg
    table tbody td textarea tfoot th thead title tr tt u ul video wbr
"""
_HTML_TAGS = frozenset(_HTML_TAG_NAMES.split())
_COMMON_TAG = r"(?i)</[a-z][a-z0-9]*>|<br ?/?>|<p>"
_QUOTED_CODE = r"(?s)```.*?```|`[<&\\][^`\n]{0,80}`"
_MODELS_TAGS = ("think", "thinking", "thought", "reasoning", "answer", "tool_call", "tool_response", "tools")
_ESCAPES = {
    r"\u escapes": r"\\(?:u(?!00[01])[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5})",
    r"\x escapes": r"\\x(?:[c-fC-F][0-9a-fA-F]\\x[89abAB][0-9a-fA-F]|[aA]0)",
    # Only between sentences, since a path or a LaTeX command may start with \n too.
    r"\n escapes": r"\\n(?:\\n|(?<=[.!?:,]\\n)[A-Z ])|\\r\\n",
}
# Signs that a text means its escapes: it has code, quotes an escape by itself, or speaks of them.
_MEANS_ESCAPES = r"""(?x)
    (?: \w\( | [=+]\ ? | \[ | ":\ ? | (?:return|echo|printf?|-e|<<)\  ) [bfru]{0,2} ["']
    | \[ \^? [\w-]{0,20} \\[ux] | \\u[0-9a-fA-F]{4} - \\u | ["'/] (?:\\\w{1,9}){1,2} ["'/] | \);
    | (?i: unicode | code\ ?point | escape\ (?:seq|char|code) | regex | newline | line\ (?:break|ending) )
"""


def strip_html(text: str) -> str:
    """Tags, comments, scripts and styles become a space, and entities are decoded. `a < b` stays.

    Tags that may stand inside a word, as in `<b>T</b>he`, leave nothing.
    """
    if "<" in text:
        text = text.replace("]]>", " ") if "<![CDATA[" in text else text
        text = re.sub(_MARKUP, lambda match: "" if match["inside_words"] else " ", text)
    if "&" in text:
        # Cut numeric entities to eight digits, which is already out of range. Python refuses to convert thousands.
        text = html.unescape(re.sub(r"&#0*([0-9]{1,8})[0-9]*", r"&#\1", text) if "&#" in text else text)
    return text


def tags_and_entities(text: str) -> list[str]:
    """The kinds of markup in a text, such as `<br>` and `&amp;`. A bare `<name>` counts only if HTML has that tag."""
    kinds, text = set(), _without_quoted_code(text)
    for slash, name, closes_itself in set(re.findall(_TAG, text)) if "<" in text else ():
        if name.lower() in _HTML_TAGS:
            if not _is_a_generic_type(name, text):
                kinds.add(f"<{name.lower()}>")
        elif (slash or closes_itself) and not (name in _MODELS_TAGS and f"<{name}>" in text):
            kinds.add("other tags")
    if "&" in text:
        for name in set(re.findall(r"&(#[0-9]{1,8};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,30};)", text)):
            if name[0] == "#" or name in html5:
                kinds.add("numeric entities" if name[0] == "#" else f"&{name}")
    return sorted(kinds)


def _is_a_generic_type(name: str, text: str) -> bool:
    """Whether this name stands only as in `List<Object>`. Old HTML has `<BR>` and `<Br>` straight after a word too."""
    return len(name) > 2 and name.istitle() and not re.search(rf"(?<!\w)<{name}\b|</{name}\b", text)


def undecoded_escapes(text: str) -> list[str]:
    """The kinds of backslash escapes that stand in a text where their characters should."""
    if "\\" not in text:
        return []
    text = _without_quoted_code(text)
    kinds = [kind for kind, pattern in _ESCAPES.items() if re.search(pattern, text)]
    return [] if kinds and re.search(_MEANS_ESCAPES, text) else kinds


def _without_quoted_code(text: str) -> str:
    return re.sub(_QUOTED_CODE, " ", text) if "`" in text else text


def has_markup(text: str) -> bool:
    return "<" in text and re.search(_COMMON_TAG, text) is not None
