"""Numbers that users may give as a count or as a share."""

import re
from fractions import Fraction

from textvec_cli.errors import TextvecError

_DECIMAL = re.compile(r"(?a)(\d{1,18}\.?\d{0,30}|\.\d{1,30})([eE]-?\d\d?)?")


def parse_share(flag: str, text: str) -> Fraction:
    """`0.05` or `5%`, exactly. In floats, 0.29 of 100 is less than 29."""
    number = text.strip().removesuffix("%")
    if _DECIMAL.fullmatch(number):
        share = Fraction(number) / (100 if "%" in text else 1)
        if share <= 1:
            return share
    raise TextvecError(f"{flag} {text} is not a share. Give a number from 0 to 1, or a percentage such as 40%.")


def parse_amount(flag: str, text: str, total: int) -> Fraction:
    """How many of `total` are meant: `5` is a count; `0.05`, `5%` and `1.0` are shares."""
    if re.fullmatch("[0-9]{1,18}", text.strip()):
        return Fraction(int(text))
    try:
        return parse_share(flag, text) * total
    except TextvecError:
        raise TextvecError(
            f"{flag} {text} is neither a count nor a share. Give a whole number (5), "
            "a number from 0.0 to 1.0 (0.05) or a percentage (5%)."
        ) from None
