"""Reading the word lists and small tables that options name: built-in lists, files and comma-separated words."""

import csv
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from textvec_cli.corpus.files.sources import STANDARD_STREAM, Source, readable_name
from textvec_cli.errors import TextvecError, with_value
from textvec_cli.options.declare import Options, WordList
from textvec_cli.text import lists

_DELIMITERS = "\t,;"


class Row(NamedTuple):
    number: int
    cells: list[str]  # without the empty ones at its end


def files_named_by(groups: Iterable[Options]) -> list[str]:
    """The files that these options say to read."""
    paths = []
    for options in groups:
        paths += options.values_of_kind("input")
        paths += [path for path in options.values_of_kind("list") if not lists.built_in_name(path)]
    return paths


def entries_of(flag: str, word_lists: Iterable[WordList]) -> list[str]:
    entries: list[str] = []
    for word_list in word_lists:
        if not isinstance(word_list, str):
            entries += word_list
        elif name := lists.built_in_name(word_list):
            entries += lists.built_in(name)
        elif word_list == STANDARD_STREAM or os.path.exists(word_list):
            entries += filter(None, lines_of(Source(word_list)))
        else:
            raise TextvecError(
                f"{with_value(flag, word_list)} is neither a file nor a built-in list. "
                f"The built-in lists are: {', '.join(lists.built_in_names())}."
            )
    return entries


def title_of(word_lists: Iterable[WordList]) -> str:
    """Names the lists in a saved file, which must not hold a path."""
    return ", ".join(
        lists.built_in_name(each) or readable_name(os.path.basename(each)) if isinstance(each, str) else "(a list)"
        for each in word_lists
    )


def comma_separated(values: Iterable[WordList]) -> list[str]:
    words = (word for value in values for word in (value.split(",") if isinstance(value, str) else value))
    return list(filter(None, map(str.strip, words)))


def replacement_pairs(replace: str | Mapping[str, str]) -> list[tuple[str, str, str]]:
    """Returns (place, old, new) for each pair of `--replace`. The place, such as `pairs.txt:3`, is for errors."""
    if not isinstance(replace, str):
        return [("replace", old, new) for old, new in replace.items()]
    pairs = []
    for number, line in enumerate(lines_of(Source(replace)), 1):
        if len(words := line.split()) == 2:
            pairs.append((f"{replace}:{number}", words[0], words[1]))
        elif words:
            raise TextvecError(f"{replace}:{number}: a line needs a word and its replacement, as in: ran run")
    return pairs


def table_rows(source: Source, lines: list[str]) -> Iterator[Row]:
    """Yields the non-empty rows of a small table, one for each line. The delimiter is the one that most lines have."""
    unquoted = [re.sub('"[^"]*"', "", line) if '"' in line else line for line in lines]
    usual = max(_DELIMITERS, key=lambda delimiter: sum(delimiter in line for line in unquoted))
    is_first = True
    for number, (line, bare) in enumerate(zip(lines, unquoted, strict=True), 1):
        # A header that was added by hand may have a comma, though the other lines have tabs.
        delimiter = next((each for each in usual + _DELIMITERS * is_first if each in bare), usual)
        try:
            is_quoted = '"' in line
            [cells] = (
                csv.reader([line], delimiter=delimiter, strict=True, skipinitialspace=True)
                if is_quoted
                else [line.split(delimiter)]
            )
        except csv.Error as error:
            raise TextvecError(f"{source}:{number}: its quotes do not pair up ({error}). Mend the line.") from error
        if any(cells := [cell.strip() for cell in cells]) and not line.startswith("sep="):
            yield Row(number, cells[: max(at for at, cell in enumerate(cells) if cell) + 1])
            is_first = False


def lines_of(source: Source) -> list[str]:
    try:
        return list(map(str.strip, b"\n".join(source.read().splitlines()).decode().replace("\ufeff", "").split("\n")))
    except UnicodeDecodeError as error:
        raise TextvecError(f"{source}: a word list must be UTF-8, and this is not. Save it as UTF-8.") from error
