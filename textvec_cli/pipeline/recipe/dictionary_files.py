"""Reading a dictionary's file: a table of categories and entries, or a `.dic` in LIWC's form."""

import re
from typing import NamedTuple

from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.records import MISSING_CELLS
from textvec_cli.errors import TextvecError, plural, some, warn
from textvec_cli.model.fields import as_number
from textvec_cli.pipeline.recipe.word_lists import NAMES_OF_ENTRIES, Row, lines_of, table_rows
from textvec_cli.text.unicode import folded

NAMES_OF_ENTRIES |= {"token", "tokens", "keyword", "keywords", "lemma"}
_NAMES_OF_CATEGORIES = {"category", "categories", "key", "label", "topic", "sentiment", "polarity", "emotion", "class"}
#: LIWC lets an entry depend on its neighbours. LIWC 2007 writes `<of>2/1` or `(02 134)2/1` among the numbers.
_CONDITIONAL_NUMBER = r"(<[^<>]*>|\([^()]*\))[0-9]+(/[0-9]+)?"
#: Later versions write `(to) like` or `(53) like*` as the entry.
_CONDITIONAL_ENTRY = r"(^|\s)\([^()]+\)(\s|$)"


def read_dictionary(source: Source) -> list[tuple[str, list[str]]]:
    """Returns pairs of a category and some of its entries, in the file's order. A category may come several times."""
    lines = lines_of(source)
    return _read_liwc(source, lines) if next(filter(None, lines), "") == "%" else _read_table(source, lines)


class _Columns(NamedTuple):
    category: int
    entry: int


def _read_table(source: Source, lines: list[str]) -> list[tuple[str, list[str]]]:
    rows = list(table_rows(source, lines))
    titles = next((at for at, row in enumerate(rows) if len(row.cells) > 1), 0)  # the rows of one cell above a header
    header = list(map(folded, rows[titles].cells)) if rows else []
    below = [row for row in rows[titles + 1 :] if list(map(folded, row.cells)) != header]
    named = _named_columns(source, header, below)
    columns, width, rows = (named, len(header), below) if named else (_Columns(0, 1), 2, rows)
    for number, cells in rows:
        if named and len(cells) > width:
            raise TextvecError(
                f"{source}:{number}: the line has {len(cells)} cells, and the header {width}. "
                "Name every column in the header, or put an entry that holds a comma in quotes."
            )
        if not max(columns) < len(cells) <= width or not all(cells[at] for at in columns):
            example = "money,econom*" if columns.category < columns.entry else "econom*,money"
            others = ". If the file has other columns, give it a header that names category and word" * (not named)
            raise TextvecError(f"{source}:{number}: a line needs a category and an entry, as in {example}{others}.")
    categories, entries = ([row.cells[at] for row in rows] for at in columns)
    if named:
        _require_every_line_to_count(source, header, rows, columns)
    elif len(set(map(folded, categories))) > len(set(map(folded, entries))) or _are_numbers(entries):
        raise TextvecError(
            f"{source} has no header, and its first column looks more like words than categories: "
            f"{some(dict.fromkeys(categories), 3)}. If they are the words, add the first line `word,category`. "
            "If they are the categories, add `category,word`."
        )
    return [(category, [entry]) for category, entry in zip(categories, entries, strict=True)]


def _are_numbers(cells: list[str]) -> bool:
    return bool(cells) and all(as_number(cell) is not None for cell in cells)


