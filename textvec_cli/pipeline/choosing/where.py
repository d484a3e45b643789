"""`--where`: parsing conditions, testing values against them, and explaining a value that cannot be compared."""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum
from functools import cached_property
from itertools import product
from typing import Any

from textvec_cli.corpus.documents import Documents, Notes
from textvec_cli.corpus.records import cells_as_labels, marks_a_gap
from textvec_cli.corpus.settings import Reading
from textvec_cli.errors import TextvecError, named, spelled
from textvec_cli.model.dates import Period, formats_that_fit, iso_date, looks_like_a_date, readings, reads_numbers
from textvec_cli.model.fields import amounts, as_label, as_number, has_digit, is_code, meanings, shape
from textvec_cli.pipeline.choosing import Step
from textvec_cli.text.patterns import compile_pattern
from textvec_cli.text.unicode import compose, folded


class Doubt(Enum):
    """Why a value cannot be compared. Each text completes an error: "year is n.d., and --where 'year>1800' ..."."""

    NO_NUMBER = "needs a number"
    NO_DATE = "needs a date"
    TOO_WIDE = "needs a date that lies within one such period"
    BOUND_IS_NO_DATE = "compares that date with a number. Write the bound as year-month-day, or as a year of 4 digits"
    YEAR_OR_NUMBER = "could mean a year or a number. For a number, put + before the bound"
    NO_OFFSET = "has an offset from UTC, which that value lacks. Leave it out to compare times as they are written"
    BOTH_SIDES = "holds for only a part of that time. Give a bound that does not fall inside it"
    OTHER_SHAPE = "compares text, which is safe only with values of the bound's own shape. Write both alike"
    OTHER_SPELLING = "may mean the same in another spelling. Write both alike, or match the text with a pattern after ~"


def unclear_value(
    place: str, field: str, value: str, doubt: Doubt, asker: str, column: Iterable[str | None], date_format: str | None
) -> TextvecError:
    """Builds the error for a `Doubt`. `asker` is the option that needs the value; `column` has nearby values."""
    start = f"{place}: {field} is {value}, and {asker} {doubt.value}."
    others = f"{field}~^(?!{re.escape(value)}$)" if has_digit(value) else f"{field}~[0-9]"
    leaving_out = f"To leave {'this value' if has_digit(value) else 'such values'} out, use {spelled(where=others)}."
    if doubt in (Doubt.NO_DATE, Doubt.YEAR_OR_NUMBER) and has_digit(value):
        advice = _advice_on_dates(value, set(filter(None, column)), date_format)
        is_no_stray = formats_that_fit(value) or as_number(value) is not None
        return TextvecError(f"{start} {advice}" if is_no_stray else f"{start} {advice} {leaving_out}")
    if doubt is Doubt.NO_NUMBER and amounts(value):  # to leave these out would lose numbers that count
        return TextvecError(f"{start} Write the field's numbers in digits alone, with a point for any fraction.")
    if doubt in (Doubt.NO_NUMBER, Doubt.NO_DATE, Doubt.TOO_WIDE):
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
    # Suggest a format only if it reads every value that any other candidate reads.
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
    def parse(cls, written: str) -> Condition:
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
        """The bound as a date, or None. A bound such as 2020 has both a `number` and a `period`."""
        return None if self.sign == "~" else iso_date(self.bound)

    @cached_property
    def _may_mean_a_year(self) -> bool:
        """Whether this looks like `date>=2020`, which 20191231 and 1539202764 would both meet as numbers."""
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
        """Reads a value as a number or as dates. If the bound can only be a date, the value 2020 is a year."""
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
        """Refuses a bound such as `1,000` or `4/1/2018`, which would sort wrongly as text: 900 comes after 1,000."""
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
    """Returns `--date-format` if it applies to this field. `%Y%m%d` must not turn other fields' numbers into dates."""
    if not (reading.date_format and reads_numbers(reading.date_format)):
        return reading.date_format
    conditions = [each for each in map(Condition.parse, reading.where) if each.period]
    group = {folded(reading.grouping.field)} if reading.grouping else set()
    with_dates = {folded(each.field) for each in conditions if each.number is None}
    with_dates |= group if reading.grouping and reading.grouping.period else set()
    with_years = {folded(each.field) for each in conditions}
    with_years |= group if reading.grouping and reading.grouping.width else set()
    if not with_dates and len(with_years) > 1:
        raise TextvecError(
            f"{spelled(date_format=reading.date_format)} could apply to {' or '.join(sorted(with_years))}. "
            "Give the one that holds dates a bound with a month, such as 2020-01."
        )
    return reading.date_format if folded(field) in (with_dates or with_years or group) else None


@dataclass
class Where(Step):
    """Keeps the documents that meet all the conditions."""

    conditions: Sequence[Condition]
    must_leave_some = True

    def change(self, documents: Documents) -> Documents:
        before = len(documents.texts)
        in_doubt: list[tuple[Condition, dict[str | None, Verdict]]] = []
        for condition in self.conditions:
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
        documents.notes.left_out.outside_where += before - len(documents.texts)
        return documents

    def why_none_are_left(self, notes: Notes) -> str | None:
        if not notes.left_out.outside_where:
            return None
        conditions = " and ".join(spelled(where=each.written) for each in self.conditions)
        hint = " All conditions must hold; for either of two values, write 'FIELD~^(A|B)$'."
        return f" match {conditions}. Check the field, the value and its case." + hint * (len(self.conditions) > 1)
