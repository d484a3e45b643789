"""`textvec kwic`: its options, and the uses as JSON or as aligned lines that are printed as they are found."""

from __future__ import annotations

import re
import shutil
import sys
from collections.abc import Iterable
from contextlib import closing
from functools import partial
from typing import NamedTuple

import click

from textvec_cli.cli.command import defines
from textvec_cli.cli.summaries import summarize
from textvec_cli.cli.terminal import Heading, encodable, has_colour, printable, show_json, width_of
from textvec_cli.errors import plural
from textvec_cli.options.declare import names_of
from textvec_cli.options.looking import KwicOptions
from textvec_cli.options.output import Report
from textvec_cli.options.vectorizing import Rules, TermOptions
lazy from textvec_cli.pipeline.job import Job
lazy from textvec_cli.tasks.kwic import Contexts, Uses, find_uses

_NOT_OFFERED = (
    *names_of(Rules),
    "drop_numbers",
    "phrases",
    "dictionary",
    "ngram_range",
    "ngram_breaks",
    "order",
    "field",
)


@defines("WORD CORPUS...", ("width", "top", "where", "stem", "json"), _NOT_OFFERED, reads_corpus=True)
def command(job: Job, word: str, options: KwicOptions, report: Report, words: TermOptions) -> None:
    """Show each use of a word, a wildcard or a phrase in its context, with its document.

    WORD may be several, with commas between them. They match as the word options say, so the number of uses is
    the count that a vocabulary has. In a script without spaces, the characters are found wherever they stand.

    Examples:
        textvec kwic liberty speeches/ --width 50
        textvec kwic 'econom*' speeches/ | head
        textvec kwic 'special effects' reviews.jsonl --where label=neg
    """

    present(job, word, options, words, report)


_GAP = "  "  # before the id
_USUAL_ID, _LEAST_CONTEXT = 12, 8  # in cells of a terminal
_WHITE_SPACE = re.compile(r"[^\S\x1c-\x1f]+")


class _Layout(NamedTuple):
    """The cells that each part of a line takes."""

    left: int
    match_and_right: int
    columns: int | None  # of the terminal, if lines have to fit it


def present(job: Job, word: str, options: KwicOptions, words: TermOptions, report: Report) -> None:
    if report.json:
        _show_json(find_uses(job, word, options, words, _as_records), options.top)
        return
    count = in_vocabulary = documents = 0
    show = partial(_as_lines, layout=_layout(word, options), is_bold=has_colour(sys.stdout))
    with closing(find_uses(job, word, options, words, show)) as found:
        for uses in found:
            sys.stdout.write(encodable("".join(uses.shown[: options.top and options.top - count]), sys.stdout))
            sys.stdout.flush()
            count, documents = count + uses.number, documents + uses.documents
            in_vocabulary += uses.in_vocabulary
            if options.top and count > options.top:
                summarize([Heading(f"The first {plural(options.top, 'use')} of {word}; there are more")], report, True)
                return
    title = f"{plural(count, 'use')} of {word} in {plural(documents, 'document')}"
    if in_vocabulary < count:
        title += f"; a vocabulary counts {in_vocabulary:,} of them, and cuts the others into other words"
    if not count and re.search(r"\s|[，、]", word):
        title += ". A phrase is found only with the marks that the text has in it. For several words, write a,b"
    summarize([Heading(title)], report, True)


def _show_json(found: Iterable[Uses[dict[str, str]]], top: int | None) -> None:
    count = in_vocabulary = documents = 0
    matches: list[dict[str, str]] = []
    for uses in found:
        count, documents = count + uses.number, documents + uses.documents
        in_vocabulary += uses.in_vocabulary
        matches += uses.shown[: top and top - len(matches)]
    show_json({"count": count, "in_vocabulary": in_vocabulary, "documents": documents, "matches": matches})


def _as_records(contexts: Contexts) -> list[dict[str, str]]:
    uses = zip(*contexts, strict=True)
    return [{"id": name, "left": left, "match": match, "right": right} for name, left, match, right in uses]


def _layout(word: str, options: KwicOptions) -> _Layout:
    """On a terminal the context narrows to fit it, unless the user has asked for a width."""
    width, word_width = options.width, max(map(width_of, word.split(",")))
    if not sys.stdout.isatty() or options.is_given("width"):
        return _Layout(width, word_width + width, None)
    columns = shutil.get_terminal_size().columns
    width = max(min(width, (columns - word_width - len(_GAP) - _USUAL_ID) // 2), 0)
    return _Layout(width, word_width + width, columns)


def _as_lines(contexts: Contexts, layout: _Layout, is_bold: bool) -> list[str]:
    """The id comes last, so that lines are aligned without knowing the longest id."""
    ids = [name if name.isprintable() else printable(name) for name in contexts.ids]
    lefts, matches, rights = map(_on_one_line, contexts[1:])
    width, rooms = layout.left, [layout.match_and_right] * len(ids)
    if layout.columns is not None:  # a long id takes room from the right context, and then loses its own start
        free = max(layout.columns - width - len(_GAP), 2)
        most = free - min(layout.match_and_right - width + _LEAST_CONTEXT, free // 2)
        ids = [name if width_of(name) <= most else "…" + _fitted(name, most - 1, -1) for name in ids]
        rooms = [min(layout.match_and_right, free - width_of(name)) for name in ids]
        matches = [
            each if width_of(each) <= room else _fitted(each, room, 1)
            for each, room in zip(matches, rooms, strict=True)
        ]
    lefts = [each.rjust(width)[-width:] if each.isascii() and width else _fitted(each, width, -1) for each in lefts]
    rooms = [max(room - width_of(match), 0) for match, room in zip(matches, rooms, strict=True)]
    rights = [
        each.ljust(room)[:room] if each.isascii() else _fitted(each, room, 1)
        for each, room in zip(rights, rooms, strict=True)
    ]
    matches = [click.style(match, bold=True) for match in matches] if is_bold else matches
    return list(map(f"{{}}{{}}{{}}{_GAP}{{}}\n".format, lefts, matches, rights, ids))


def _on_one_line(texts: list[str]) -> list[str]:
    return [
        text if text.isprintable() and "  " not in text else printable(_WHITE_SPACE.sub(" ", text)) for text in texts
    ]


def _fitted(text: str, cells: int, direction: int) -> str:
    """Cuts or pads the text's end to fill so many cells of a terminal. In direction -1, it does so at the start."""
    text = text[::direction]
    while (excess := width_of(text) - cells) > 0:
        text = text[: -max(excess // 2, 1)]
    return (text + " " * -excess)[::direction]
