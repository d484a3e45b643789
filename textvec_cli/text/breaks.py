"""Breaks: the places in a text that no phrase crosses, nor any n-gram under `--ngram-breaks`."""

import re
import string

from textvec_cli.text.tokenizers import PATTERN, Tokenizer

MARKS = ".!?;:"
#: Their kin in Greek, Armenian, Arabic, Indic, Myanmar, Ethiopic, Khmer and East Asian writing, and the ellipsis.
WIDE_MARKS = "\u037e\u0387։؛؟۔।॥။።፤፥፦፧។…‼⁇⁈⁉。｡．！？；："
BLANK_LINE = r"\n[ \t\r]*\n"

_CLOSERS = "\"')]}”’»"
_SPACE = f"[{string.whitespace}]"


def marks_part_words(splitter: Tokenizer) -> bool:
    """Whether a mark is never part of a word. If it may be, it is a break only before a space."""
    return set(MARKS) <= set(splitter.separators) and splitter.settings.tokenizer != PATTERN


def wide_marks_part_words(splitter: Tokenizer) -> bool:
    return splitter.knows_scripts or marks_part_words(splitter)


def break_pattern(splitter: Tokenizer) -> str:
    """Each match ends at a break. Marks are alternatives, not a class, so that it can be encoded to search bytes."""
    if marks_part_words(splitter):
        return f"[{MARKS}]|{BLANK_LINE}"
    marks, closers = ("|".join(map(re.escape, each)) for each in (MARKS + WIDE_MARKS, _CLOSERS))
    return rf"(?:{marks})(?:{closers})*+(?={_SPACE}|\Z)|{BLANK_LINE}"


def with_plain_marks(text: bytes, splitter: Tokenizer) -> bytes:
    """Each wide mark becomes a full stop, padded with spaces so that no word moves."""
    if text.isascii() or not wide_marks_part_words(splitter):
        return text
    return re.sub("|".join(WIDE_MARKS).encode(), lambda mark: b".".ljust(len(mark[0])), text)


def stretches(text: str, splitter: Tokenizer) -> list[str]:
    """The text, cut at each break."""
    text = with_plain_marks(text.encode(), splitter).decode()
    ends = [match.end() for match in re.finditer(break_pattern(splitter), text)]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]
