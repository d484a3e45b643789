"""`--where`: choosing documents by their fields. A condition is parsed here, and never run as code."""

import operator
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from textvec_cli.corpus.documents import Documents
from textvec_cli.corpus.values import cells_as_labels
from textvec_cli.errors import TextvecError
from textvec_cli.model.groups import as_number
from textvec_cli.text.patterns import compile_pattern
from textvec_cli.text.unicode import compose

LEFT_OUT = "outside --where"

_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_CONDITION = r"(?s)([^<>=!~]+)(<=|>=|!=|<|>|=|~)(.*)"
_SECOND_CONDITION = r"(?i)(\s(and|or)\s|&&?|\|\|?|,\s)\s*[^\s<>=!~]+\s*(<|>|!?=|~)"


class Condition(NamedTuple):
    written: str
    field: str
    sign: str
    value: str
    number: Decimal | None  # if it is an order against a number

    @classmethod
    def parse(cls, written: str) -> "Condition":
        match = re.fullmatch(_CONDITION, written)
        name, sign, value = (part.strip() for part in match.groups()) if match else ("", "", "")
        if sign == "~" and name and value:
            compile_pattern(value, "--where")
            return cls(written, name, sign, compose(value), None)
        is_quoted = len(value) > 2 and value[0] == value[-1] in "'\"" and value[0] not in value[1:-1]
        if not is_quoted and re.search(_SECOND_CONDITION, value):
            raise TextvecError(
                f"--where {written} holds more than one condition. Give --where once for each; all must hold. "
                "For one of several values, use a pattern, as in --where 'genre~^(poem|play)$'."
            )
        [label] = cells_as_labels([value[1:-1] if is_quoted else value])
        if not (name and label) or value[0] in "<>=~":
            raise TextvecError(
                f"--where {written} is not a condition. Write a field, one of = != < <= > >= ~, and a value, "
                "all in quotes, as in --where 'date>=1800'."
            )
        return cls(written, name, sign, label, as_number(label) if sign in _ORDERS else None)

    def holds(self, value: str | None) -> bool | None:
        """None if it needs a number, and the value is not one."""
        if value is None:
            return False
        if self.sign == "~":
            return re.search(self.value, value) is not None
        if self.sign not in _ORDERS:
            return (value == self.value) == (self.sign == "=")
        if self.number is None:
            return _ORDERS[self.sign](value, self.value)
        return None if (number := as_number(value)) is None else _ORDERS[self.sign](number, self.number)


def matching(documents: Documents, conditions: Sequence[Condition]) -> Documents:
    before, is_last_fragment = len(documents.texts), not documents.continues
    # Numbers come last, so that another condition can leave out the values that are not numbers.
    for condition in sorted(conditions, key=lambda condition: condition.number is not None):
        values = documents.values_of(condition.field)
        verdict_of = {value: condition.holds(value) for value in set(values)}
        verdicts = list(map(verdict_of.__getitem__, values))
        if None in verdict_of.values():
            row = verdicts.index(None)
            raise TextvecError(
                f"{documents.place(row)}: {condition.field} is {values[row]}, and --where {condition.written} "
                f"needs a number. Mend it, or leave such values out with --where '{condition.field}~^[0-9.]+$'."
            )
        documents = documents.kept(list(map(bool, verdicts)))
    documents.notes.counts[LEFT_OUT] += (before - len(documents.texts)) * is_last_fragment
    return documents
