"""Numbers that users may give as a count or as a share."""

import re
lazy from fractions import Fraction

from textvec_cli.errors import TextvecError, in_python, with_value

_DECIMAL = re.compile(r"(?a)(\d{1,18}\.?\d{0,30}|\.\d{1,30})([eE]-?\d\d?)?")


def as_number(text: str) -> int | float | str:
    """Returns an amount as a Python caller would write it: "5" gives 5, "0.05" gives 0.05, and "5%" stays "5%"."""
    if not _DECIMAL.fullmatch(digits := text.removeprefix("-")):
        return text
    return int(text) if digits.isdecimal() else float(text)


def with_amount(name: str, text: str) -> str:
    """Spells an option and its amount for a message: `--min-df 5`, or in Python `min_df=5` without quotes."""
    return with_value(name, as_number(text) if in_python.get() else text)


def parse_share(name: str, text: str) -> Fraction:
    """Reads `0.05` or `5%` as an exact fraction. In floats, 0.29 of 100 is less than 29."""
    number = text.strip().removesuffix("%")
    if _DECIMAL.fullmatch(number):
        share = Fraction(number) / (100 if "%" in text else 1)
        if share <= 1:
            return share
    raise TextvecError(
        f"{with_amount(name, text)} is not a share. Give a number from 0 to 1, or a percentage such as {_percent(40)}."
    )


def parse_amount(name: str, text: str, total: int) -> Fraction:
    """How many of `total` are meant: `5` is a count; `0.05`, `5%` and `1.0` are shares."""
    if re.fullmatch("[0-9]{1,18}", text.strip()):
        return Fraction(int(text))
    try:
        return parse_share(name, text) * total
    except TextvecError:
        raise TextvecError(
            f"{with_amount(name, text)} is neither a count nor a share. Give a whole number (5), "
            f"a number from 0.0 to 1.0 (0.05) or a percentage ({_percent(5)})."
        ) from None


def _percent(number: int) -> str:
    return f"'{number}%'" if in_python.get() else f"{number}%"
