"""Reading dates. Nothing is taken from the machine's clock or time zone, and nothing is guessed."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import cache, lru_cache
from typing import NamedTuple

lazy from dateutil import parser

from textvec_cli.errors import TextvecError, spelled

EPOCH_SECONDS = "%s"

_ISO = re.compile(
    r"(?a)(\d{4})(?:-(\d\d)(?:-(\d\d)([T ]\d\d(?::\d\d(?::\d\d(?:[.,]\d+)?)?)? ?(?:Z|[+-]\d\d(?::?\d\d)?)?)?)?)?"
)
_ISO_WITHOUT_DASHES = re.compile(r"(?a)[12]\d{7}(T\d{4}(\d\d)?(Z|[+-]\d{4})?)?")
_TIME_OF_DAY = re.compile(
    r"""(?x) (?: (?<=\d)[T:] | \bat\s | (?<!\d) )
    (?P<hour>\d\d?)
    (?: :(?P<minute>\d\d) (?: :(?P<second>\d\d) (?:[.,](?P<fraction>\d+))? )? (?!\d) | (?=\s?[APap]\.?[Mm]) )
    (?: \s? (?P<half>[APap]) \.?[Mm]\b\.? )?
    (?: \s? (?P<utc>Z|UTC?|GMT)\b )?
    (?: \s? (?P<sign>[+-]) (?P<hours>\d\d?) (?: :?(?P<minutes>\d\d) )? \b )?
    (?: \s (?: \([A-Za-z ]+\) | (?!OCT|SAT|SEPT|AUGUST) (?:[A-Z]{1,4}T|UTC|MSK) \b ) )?  # CST could be any of 3 zones
    """
)
_MONTH = (
    r"(?<![a-z])(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|"
    r"nov(ember)?|dec(ember)?)(?![a-z])"
)
_LIKE_A_DATE = re.compile(
    rf"""(?ix) {_MONTH}\W*\d | \d\W*{_MONTH} | ^{_MONTH}$
    | ^\d\d?([./-])\d\d?[./-]\d\d | ^\d{{4}}\D\d\d?\D\d | ^\d\d?/\d\d?$ | ^\D*\d\d?\D+\d{{4}}$ | \d\s?[ap]\.?m\b"""
)
#: The codes that a format may have for each part of a date, from the largest part to the smallest. %j is two parts.
_CODES_BY_PART = ("Yy", "mbBj", "dj", "HI", "M", "S", "f")
_OTHER_CODES = "aApz"
_DAYS_REMEMBERED = 1 << 16


class Period(NamedTuple):
    """A year, a month, a day or a moment, as its first and last microsecond."""

    first: datetime
    last: datetime

    @classmethod
    def of(cls, year: int, month: int | None = None, day: int | None = None) -> Period:
        first = datetime(year, 1 if month is None else month, 1 if day is None else day)
        last = date(year, month or 12, day or monthrange(year, month or 12)[1])
        return cls(first, datetime.combine(last, time.max))

    def as_written(self) -> Period:
        """The same period without its offset from UTC. Only a moment can have one."""
        if self.first.tzinfo is None:
            return self
        moment = datetime.combine(self.first, self.first.time())
        return Period(moment, moment)

    def iso(self) -> str:
        if self.first == self.last:
            return self.first.isoformat()
        parts = 1 if self.first.month != self.last.month else 2 if self.first.day != self.last.day else 3
        return "-".join(self.first.date().isoformat().split("-")[:parts])


def iso_date(value: str) -> Period | None:
    """Reads `2020`, `2020-12`, `2020-12-31` and `2020-12-31T09:15+01:00`."""
    if not (match := _ISO.fullmatch(value)):
        return None
    try:
        if match[4]:
            moment = datetime.fromisoformat(value[:11] + value[11:].replace(" ", ""))
            return Period(moment, moment)
        return Period.of(*map(int, value.split("-")))
    except ValueError:
        return None


def readings(value: str, date_format: str | None = None) -> tuple[Period, ...]:
    """The dates that a value could mean. `4/1/2018` has two, with the month first and then with the day first."""
    if date_format is None and (period := iso_date(value)):
        return (period,)
    try:
        if date_format and _has_time(date_format):
            with suppress(ValueError):
                return (_by_format(value, date_format),)
        if not (clock := _TIME_OF_DAY.search(value)):
            return _days(value, date_format)
        days, at = _days(f"{value[: clock.start()]} {value[clock.end() :]}", date_format), _time_of_day(clock)
    except ValueError, OverflowError, OSError:
        return ()
    moments = [datetime.combine(first, at) for first, last in days if first.day == last.day]
    return tuple([Period(moment, moment) for moment in moments])


def looks_like_a_date(value: str) -> bool:
    """Whether a value is spelled as dates are, even if it cannot be read, as `1/2/20` and `Q1 2021` cannot."""
    return bool(_LIKE_A_DATE.search(value) or readings(value))


def formats_that_fit(value: str) -> list[str]:
    """Returns the common formats that can read this value. An error suggests them; only the user picks one."""
    day = _without_marks(_TIME_OF_DAY.sub(" ", value))
    marks = re.findall(r"\W+", day)
    orders = ["mdY", "dmY", "Ymd", "mdy", "dmy", "ymd", "dby", "bdy", "dBy", "Bdy"]
    formats = [
        "".join(f"{mark}%{code}" for mark, code in zip(["", *marks], order + "HMS", strict=False))
        for order in (orders if len(marks) in (2, 4, 5) else ())
    ]
    of_eight = ["%Y%m%d"] if readings(day) else ["%m%d%Y", "%d%m%Y"]
    formats += {6: ["%Y%m"], 8: of_eight, 14: ["%Y%m%d%H%M%S"]}.get(len(day), [])
    formats += [EPOCH_SECONDS] if re.fullmatch(r"\d{9,10}(\.\d+)?", day) else []
    return [each for each in formats if _fits(day, each) and readings(value, each)]


def reads_numbers(date_format: str) -> bool:
    """Whether a date in this format looks like a number, as 20201231 in `%Y%m%d` does."""
    return re.fullmatch(r"(%[YymdjHMSs])+(\.(%\w)+)?", date_format) is not None


def require_date_format(date_format: str) -> None:
    codes = _codes(date_format)
    times = [sum(map(codes.count, part)) for part in _CODES_BY_PART]
    known = "".join(dict.fromkeys("".join(_CODES_BY_PART) + _OTHER_CODES))
    if date_format == EPOCH_SECONDS:
        return
    if unknown := [code for code in codes if not code or code not in known]:
        cause = f"%{unknown[0]} is not one of its codes, which are {' '.join(f'%{code}' for code in known)}"
    elif not times[0]:
        cause = "it has no year, which is %Y, or %y for two digits"
    elif max(times) > 1 or len(set(codes)) < len(codes):
        cause = "it has a part twice (%m is the month, and %M the minute)"
    elif times != sorted(times, reverse=True):
        cause = "it skips a part (%m is the month, and %M the minute)"
    elif ("I" in codes) != ("p" in codes):
        cause = "%I, the hour up to 12, needs %p for AM or PM, and %p needs %I"
    elif "z" in codes and not _has_time(date_format):
        cause = "it has an offset, and no time"
    else:
        return
    raise TextvecError(
        f"{spelled(date_format=date_format)} is not a format of dates: {cause}. "
        f"The time of day and its zone may be left out, as in {spelled(date_format='%m/%d/%Y')}."
    )


@cache
def _codes(date_format: str) -> tuple[str, ...]:
    return tuple(code for code in re.findall("(?s)%(.?)", date_format) if code != "%")


@cache
def _has_time(date_format: str) -> bool:
    return date_format == EPOCH_SECONDS or not {"H", "I"}.isdisjoint(_codes(date_format))


def _by_format(value: str, date_format: str) -> Period:
    if date_format == EPOCH_SECONDS:
        moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=float(value))
    else:
        moment = datetime.strptime(value, date_format)
    if _has_time(date_format):
        return Period(moment, moment)
    parts = sum(not set(part).isdisjoint(_codes(date_format)) for part in _CODES_BY_PART)
    return Period.of(*(moment.year, moment.month, moment.day)[:parts])


def _fits(value: str, date_format: str) -> bool:
    try:
        return bool(_by_format(value, date_format))
    except ValueError:
        return False


def _without_marks(day: str) -> str:
    """Strips the punctuation that is left once the time is cut out: "4 May 2020, " gives "4 May 2020"."""
    return " ".join(day.split()).strip(" ,-")


def _time_of_day(clock: re.Match[str]) -> time:
    hour, minute, second, fraction, half, utc, sign, hours, minutes = clock.groups("")
    if half and int(hour) > 12:
        raise ValueError(clock[0])
    return time(
        int(hour) % 12 + 12 * (half in "Pp") if half else int(hour),
        int(minute or 0),
        int(second or 0),
        int(fraction[:6].ljust(6, "0")) if fraction else 0,
        _zone(sign, hours, minutes) if sign or utc else None,
    )


@cache
def _zone(sign: str, hours: str, minutes: str) -> timezone:
    return timezone(timedelta(hours=int(hours or 0), minutes=int(minutes or 0)) * (-1 if sign == "-" else 1))


@lru_cache(_DAYS_REMEMBERED)
def _days(value: str, date_format: str | None) -> tuple[Period, ...]:
    """Returns the dates that a value with no time could mean. It is cached, since many values share a day."""
    day = _without_marks(value)
    if date_format is not None:
        for spelling in (value, day):
            with suppress(ValueError):
                return (_by_format(spelling, date_format),)
        # A date in another spelling is still read, unless it might only have its day and month the wrong way round.
        if re.match(r"\d\d?\W+\d\d?\W", day) or re.search("%Y.*%d.*%m", date_format):
            return ()
    if period := iso_date(day):
        return (period,)
    if compact := _ISO_WITHOUT_DASHES.fullmatch(day):
        moment = datetime.fromisoformat(day)
        return (Period(moment, moment) if compact[1] else Period.of(moment.year, moment.month, moment.day),)
    return _by_dateutil(day)


def _by_dateutil(day: str) -> tuple[Period, ...]:
    """Parses with dateutil, but rejects any answer in which dateutil made up or changed a year, month or day."""
    numbers = re.findall("[0-9]+", day)
    years = [number for number in numbers if len(number) > 2]
    parts = len(numbers) + len(re.findall(_MONTH, day.lower()))
    is_a_month = parts == 2 and re.fullmatch(r"(?i)(\d+|[a-z]+)([-/ ]|[.,]? | of |(?<!\d{4})\.)(\d+|[a-z]+)", day)
    if list(map(len, years)) != [4] or not (parts == 3 or is_a_month):
        return ()
    found = []
    for day_first in [False] if numbers[0] == years[0] else [False, True]:
        with suppress(ValueError, OverflowError):
            moment = parser.parse(day, default=datetime(1, 1, 1), dayfirst=day_first, ignoretz=True)
            read = [moment.year, moment.month, moment.day][:parts]
            if moment.time() == time.min and moment.year == int(years[0]) and set(map(int, numbers)) <= set(read):
                found.append(Period.of(*read))
    return tuple(dict.fromkeys(found))
