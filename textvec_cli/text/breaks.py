"""Breaks: the marks and blank lines that no phrase crosses, nor any n-gram under `--ngram-breaks`.

The patterns here search UTF-8 bytes, since the engine uses them too.
"""

import re
import string
from collections.abc import Iterator
from functools import cache, lru_cache

from textvec_cli.text.scripts import PLAIN_FORM
from textvec_cli.text.tokenizers import PATTERN, Tokenizer

SENTENCE_MARKS, OPENING_BRACKETS, CLOSING_BRACKETS = ".!?;:", "([{", ")]}"
#: These are breaks wherever they stand. A comma is one too, unless it is between digits.
SINGLE_MARKS = SENTENCE_MARKS + OPENING_BRACKETS + CLOSING_BRACKETS
#: A hyphen is a dash if it is doubled or has a space beside it. One that ends a line may be inside a word.
DASH = rb"-(?:-+|(?<=\s-)|(?= ))"
BLANK_LINE = rb"\n[ \t\r]*\n"
#: The signs that people type for the apostrophe of `won't`.
APOSTROPHES = "'’`´"

_CLOSING_QUOTES, _OPENING_QUOTES = "\"'”’»", "\"'“‘«„"
_SPACES = string.whitespace.encode()
_MARKS_TO_SPACES = dict.fromkeys(map(ord, [*SINGLE_MARKS, *PLAIN_FORM, ",", "-"]), " ")


def marks_part_words(splitter: Tokenizer) -> bool:
    """Whether a mark is never part of a word. If it may be, as in a URL, it is a break only beside white space."""
    return set(SINGLE_MARKS) <= set(splitter.separators) and splitter.settings.tokenizer != PATTERN


def wide_marks_that_part_words(splitter: Tokenizer) -> str:
    """The marks outside ASCII that are never part of a word, and so are breaks wherever they stand."""
    if not (splitter.knows_scripts or marks_part_words(splitter)):
        return ""
    return "".join(mark for mark in PLAIN_FORM if mark not in splitter.marks_in_words)


def with_plain_marks(text: bytes, splitter: Tokenizer) -> bytes:
    """Returns the text with its wide marks in ASCII. Spaces fill the bytes that are left, so no word moves."""
    if splitter.settings.keep_hyphens and marks_part_words(splitter):  # or `so--far` would be one piece
        text = re.sub(b"--+", lambda dash: b"-".ljust(len(dash[0])), text)
    if text.isascii() or not (marks := wide_marks_that_part_words(splitter)):
        return text
    return re.sub(_one_of(marks), lambda mark: _padded(mark[0]), text)


def marks_in(text: bytes, splitter: Tokenizer) -> Iterator[tuple[int, str]]:
    """Yields the place and the mark of each break, in order. The text can be cut there without changing a word.

    The text must have been through `with_plain_marks`, and have a space at each end. A dash is given as `-`, and a
    blank line as a line feed.
    """
    if marks_part_words(splitter):
        comma = rb",(?:(?<![0-9],)|(?![0-9]))"
        for match in re.finditer(b"|".join([_one_of(SINGLE_MARKS), comma, DASH, BLANK_LINE]), text):
            yield place_of(match), chr(match[0][0])
        return
    for match in re.finditer(_marks_beside_spaces(), text):
        if match.lastgroup != "closing" or text[match.end()] in _SPACES:
            for mark in _marks_of_run(match[0]):
                yield match.end() if match.lastgroup == "closing" else match.start(), mark


def place_of(mark: re.Match[bytes]) -> int:
    """Where to cut the text at a mark. Under `--keep-hyphens` a dash sticks to the word that it touches."""
    is_stuck_to_its_left = mark[0][0] == ord("-") and mark.string[mark.start() - 1] not in _SPACES
    return mark.end() if is_stuck_to_its_left else mark.start()


def starts_of_nt(text: str) -> set[int]:
    """Where the apostrophe of each `n't` stands."""
    return {match.start() for match in re.finditer(f"[{APOSTROPHES}](?<=[nN].)[tT](?![0-9A-Za-z])", text)}


def without_marks(text: str) -> str:
    """Returns the text with a space in place of each mark and hyphen."""
    return text.translate(_MARKS_TO_SPACES)


@cache
def _marks_beside_spaces() -> bytes:
    """Matches a blank line, the marks that start a word, or a run of marks that may end one."""
    wide_openers = "".join(mark for mark, plain in PLAIN_FORM.items() if plain in OPENING_BRACKETS)
    opening = _one_of(OPENING_BRACKETS + wide_openers + _OPENING_QUOTES)
    others = "".join(mark for mark in PLAIN_FORM if mark not in wide_openers)
    closing = b"%s|%s" % (_one_of(SENTENCE_MARKS + CLOSING_BRACKETS + "," + others + _CLOSING_QUOTES), DASH)
    runs = rb"%s|(?<=\s)(?:%s)++|(?P<closing>(?:%s)++)" % (BLANK_LINE, opening, closing)
    return rb"(?![\w ])(?:%s)" % runs  # the look ahead only saves time


@lru_cache(1 << 12)
def _marks_of_run(run: bytes) -> list[str]:
    plain = "".join(PLAIN_FORM.get(mark, mark) for mark in run.decode())
    return [mark[0] for mark in re.findall(rf"[{re.escape(SINGLE_MARKS)},]|-+|\n\s*", plain)]


def _one_of(characters: str) -> bytes:
    return "|".join(map(re.escape, characters)).encode()


@cache
def _padded(wide_mark: bytes) -> bytes:
    plain, size = PLAIN_FORM[wide_mark.decode()].encode(), len(wide_mark)
    if plain == b"-":
        return plain.center(size)
    return plain.rjust(size) if plain.decode() in OPENING_BRACKETS else plain.ljust(size)
