"""Data checks for CI. Each gives the value that it found, whether or not it passes."""

import re

from textvec_cli.errors import TextvecError
from textvec_cli.model.amounts import parse_amount
from textvec_cli.model.integrity import Check
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.text.lists import term_of

_SIDE = re.compile(r"(?a)\*|(\d+)|(\d*)\.\.(\d*)")


def shape_check(expected: str, shape: tuple[int, ...]) -> Check:
    sides = [_SIDE.fullmatch(side) for side in re.split("[xX×]", re.sub(r"[\s,_]", "", expected))]
    ranges = [(int(side[1] or side[2] or 0), int(side[1] or side[3] or 2**63)) for side in sides if side]
    if len(ranges) < len(sides) or len(sides) not in (2, 3) or any(low > high for low, high in ranges):
        raise TextvecError(
            f"--expect-shape {expected} is not a shape. Write ROWSxCOLUMNS, each a number, LOW..HIGH or *, "
            "as in '25000x20000..30000'."
        )
    fits = len(ranges) == len(shape) and all(
        low <= side <= high for side, (low, high) in zip(shape, ranges, strict=True)
    )
    return Check(f"--expect-shape {expected}", fits, " x ".join(f"{side:,}" for side in shape))


def term_check(word: str, vocabulary: Vocabulary, is_expected: bool, first_column: int) -> Check:
    column_of = vocabulary.column_of
    index = column_of.get(term_of(vocabulary.analyzer, word), column_of.get(word))
    found = "no column" if index is None else f"column {index + first_column:,}"
    return Check(f"--{'expect' if is_expected else 'forbid'}-term {word}", (index is not None) == is_expected, found)


def limit_check(flag: str, limit: str, found: int, total: int, noun: str) -> Check:
    """`limit` is a count, or a share of `total`."""
    passed = found <= parse_amount(flag, limit, total)
    return Check(f"{flag} {limit}", passed, f"{found:,} of {total:,} {noun} ({found / max(total, 1):.2%})")


def same_vocabulary_check(embedded: Vocabulary, other: Vocabulary) -> Check:
    is_same = embedded.fingerprint == other.fingerprint
    found = embedded.fingerprint[:8] + ("" if is_same else f" in the matrix, {other.fingerprint[:8]} in the vocabulary")
    return Check("the two files belong together", is_same, f"fingerprint {found}")
