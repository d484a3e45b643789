"""Regular expressions that users give."""

import re
lazy import shlex

from textvec_cli.errors import TextvecError, in_python, with_value

_PART = r"(?s)\[\^?\]?(?:\\.|[^]\\])*\]|\\.|[^()?+*|]"  # a class, an escape or a character, but no operator
_SEES_EVERYTHING = r"[.^$]|\\[ABZzxuUN0-9]"  # parts that are assumed to match any character
_HAS_COMMENTS = r"\(\?[a-z]*[x#]"  # a bracket in a comment would be mistaken for a character class


def compile_pattern(source: str, flag: str) -> re.Pattern[str]:
    try:
        return re.compile(source)
    except (re.error, OverflowError, RecursionError) as error:
        given = with_value(flag, source if in_python.get() else shlex.quote(source))
        raise TextvecError(
            f"{given} is not a regular expression: {error}. The syntax is that of Python's re module."
        ) from error


def unseen_by(source: str, non_word_characters: str) -> str:
    r"""Returns those of the characters that no part of the valid pattern `source` can match.

    The pattern cannot tell them from the end of the text, so text may be cut at them. Given space, comma and hyphen,
    `\w+(?:-\w+)*` gives space and comma.
    """
    parts = set(re.findall(_PART, source))
    if re.search(_HAS_COMMENTS, source) or any(re.fullmatch(_SEES_EVERYTHING, part) for part in parts):
        return ""
    for part in parts:
        for flags in (re.UNICODE, re.ASCII):  # they differ on \x1c, and the pattern may use both
            non_word_characters = re.sub(part, "", non_word_characters, flags=flags)
    return non_word_characters
