"""Finding a table's header among its first rows, with the titles above it and a survey's further header rows below."""

import re
from typing import NamedTuple

from textvec_cli.corpus.records import looks_like_a_name
from textvec_cli.corpus.settings import Reading
from textvec_cli.corpus.text_field import is_a_usual_name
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
    """`rows` are the table's first rows."""
    follows_a_gap = [number > 0 and is_blank(rows[number - 1]) for number, row in enumerate(rows) if not is_blank(row)]
    rows = [row for row in rows if not is_blank(row)]
    if not rows:
        return Header()
    if not reading.header:
        return Header(tuple(str(number + 1) for number in range(len(rows[known_titles]))), known_titles)
    margin = min(_filled(row)[0] for row in rows)  # a table need not start in the first column
    trimmed, wanted = [row[margin:] for row in rows], set(map(folded, reading.text_names))
    above = max(_rows_of_notes(trimmed, follows_a_gap, wanted) or _title_rows(trimmed, wanted), known_titles)
    cells, below = rows[above], _survey_rows(*rows[above : above + 3])
    if not below and len(rows) > above + 2 and _names_columns_under_headings(cells, lower := rows[above + 1], margin):
        cells, below = [second.strip() or first for first, second in zip(cells, lower, strict=True)], 1
    names = tuple(re.sub(r"\s*[\r\n]\s*", " ", cell.strip()) for cell in cells)  # so that they can be typed
    is_doubtful = above and len(names) == 1 and looks_like_a_name(rows[0][0])
    return Header(names, above, below, rows[0][0] if is_doubtful else "")


def _rows_of_notes(rows: list[Row], follows_a_gap: list[bool], wanted: set[str]) -> int:
    """Returns how many rows of notes, such as `Exported by,Ann`, stand above a blank row and a row of names."""
    for number, row in enumerate(rows[: _MOST_TITLE_ROWS + 1]):
        if not (number and follows_a_gap[number] and _is_a_row_of_names(row, 2)):
            continue
        extra_columns = len(_filled(row)) - max(len(_filled(above)) for above in rows[:number])
        names_the_text = [not wanted.isdisjoint(map(folded, each)) for each in rows[: number + 1]]
        names_the_text[0] |= len(_filled(rows[0])) > 1 and any(map(is_a_usual_name, filter(looks_like_a_name, rows[0])))
        later = rows[number + 1 : number + 20]
        stands_out = 2 * sum(all(map(looks_like_a_name, filter(None, each))) for each in later) < len(later)
        if any(names_the_text[:-1]):
            return number if names_the_text[-1] and extra_columns > 0 else 0
        if extra_columns > 0 or (extra_columns == 0 and (names_the_text[-1] or stands_out)):
            return number
    return 0


def _names_columns_under_headings(header: Row, row: Row, margin: int) -> bool:
    """In `id,text,Coding,` above `,,label,date`, the second row names the two columns that share a heading."""
    gaps = [place for place, cell in enumerate(header) if place > margin and not cell.strip()]
    filled = _filled(row)
    fills_the_gaps = bool(gaps) and {gaps[0] - 1, gaps[0]} <= set(filled) and filled[0] == gaps[0] - 1 > margin
    return fills_the_gaps and len(row) == len(header) and all(looks_like_a_name(row[place]) for place in filled)


def _title_rows(rows: list[Row], wanted: set[str]) -> int:
    """Returns how many rows lie above the header. `wanted` holds the folded names of the text columns."""
    first_rows = list(enumerate(rows[: _MOST_TITLE_ROWS + 1]))
    for number, row in first_rows:
        if not wanted.isdisjoint(map(folded, row)) and all(_is_title(above, row) for above in rows[:number]):
            return number
    # No row names the text column. A wide row of names is then the header, if those above it cannot be one.
    for number, row in first_rows:
        if _is_a_row_of_names(row, 3) and all(_is_title(each, row) and _is_no_header(each) for each in rows[:number]):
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


def _is_a_row_of_names(row: Row, fewest: int) -> bool:
    names = [cell.strip() for cell in row if cell.strip()]
    if any(re.fullmatch(r"[\d\W]*\d[\d\W]*", name) for name in names):  # a number or a date
        return False
    return len(set(names)) == len(names) >= fewest and 2 * sum(map(looks_like_a_name, names)) > len(names)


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
