"""`textvec kwic`: its options, and the uses as aligned lines, a table or JSON."""

from __future__ import annotations

import re
import shutil
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import click

from textvec_cli.cli import tables
from textvec_cli.cli.command import defines
from textvec_cli.cli.tables import DataTable
from textvec_cli.cli.terminal import Heading, encodable, has_colour, printable, show_json, width_of
from textvec_cli.errors import plural
from textvec_cli.options.declare import names_of
from textvec_cli.options.looking import KwicOptions
from textvec_cli.options.output import TableReport
from textvec_cli.options.vectorizing import Rules, TermOptions
lazy from textvec_cli.pipeline.job import Job
lazy from textvec_cli.storage.tables import FieldValues, TableFormat, Values, with_fields
lazy from textvec_cli.tasks.kwic import Contexts, Uses, fields_to_show, find_uses

_NOT_OFFERED = (
    *names_of(Rules),
    "drop_numbers",
    "phrases",
    "dictionary",
    "ngram_range",
    "ngram_breaks",
    "order",
)


@defines("WORD CORPUS...", ("width", "top", "where", "stem", "field", "tsv"), _NOT_OFFERED, reads_corpus=True)
def command(job: Job, word: str, options: KwicOptions, report: TableReport, words: TermOptions) -> None:
    """Show each use of a word, a wildcard or a phrase in its context, with its document.

    WORD may be several, with commas between them, and * stands for any letters. They match as the word options say,
    so the number of uses is the count that a vocabulary has. In a script without spaces, the characters are found
    wherever they stand.

    Examples:
        textvec kwic liberty speeches/ --width 50
        textvec kwic 'econom*' speeches/ | head
        textvec kwic 'special effects' reviews.jsonl --where label=neg
        textvec kwic '*tion' speeches.csv --field year -o uses.tsv
    """
    report = tables.settled(report)
    path, totals = tables.table_path(report), _Totals()
    fields = with_fields(_HEADER, fields_to_show(job))[len(_HEADER) :]

    def found[Shown](show: Callable[[Contexts], list[Shown]]) -> closing[Generator[list[Shown]]]:
        return closing(totals.shown_of(find_uses(job, word, options, words, show), options.top, report.json))

    def lines(table_format: TableFormat) -> Iterator[str]:
        with found(partial(_as_table_lines, table_format)) as batches:
            yield from ("\n".join([*batch, ""]) for batch in batches)

    if report.json:
        with found(_as_tuples) as uses:
            _present_json(list(chain.from_iterable(uses)), totals, fields, path)
    elif path:
        DataTable([*_HEADER, *fields], lines).write(path)
    else:
        with found(partial(_as_lines, layout=_layout(word, options), is_bold=has_colour(sys.stdout))) as batches:
            for batch in batches:
                sys.stdout.write(encodable("".join(batch), sys.stdout))
                sys.stdout.flush()
    if not report.json:
        tables.summarize_table(Heading(totals.in_words(word, options.top)), [], report)


_HEADER = ("id", "left", "match", "right", "label")
_GAP = "  "  # before the id
_USUAL_ID, _LEAST_CONTEXT = 12, 8  # in cells of a terminal
_WHITE_SPACE = re.compile(r"[^\S\x1c-\x1f]+")


class _Layout(NamedTuple):
    """The cells that each part of a line takes."""

    left: int
    match_and_right: int
    columns: int | None  # of the terminal, if lines have to fit it


@dataclass
class _Totals:
    count: int = 0
    in_vocabulary: int = 0
    documents: int = 0

    def shown_of[Shown](
        self, found: Generator[Uses[Shown]], top: int | None, counts_all: bool
    ) -> Generator[list[Shown]]:
        """Adds the uses up, and yields the first `top` of them. It then ends the search, unless it `counts_all`."""
        is_counted = False  # whether the last shard's document is, since a long one comes in several shards
        with closing(found):
            for uses in found:
                is_counted &= uses.goes_on
                yield uses.shown[: top and max(top - self.count, 0)]
                self.count += uses.number
                self.documents += 0 if is_counted else uses.documents
                is_counted |= uses.number > 0
                self.in_vocabulary += uses.in_vocabulary
                if top and self.count > top and not counts_all:
                    return

    def in_words(self, word: str, top: int | None) -> str:
        if top and self.count > top:
            return f"The first {plural(top, 'use')} of {word}; there are more"
        title = f"{plural(self.count, 'use')} of {word} in {plural(self.documents, 'document')}"
        if self.in_vocabulary < self.count:
            title += f"; a vocabulary counts {self.in_vocabulary:,} of them, and cuts the others into other words"
        if not self.count and re.search(r"\s|[，、]", word):
            title += ". A phrase is found only with the marks that the text has in it. For several words, write a,b"
        return title


def _as_tuples(contexts: Contexts) -> list[tuple[Any, ...]]:
    return list(zip(*contexts[:-1], *contexts.fields, strict=True))


def _present_json(uses: list[tuple[Any, ...]], totals: _Totals, fields: list[str], path: str | None) -> None:
    header = [*_HEADER, *fields]
    if path:
        ids, lefts, matches, rights, labels, *values = ([use[at] for use in uses] for at in range(len(header)))
        DataTable.of_batches(header, [_columns(Contexts(ids, lefts, matches, rights, labels, values))]).write(path)
    show_json(vars(totals) | {"matches": [dict(zip(header, use, strict=True)) for use in uses]})


def _as_table_lines(table_format: TableFormat, contexts: Contexts) -> list[str]:
    return table_format.lines(_columns(contexts))


def _columns(contexts: Contexts) -> list[Values]:
    """A run of white space is one space, as on the terminal, so each use is one line for `sort` and `head`."""
    texts = (
        [text if text.isprintable() and "  " not in text else _WHITE_SPACE.sub(" ", text) for text in column]
        for column in (contexts.lefts, contexts.matches, contexts.rights)
    )
    return [contexts.ids, *texts, contexts.labels, *map(FieldValues, contexts.fields)]


def _layout(word: str, options: KwicOptions) -> _Layout:
    """On a terminal the context narrows to fit it, unless the user has asked for a width."""
    width, word_width = options.width, max(map(width_of, word.split(",")))
    if not sys.stdout.isatty() or options.is_given("width"):
        return _Layout(width, word_width + width, None)
    columns = shutil.get_terminal_size().columns
    width = max(min(width, (columns - word_width - len(_GAP) - _USUAL_ID) // 2), 0)
    return _Layout(width, word_width + width, columns)


def _as_lines(contexts: Contexts, layout: _Layout, is_bold: bool) -> list[str]:
    """The id and any fields come last, so that lines are aligned without knowing the longest id."""
    ids = contexts.ids
    if contexts.fields:
        ids = [_GAP.join(filter(None, names)) for names in zip(ids, *contexts.fields, strict=True)]
    ids = [name if name.isprintable() else printable(name) for name in ids]
    lefts, matches, rights = map(_on_one_line, (contexts.lefts, contexts.matches, contexts.rights))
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
