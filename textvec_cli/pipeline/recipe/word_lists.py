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
lazy from textvec_cli.storage.tables import FORMAT_OF_SUFFIX

NAMES_OF_ENTRIES = {"entry", "entries", "word", "words", "term", "terms", "phrase", "phrases", "pattern"}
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
            entries += _entries_in(Source(word_list))
        else:
            raise TextvecError(
                f"{with_value(flag, word_list)} is neither a file nor a built-in list. "
                f"The built-in lists are: {', '.join(lists.built_in_names())}."
            )
    return entries


def _entries_in(source: Source) -> Iterable[str]:
    rows = entries_of_table(source)
    return filter(None, lines_of(source)) if rows is None else (row.cells[0] for row in rows)


def entries_of_table(source: Source) -> list[Row] | None:
    """If the file is a table with a column of entries, as `keywords -o x.tsv` writes, returns just that column."""
    if (table_format := FORMAT_OF_SUFFIX.get(source.suffix)) is None:
        return None
    reader = csv.reader((f"{line}\n" for line in _lines_as_written(source)), delimiter=table_format.delimiter)
    try:
        header = [cell.strip().lower() for cell in next(reader, [])]
        if (column := next((at for at, name in enumerate(header) if name in NAMES_OF_ENTRIES), None)) is None:
            return None
        cells = [(reader.line_num, table_format.text_of(row[column])) for row in reader if len(row) > column]
    except csv.Error as error:
        raise TextvecError(f"{source}:{reader.line_num}: it cannot be read ({error}). Mend the line.") from error
    as_entry = lists.as_entry if "score" in header else str  # a star in one of textvec's own terms is no wildcard
    return [Row(number, [as_entry(cell.strip())]) for number, cell in cells if cell.strip()]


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
    return list(map(str.strip, _lines_as_written(source)))


def _lines_as_written(source: Source) -> list[str]:
    try:
        return b"\n".join(source.read().splitlines()).decode().replace("\ufeff", "").split("\n")
    except UnicodeDecodeError as error:
        raise TextvecError(f"{source}: a word list must be UTF-8, and this is not. Save it as UTF-8.") from error
