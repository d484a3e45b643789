"""Finding a table's header among its first rows, with the titles above it and a survey's further header rows below."""

import re
from typing import NamedTuple

from textvec_cli.corpus.records import looks_like_a_name
from textvec_cli.corpus.settings import Reading
from textvec_cli.text.unicode import folded

Row = list[str]

_MOST_TITLE_ROWS = 20
_QUALTRICS_NAMES = ("responseid", "startdate", "recordeddate")
_QUALTRICS_IDS = re.compile(r"""\{\s*["']ImportId["']""")


class Header(NamedTuple):
    names: tuple[str, ...] = ()  # under --no-header, the columns' numbers
    rows_above: int = 0  # titles; blank rows do not count here, or below
    rows_below: int = 0  # that are no records either
    title_or_header: str = ""  # in a table of one column, a title that could be the header just as well

    def fits(self, row: Row) -> bool:
        """Whether a row is as wide as the header. Empty cells past the last name make no difference."""
        return not "".join([*self.names[len(row) :], *row[len(self.names) :]]).strip()

    def names_the_text(self, reading: Reading) -> bool:
        return reading.header and not set(map(folded, reading.text_names)).isdisjoint(map(folded, self.names))


def is_blank(row: Row) -> bool:
    return not any(map(str.strip, row))


def find_header(rows: list[Row], reading: Reading, known_titles: int = 0) -> Header:
    """`rows` are the table's first rows, without the blank ones."""
    if not rows:
        return Header()
    if not reading.header:
        return Header(tuple(str(number + 1) for number in range(len(rows[known_titles]))), known_titles)
    margin = min(_filled(row)[0] for row in rows)  # a table need not start in the first column
    above = max(_title_rows([row[margin:] for row in rows], set(map(folded, reading.text_names))), known_titles)
    names = tuple(re.sub(r"\s*[\r\n]\s*", " ", cell.strip()) for cell in rows[above])  # so that they can be typed
    is_doubtful = above and len(names) == 1 and looks_like_a_name(rows[0][0])
    return Header(names, above, _survey_rows(*rows[above : above + 3]), rows[0][0] if is_doubtful else "")


def _title_rows(rows: list[Row], wanted: set[str]) -> int:
    """Returns how many rows lie above the header. `wanted` holds the folded names of the text columns."""
    first_rows = list(enumerate(rows[: _MOST_TITLE_ROWS + 1]))
    for number, row in first_rows:
        if not wanted.isdisjoint(map(folded, row)) and all(_is_title(above, row) for above in rows[:number]):
            return number
    # No row names the text column. A wide row of names is then the header, if those above it cannot be one.
    for number, row in first_rows:
        if _is_a_row_of_names(row) and all(_is_title(each, row) and _is_no_header(each) for each in rows[:number]):
            return number
    # Or else rows of one cell are titles if two or more rows follow, all of them wider.
    number = next((at for at, row in first_rows if _filled(row) != [0]), 0)
    return number if len(rows) - number > 1 and all(len(row) > 1 for row in rows[number:]) else 0


def _filled(row: Row) -> list[int]:
    """The places of the cells that are not blank."""
    return [place for place, cell in enumerate(row) if cell.strip()]


def _is_title(row: Row, header: Row) -> bool:
    """A title fills few of the header's columns or, if it starts at the left, just fewer than the header does.

    So `,a,b`, which pandas writes as a header, is not a title.
    """
    filled, columns = _filled(row), len(_filled(header))
    starts_at_the_left = filled[-1] < len(filled)
    return len(filled) < max(columns, 2) if starts_at_the_left else columns > 2 and 2 * len(filled) <= columns


def _is_a_row_of_names(row: Row) -> bool:
    names = [cell.strip() for cell in row if cell.strip()]
    return len(set(names)) == len(names) > 2 and 2 * sum(map(looks_like_a_name, names)) > len(names)


def _is_no_header(row: Row) -> bool:
    """Whether a row is a lone cell, has gaps as headings over several columns do, or is like `Saved:,2020-01-01`."""
    filled = _filled(row)
    has_gaps = filled[-1] - filled[0] >= len(filled)
    return len(filled) == 1 or has_gaps or row[filled[0]].rstrip().endswith(":") or row[filled[-1]][0].isdigit()


def _survey_rows(header: Row, *below: Row) -> int:
    """Returns how many rows under the header belong to it.

    Qualtrics writes a row of questions there and, in a CSV, a row of `{"ImportId":…}`. SurveyMonkey writes the choices.
    """
    for number, row in enumerate(below, 1):
        if 2 * sum(bool(_QUALTRICS_IDS.match(cell)) for cell in row) > len(row):
            return number
    if not below or list(map(folded, below[0])) == list(map(folded, header)):
        return 0
    names, cells = ([folded(cell).replace(" ", "") for cell in row] for row in (header, below[0]))
    under = dict(zip(names, cells, strict=False))
    # Only columns that every export has can tell. Under them, the second row has their names, or at least no date.
    repeats_a_name = any(under.get(name) == name for name in _QUALTRICS_NAMES) or {"responseid", "responseset"} <= {
        *cells
    }
    has_no_start = under.keys() & {"responseid", "respondentid"} and not re.search(r"\d", under.get("startdate", "0"))
    # If those columns were deleted, questions stand under Q1, Q2 and so on, with answers below them.
    places = [place for place, name in enumerate(names) if re.fullmatch(r"q\d+([._]\w+)?", name)]
    questions = [sum("?" in cell for place in places for cell in row[place : place + 1]) for row in below]
    has_questions = 2 * questions[0] > len(places) and questions[1:] == [0]
    return int(bool(repeats_a_name or has_no_start or has_questions))
