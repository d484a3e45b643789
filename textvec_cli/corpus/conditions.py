"""`--where`: choosing documents by their fields. A condition is parsed here, and never run as code."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import product
from typing import Any

from textvec_cli.corpus.documents import Documents
from textvec_cli.corpus.reading import Reading
from textvec_cli.corpus.unclear_values import Doubt, unclear_value
from textvec_cli.corpus.values import cells_as_labels, marks_a_gap
from textvec_cli.errors import TextvecError, named, spelled
from textvec_cli.model.dates import Period, iso_date, looks_like_a_date, readings, reads_numbers
from textvec_cli.model.field_values import amounts, as_label, as_number, has_digit, is_code, meanings, shape
from textvec_cli.text.patterns import compile_pattern
from textvec_cli.text.unicode import compose, folded

_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_CONDITION = r"(?s)([^<>=!~]+)(<=|>=|!=|<|>|=|~)(.*)"
_SECOND_CONDITION = r"(?i)(\s(and|or)\s|&&?|\|\|?|,\s)\s*[^\s<>=!~]+\s*(<|>|!?=|~)"
_SEASON = "0000-00"  # the shape of 2011-12, which could be a month, and of 2012-13, which could not
_NAME_OF_A_DATE = r"(?i)date|datum|day|time|epoch|created|published|posted|modified|utc|_at$|^(ts|dt)$"
_SMALLEST_DATE_IN_DIGITS = 10_000  # a spreadsheet writes a day as five digits

Verdict = bool | Doubt


@dataclass(frozen=True)
class Condition:
    written: str
    field: str
    sign: str
    bound: str
    date_format: str | None = None

    @classmethod
    def parse(cls, written: str) -> "Condition":
        match = re.fullmatch(_CONDITION, written)
        name, sign, value = (part.strip() for part in match.groups()) if match else ("", "", "")
        if sign == "~" and name and value:
            compile_pattern(value, named("where"))
            return cls(written, name, sign, compose(value))
        is_quoted = len(value) > 2 and value[0] == value[-1] in "'\"" and value[0] not in value[1:-1]
        if not is_quoted and re.search(_SECOND_CONDITION, value):
            raise TextvecError(
                f"{spelled(where=written)} holds more than one condition. Give {named('where')} once for each; all "
                f"must hold. For one of several values, use a pattern, as in {spelled(where='genre~^(poem|play)$')}."
            )
        [bound] = cells_as_labels([value[1:-1] if is_quoted else value])
        if not (name and bound) or value[0] in "<>=~":
            raise TextvecError(
                f"{spelled(where=written)} is not a condition. Write a field, one of = != < <= > >= ~, and a value, "
                f"all in quotes, as in {spelled(where='date>=1800')}."
            )
        condition = cls(written, name, sign, bound)
        if sign in _ORDERS and condition.number is None and not condition.period:
            condition._require_text_to_sort_by()
        return condition

    @cached_property
    def number(self) -> Decimal | None:
        return None if self.sign == "~" else as_number(self.bound)

    @cached_property
    def period(self) -> Period | None:
        """A bound of four digits is both a number and a year."""
        return None if self.sign == "~" else iso_date(self.bound)

    @cached_property
    def _may_mean_a_year(self) -> bool:
        """As numbers, 20191231 and 1539202764 would both meet `date>=2020`."""
        return bool(re.fullmatch(r"(19|20)\d\d", self.bound) and re.search(_NAME_OF_A_DATE, self.field))

    def holds(self, value: str | None) -> Verdict:
        if value is None:
            return False
        if self.sign == "~":
            return re.search(self.bound, value) is not None
        if self.sign in _ORDERS:
            return self._is_in_order(value)
        if (self.period or self.number is not None) and marks_a_gap(value):
            return False
        is_equal = self._is_equal(value)
        return is_equal if isinstance(is_equal, Doubt) else is_equal == (self.sign == "=")

    def _is_in_order(self, value: str) -> Verdict:
        if self.number is None and not self.period:
            return self._is_in_order_as_text(value)
        match self._meanings(value):
            case (Decimal() as number,) if self._may_mean_a_year and number >= _SMALLEST_DATE_IN_DIGITS:
                return Doubt.YEAR_OR_NUMBER
            case (Decimal() as number,):
                return _ORDERS[self.sign](number, self.number)
            case (Period() as period,):
                return self._compare_dates(period) if self.period else Doubt.BOUND_IS_NO_DATE
        if shape(value) == _SEASON == shape(self.bound):
            return self._is_in_order_as_text(value)
        is_for_dates = self.number is None or self.date_format or (self.period and looks_like_a_date(value))
        return not marks_a_gap(value) and (Doubt.NO_DATE if is_for_dates else Doubt.NO_NUMBER)

    def _is_in_order_as_text(self, value: str) -> Verdict:
        if not has_digit(self.bound):
            return Doubt.OTHER_SHAPE if meanings(value) else _ORDERS[self.sign](value, self.bound)
        if shape(value) == shape(self.bound):
            return _ORDERS[self.sign](value, self.bound)
        return not marks_a_gap(value) and Doubt.OTHER_SHAPE

    def _is_equal(self, value: str) -> Verdict:
        if value == self.bound and not self.date_format:
            return True
        if folded(self.field) == "id":  # two ids name two documents, however alike they are
            return as_label(value) == self.bound
        if self.number is None and not self.period:
            return value == self.bound or (self._may_be_spelled_otherwise(value) and Doubt.OTHER_SPELLING)
        match self._meanings(value):
            case (Decimal() as number,) if self._may_mean_a_year and number >= _SMALLEST_DATE_IN_DIGITS:
                return Doubt.YEAR_OR_NUMBER
            case (Decimal() as number,):
                return number == self.number and not (is_code(value) or is_code(self.bound))
            case (Period() as period,) if self.period:
                return self._compare_dates(period)
        if self.number is None:
            return has_digit(value) and shape(value) != _SEASON and Doubt.NO_DATE
        if self.period and has_digit(value) and looks_like_a_date(value):
            return Doubt.NO_DATE
        return self._may_be_spelled_otherwise(value) and Doubt.OTHER_SPELLING

    def _meanings(self, value: str) -> tuple[Decimal] | tuple[Period, ...]:
        """Against a date, the number 2020 is a year."""
        return (readings if self.number is None else meanings)(value, self.date_format)

    @cached_property
    def _possible_bounds(self) -> tuple[set[Decimal], tuple[Period, ...]]:
        numbers = amounts(self.bound) if self.number is None else [self.number]
        return set(numbers), () if self.period else readings(self.bound)

    def _may_be_spelled_otherwise(self, value: str) -> bool:
        """Whether a value could be the bound in another spelling, as `1,000` and `1000` could."""
        numbers, periods = self._possible_bounds
        if numbers.intersection(amounts(value) if numbers else ()):
            return True
        if not periods:
            return False
        theirs = readings(value, self.date_format)
        # Two dates that both have two readings are taken to have their days in the same place.
        pairs = zip(periods, theirs, strict=True) if len(periods) == len(theirs) else product(periods, theirs)
        return any(_overlap(one.as_written(), other.as_written()) for one, other in pairs)

    def _compare_dates(self, value: Period) -> Verdict:
        """A period meets the condition if all of it does, and fails if none of it does."""
        bound = self.period
        assert bound is not None
        if bound.first.tzinfo is None:
            value = value.as_written()
        elif value.first.tzinfo is None:
            return Doubt.NO_OFFSET
        if self.sign not in _ORDERS:
            is_inside = bound.first <= value.first and value.last <= bound.last
            return is_inside or (_overlap(value, bound) and Doubt.BOTH_SIDES)
        compare, edge = _ORDERS[self.sign], bound.first if self.sign in (">=", "<") else bound.last
        holds = compare(value.first, edge)
        return holds if holds == compare(value.last, edge) else Doubt.BOTH_SIDES

    def _require_text_to_sort_by(self) -> None:
        """As text, 900 sorts after 1,000, and 4/1/2018 after 10/1/2021."""
        periods = readings(self.bound)
        if not periods and (numbers := amounts(self.bound)):
            cause, bounds = "a number in digits alone, with a point for any fraction", [f"{n:f}" for n in numbers]
        elif looks_like_a_date(self.bound):
            cause, bounds = "a date that exists, as year-month-day, and hours up to 23", [p.iso() for p in periods]
        else:
            return
        advice = ", or use ".join(spelled(where=f"{self.field}{self.sign}{bound}") for bound in bounds)
        raise TextvecError(
            f"{spelled(where=self.written)}: {self.bound} cannot be a bound. Write {cause}."
            + (f" Use {advice}." if advice else "")
        )


def _overlap(one: Period, other: Period) -> bool:
    return one.first <= other.last and other.first <= one.last


def conditions_of(reading: Reading) -> list[Condition]:
    return [
        replace(each, date_format=date_format_of(each.field, reading)) if each.period else each
        for each in map(Condition.parse, reading.where)
    ]


def date_format_of(field: str, reading: Reading) -> str | None:
    """`--date-format`, if it applies to this field. One such as `%Y%m%d` must not make dates of other numbers."""
    if not (reading.date_format and reads_numbers(reading.date_format)):
        return reading.date_format
    conditions = [each for each in map(Condition.parse, reading.where) if each.period]
    group = {folded(reading.group_field or "")}
    with_dates = {folded(each.field) for each in conditions if each.number is None}
    with_years = {folded(each.field) for each in conditions} | (group if reading.bin_width else set())
    if not with_dates and len(with_years) > 1:
        raise TextvecError(
            f"{spelled(date_format=reading.date_format)} could apply to {' or '.join(sorted(with_years))}. "
            "Give the one that holds dates a bound with a month, such as 2020-01."
        )
    return reading.date_format if folded(field) in (with_dates or with_years or group) else None


def matching(documents: Documents, conditions: Sequence[Condition]) -> Documents:
    before, is_last_fragment = len(documents.texts), not documents.continues
    in_doubt: list[tuple[Condition, dict[str | None, Verdict]]] = []
    for condition in conditions:
        values = documents.values_of(condition.field)
        verdict_of = {value: condition.holds(value) for value in set(values)}
        if Doubt in set(map(type, verdict_of.values())):
            in_doubt.append((condition, verdict_of))
        documents = documents.kept([verdict_of[value] is not False for value in values])
    # A doubt stops the run only now, since another condition may have left its document out.
    columns = [documents.values_of(condition.field) for condition, _ in in_doubt]
    for row, values_of_row in enumerate(zip(*columns, strict=True)):
        for (condition, verdict_of), value in zip(in_doubt, values_of_row, strict=True):
            if value and isinstance(doubt := verdict_of[value], Doubt):
                place, asker = documents.place(row), spelled(where=condition.written)
                raise unclear_value(place, condition.field, value, doubt, asker, verdict_of, condition.date_format)
    documents.notes.left_out.outside_where += (before - len(documents.texts)) * is_last_fragment
    return documents
