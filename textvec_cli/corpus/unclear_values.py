"""What to tell the user of a value that `--where` or a bin of `--group-by` cannot place."""

import re
from collections.abc import Iterable
from enum import Enum

from textvec_cli.errors import TextvecError, named, spelled
from textvec_cli.model.dates import formats_that_fit, readings
from textvec_cli.model.field_values import amounts, as_number, has_digit


class Doubt(Enum):
    """Each text ends the sentence "year is n.d., and --where 'year>1800' ..."."""

    NO_NUMBER = "needs a number"
    NO_DATE = "needs a date"
    BOUND_IS_NO_DATE = "compares that date with a number. Write the bound as year-month-day, or as a year of 4 digits"
    YEAR_OR_NUMBER = "could mean a year or a number. For a number, put + before the bound"
    NO_OFFSET = "has an offset from UTC, which that value lacks. Leave it out to compare times as they are written"
    BOTH_SIDES = "holds for only a part of that time. Give a bound that does not fall inside it"
    OTHER_SHAPE = "compares text, which is safe only with values of the bound's own shape. Write both alike"
    OTHER_SPELLING = "may mean the same in another spelling. Write both alike, or match the text with a pattern after ~"


def unclear_value(
    place: str, field: str, value: str, doubt: Doubt, asker: str, column: Iterable[str | None], date_format: str | None
) -> TextvecError:
    """`asker` is the option that needs the value, and `column` holds the field's values near it."""
    start = f"{place}: {field} is {value}, and {asker} {doubt.value}."
    others = f"{field}~^(?!{re.escape(value)}$)" if has_digit(value) else f"{field}~[0-9]"
    leaving_out = f"To leave {'this value' if has_digit(value) else 'such values'} out, use {spelled(where=others)}."
    if doubt in (Doubt.NO_DATE, Doubt.YEAR_OR_NUMBER) and has_digit(value):
        advice = _advice_on_dates(value, set(filter(None, column)), date_format)
        is_no_stray = formats_that_fit(value) or as_number(value) is not None
        return TextvecError(f"{start} {advice}" if is_no_stray else f"{start} {advice} {leaving_out}")
    if doubt is Doubt.NO_NUMBER and amounts(value):  # to leave these out would lose numbers that count
        return TextvecError(f"{start} Write the field's numbers in digits alone, with a point for any fraction.")
    if doubt in (Doubt.NO_NUMBER, Doubt.NO_DATE):
        return TextvecError(f"{start} Mend it. {leaving_out}")
    return TextvecError(f"{start} {leaving_out}" if doubt is Doubt.BOTH_SIDES else start)


def _advice_on_dates(value: str, column: set[str], date_format: str | None) -> str:
    if date_format is not None:
        cause = f"The value does not fit {_as_option(date_format)}."
    elif len(readings(value)) > 1:
        cause = "The value has two readings."
    elif as_number(value) is not None:
        cause = "The value is written as a number."
    else:
        cause = "Its spelling does not show which date it is."
    if not (formats := formats_that_fit(value)):
        return f"{cause} If it is a date, give its format with {named('date_format')}, or write it as year-month-day."
    # A format is offered only if it reads all the values that its rivals read.
    rivals = [*formats, date_format] if date_format else formats
    read = {each: {other for other in column if len(readings(other, each)) == 1} for each in rivals}
    offers = [
        f"If it means {readings(value, each)[0].iso()}, use {_as_option(each)}."
        for each in formats
        if all(read[each] >= others for others in read.values())
    ]
    mixed = f"No one {named('date_format')} fits all of this field's dates, so write them as year-month-day."
    return " ".join([cause, *(offers or [mixed])])


def _as_option(date_format: str) -> str:
    """A format is always quoted, since a full stop after it could be taken for a part of it."""
    return spelled(date_format=date_format).replace(f" {date_format}", f" '{date_format}'")
