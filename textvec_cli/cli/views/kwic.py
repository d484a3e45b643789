"""Uses of a word: aligned lines that are printed as they are found, or JSON."""

import sys
from collections.abc import Iterable
from contextlib import closing
from functools import partial

import click

from textvec_cli.cli.terminal import Heading, encodable, has_colour, printable, show_json, width_of
from textvec_cli.cli.views.summaries import summarize
from textvec_cli.errors import plural
from textvec_cli.options.context import KwicOptions
from textvec_cli.options.output import Report
from textvec_cli.options.vectorizing import TermOptions
from textvec_cli.pipeline.job import Job
from textvec_cli.tasks.kwic import Contexts, Uses, find_uses


def present(job: Job, word: str, options: KwicOptions, words: TermOptions, report: Report) -> None:
    if report.json:
        _show_json(find_uses(job, word, options, words, _as_records), options.top)
        return
    count = documents = 0
    show = partial(_as_lines, width=options.width, word_width=width_of(word), is_bold=has_colour(sys.stdout))
    with closing(find_uses(job, word, options, words, show)) as found:
        for uses in found:
            sys.stdout.write(encodable("".join(uses.shown[: options.top and options.top - count]), sys.stdout))
            sys.stdout.flush()
            count, documents = count + uses.number, documents + uses.documents
            if options.top and count > options.top:
                summarize([Heading(f"The first {plural(options.top, 'use')} of {word}; there are more")], report, True)
                return
    summarize([Heading(f"{plural(count, 'use')} of {word} in {plural(documents, 'document')}")], report, True)


def _show_json(found: Iterable[Uses[dict[str, str]]], top: int | None) -> None:
    count = documents = 0
    matches: list[dict[str, str]] = []
    for uses in found:
        count, documents = count + uses.number, documents + uses.documents
        matches += uses.shown[: top and top - len(matches)]
    show_json({"count": count, "documents": documents, "matches": matches})


def _as_records(contexts: Contexts) -> list[dict[str, str]]:
    uses = zip(*contexts, strict=True)
    return [{"id": name, "left": left, "match": match, "right": right} for name, left, match, right in uses]


def _as_lines(contexts: Contexts, width: int, word_width: int, is_bold: bool) -> list[str]:
    """The id comes last, so that lines are aligned without knowing the longest id."""
    ids, lefts, matches, rights = map(_on_one_line, contexts)
    lefts = [each.rjust(width)[-width:] if each.isascii() and width else _fitted(each, width, -1) for each in lefts]
    rooms = [max(width + word_width - width_of(match), 0) for match in matches]
    rights = [
        each.ljust(room)[:room] if each.isascii() else _fitted(each, room, 1)
        for each, room in zip(rights, rooms, strict=True)
    ]
    matches = [click.style(match, bold=True) for match in matches] if is_bold else matches
    return list(map("{}{}{}  {}\n".format, lefts, matches, rights, ids))


def _on_one_line(texts: list[str]) -> list[str]:
    flat = [text.replace("\r\n", " ").replace("\n", " ") for text in texts]
    return [text if text.isprintable() else printable(text.replace("\t", " ").replace("\r", " ")) for text in flat]


def _fitted(text: str, cells: int, direction: int) -> str:
    """Cuts or pads the text's end to fill so many cells of a terminal. In direction -1, it does so at the start."""
    text = text[::direction]
    while (excess := width_of(text) - cells) > 0:
        text = text[: -max(excess // 2, 1)]
    return (text + " " * -excess)[::direction]
