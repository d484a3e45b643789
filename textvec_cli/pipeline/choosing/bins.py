"""The group that each value of a field belongs to, for `--group-by` and `--by`: the value itself, or its bin."""

from collections.abc import Callable
from decimal import MAX_PREC, Decimal, localcontext
from functools import lru_cache

from textvec_cli.errors import TextvecError, named, some
from textvec_cli.model.dates import Period, looks_like_a_date, readings
from textvec_cli.model.fields import LENGTH_OF_PERIOD, Grouping, Groups, in_order, meanings
from textvec_cli.model.matrix import Matrix
lazy from textvec_cli.pipeline.choosing.where import Doubt, unclear_value


def group_names(
    values: list[str | None], grouping: Grouping, date_format: str | None, place: Callable[[int], str]
) -> list[str | None]:
    """Returns the name of each value's group. `place` says where a value is, for an error."""
    if not grouping.has_bins:
        return values
    name_of: dict[str | None, str | None] = {None: None}
    for value in dict.fromkeys(filter(None, values)):
        if grouping.width:
            name = _bin_of(value, grouping.width, date_format)
        else:
            name = _period_of(value, LENGTH_OF_PERIOD[grouping.period or ""], date_format)
        if not isinstance(name, str):
            at = place(values.index(value))
            raise unclear_value(at, grouping.field, value, name, grouping.asker, values, date_format)
        name_of[value] = name
    return list(map(name_of.__getitem__, values))


def groups_to_compare(matrix: Matrix, grouping: Grouping, date_format: str | None) -> Groups:
    """Groups a matrix's rows. It raises an error unless there are two or more groups."""
    names = group_names(matrix.values_of(grouping.field), grouping, date_format, lambda row: matrix.ids[row])
    distinct = (name for name in set(names) if name is not None)
    groups = Groups.named(in_order(distinct, None if grouping.has_bins else date_format), names)
    if len(groups.names) < 2:
        found = f"there is only one: {some(groups.names)}" if groups.names else "no document has one"
        raise TextvecError(
            f"Comparing by {grouping.field} needs two or more groups, and {found}. Name another field with "
            f"{named('by')} (not {named('group_by')}), or label the documents: with a folder for each group, "
            f"{named('label_field')} or {named('labels')}."
        )
    return groups


def _period_of(value: str, length: int, date_format: str | None) -> str | Doubt:
    """`4/1/2018` has two readings, so it has no clear month. Its year is the same in both."""
    periods = readings(value, date_format)
    names = {moment.date().isoformat()[:length] for period in periods for moment in period}
    if len(names) == 1:
        return names.pop()
    return Doubt.TOO_WIDE if len(periods) == 1 else Doubt.NO_DATE


def _bin_of(value: str, width: Decimal, date_format: str | None) -> str | Doubt:
    match meanings(value, date_format):
        case (Decimal() as number,):
            return _start_of_bin(number, width)
        case (Period() as period,):
            return _start_of_bin(Decimal(period.first.year), width)
    return Doubt.NO_DATE if date_format or looks_like_a_date(value) else Doubt.NO_NUMBER


@lru_cache(1 << 10)
def _start_of_bin(number: Decimal, width: Decimal) -> str:
    with localcontext(prec=MAX_PREC):  # so that a long number is not rounded
        rest = number % width  # which has the number's sign
        start = number - rest - (width if rest < 0 else 0) + 0  # adding turns -0 into 0
        return f"{start.normalize():f}"
