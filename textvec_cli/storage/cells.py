"""What every table that textvec writes does to a cell: quoting it, and keeping a spreadsheet from running it."""

import re

#: A spreadsheet runs a cell that starts so. An apostrophe in front makes the cell text.
FORMULA_START = r"\s*[=+@-]|[\t\r]"


def quoted(cell: str, if_it_has: re.Pattern[str]) -> str:
    return '"' + cell.replace('"', '""') + '"' if if_it_has.search(cell) else cell