def _named_columns(source: Source, header: list[str], rows: list[Row]) -> _Columns | None:
    """Returns the columns that a header names, or None if the first row is not a header."""
    entries = [at for at, name in enumerate(header) if name in NAMES_OF_ENTRIES]
    categories = [at for at, name in enumerate(header) if name in _NAMES_OF_CATEGORIES]
    if categories and not entries and "value" in header:  # as in `key,value`
        entries = [header.index("value")]
    others = [at for at, name in enumerate(header) if name and at not in entries]
    if not entries or (not categories and len(header) == 2 and _starts_a_category(header, rows)):
        return None
    categories = categories or others
    if len(categories) > 1 and "category" in header:
        categories = [header.index("category")]
    if len(entries) > 1 and not categories and len(header) == 2:  # as in `term,word`, which has no column to spare
        return None
    for kind, found, name in (("entries", entries, "word"), ("categories", categories, "category")):
        if len(found) != 1:
            raise TextvecError(
                f"{source}: its header ({some(filter(None, header))}) does not say which one column holds the {kind}. "
                f"Name that column {name}{', and rename the others' * (kind == 'entries')}."
            )
    return _Columns(categories[0], entries[0])


def _starts_a_category(first_row: list[str], rows: list[Row]) -> bool:
    """In `grammar,word` above `grammar,verb`, the first row is no header: its first cell comes again as a category."""
    return first_row[0] not in NAMES_OF_ENTRIES and any(folded(row.cells[0]) == first_row[0] for row in rows)


def _require_every_line_to_count(source: Source, header: list[str], rows: list[Row], columns: _Columns) -> None:
    def values(column: int) -> set[str]:
        return {row.cells[column] if column < len(row.cells) else "" for row in rows}

    if rows and values(columns.category) <= MISSING_CELLS:
        raise TextvecError(
            f"{source}: its column {header[columns.category]} has no values. Name the column of categories category."
        )
    for column, name in enumerate(header):  # the NRC lexicon lists every word under every emotion, with a 0 or a 1
        if name and column not in columns and values(column) == {"0", "1"}:
            raise TextvecError(
                f"{source}: its column {name} holds 0 and 1, which may say whether a line counts. "
                "Remove the lines that do not count, or else remove the column."
            )


def _read_liwc(source: Source, lines: list[str]) -> list[tuple[str, list[str]]]:
    """Reads a LIWC `.dic`: numbered categories between two lines of %, then entries with their categories' numbers."""
    categories: dict[int, tuple[str, list[str]]] = {}
    conditional, fences = [], 0
    for number, line in enumerate(lines, 1):
        if line == "%" and fences < 2:
            fences += 1
        elif line and fences == 1:
            if not (match := re.fullmatch(r"([0-9]{1,9})\s+(\S.*)", line)) or int(match[1]) in categories:
                raise TextvecError(
                    f"{source}:{number}: a category needs a number of its own and a name, as in: 1 money"
                )
            categories[int(match[1])] = match[2], []
        elif line:
            plain, conditions = re.subn(rf"(?<=\s){_CONDITIONAL_NUMBER}", "", line)
            entry, codes = _entry_and_codes(plain)
            if not (codes or conditions) or not all(
                re.fullmatch("[0-9]{1,9}", code) and int(code) in categories for code in codes
            ):
                raise TextvecError(f"{source}:{number}: an entry needs the numbers of listed categories, as in: cash 1")
            is_conditional = " " in entry and re.search(_CONDITIONAL_ENTRY, entry)
            conditional += [entry] if conditions or is_conditional else []
            for code in () if is_conditional else codes:
                categories[int(code)][1].append(entry)
    if fences < 2:
        raise TextvecError(f"{source}:{len(lines)}: the list of categories has no end. Close it with a line of %.")
    if conditional:
        warn(f"{source}: passed over the conditions of {plural(len(conditional), 'line')}: {some(conditional)}.")
    return list(categories.values())


def _entry_and_codes(line: str) -> tuple[str, list[str]]:
    """Splits "ice cream 1 2" into "ice cream" and ["1", "2"]. If the line has a tab, the entry ends there."""
    entry, *codes = line.split("\t" if "\t" in line else None)
    while codes and "\t" not in line and not codes[0].isdecimal():
        entry += " " + codes.pop(0)
    return entry.strip(), " ".join(codes).split()
