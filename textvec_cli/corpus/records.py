"""What every reader of a record file yields, how a field is found in it, and what its values mean."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice, repeat
from typing import Any, Protocol

from textvec_cli.corpus.decoding import UNDECODABLE, with_unix_newlines
from textvec_cli.corpus.documents import LeftOut
from textvec_cli.errors import Choices, TextvecError, named, some
from textvec_cli.model.arrays import Array
from textvec_cli.model.strings import Spans
from textvec_cli.text.unicode import compose, folded, utf8
lazy from textvec_cli.model.fields import as_label

_SHORT_BYTES = 32
BLANK_LINE = object()


class BinaryColumn(TextvecError):
    """A column that holds images or other bytes. That is a fault only if it is asked for."""


class NoSuchField(TextvecError):
    """An option names a field that no record has."""

    place: str
    option: str  # that named the field
    fields: list[str]  # that the records do have


class MayLackAHeader(Choices):
    """A table's first row looks like a record, and no option says what it is."""


class WhichRecords(Choices):
    """A file has several sheets or keys that could hold the records."""


class RecordBlock(Protocol):
    """Records that may not have been parsed yet, so that a worker can do it."""

    @property
    def size(self) -> int: ...

    def parse(self, sample: bool = False) -> Records:
        """The records, or with `sample` at least the first few."""


@dataclass
class Records:
    columns: Mapping[str, Sequence[Any]]  # None where a record lacks the field
    numbers: Sequence[int]  # each record's line, or its place where the format has no lines
    size: int
    broken: list[tuple[int, str]] = field(default_factory=list)  # line and cause
    header: tuple[str, ...] = ()  # only a table has one, and then every value is a string
    left_out: LeftOut = field(default_factory=LeftOut)  # the rows that are not records
    is_utf8: bool = False  # so the values are bytes that have been checked
    objects: Sequence[dict[str, Any]] = ()  # the records themselves, if they are JSON
    key: str = ""  # of the JSON object that held them in a list
    origin: str = ""  # the sheet or the key that they were found under, if it was chosen for the user
    written: Sequence[bytes] = ()  # the JSON of each object as the file has it, where that is known
    rows: Sequence[Sequence[str]] = ()  # all the cells of a table, if records are kept whole
    arrow: Any = None  # the `ArrowRows` of Parquet or Arrow, if records are kept whole

    def parse(self, sample: bool = False) -> Records:
        return self


class LazyColumns(Mapping[str, Sequence[Any]]):
    """Columns that are built only if asked for."""

    def __init__(self, names: Iterable[str], build: Callable[[str], Sequence[Any]]) -> None:
        self._names, self._build = list(names), build

    def __getitem__(self, name: str) -> Sequence[Any]:
        return self._build(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


@dataclass
class EncodedColumn(Sequence[str]):
    """Strings that lie in one buffer of valid UTF-8. Texts can be taken from it without being decoded."""

    buffer: Any  # bytes, or an array of them
    starts: Array
    ends: Array

    def encoded(self) -> list[bytes]:
        data = bytes(self.buffer)
        return [data[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist(), strict=True)]

    @cached_property
    def _decoded(self) -> list[str]:
        sizes = self.ends - self.starts
        if 0 < sizes.sum() < _SHORT_BYTES * len(sizes):  # as ids and labels are
            strings = Spans(self.buffer, self.starts, sizes).packed().decode().split("\0")[:-1]
            if len(strings) == len(sizes):  # none has a NUL of its own
                return strings
        return list(map(bytes.decode, self.encoded())) if sizes.any() else [""] * len(sizes)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, index: Any) -> Any:
        return self._decoded[index]

    def __iter__(self) -> Iterator[str]:
        return iter(self._decoded)


def columns_of(objects: Sequence[dict[str, Any]]) -> LazyColumns:
    return LazyColumns(dict.fromkeys(chain.from_iterable(objects)), lambda name: [each.get(name) for each in objects])


def readable_columns(columns: Mapping[str, Sequence[Any]]) -> dict[str, Sequence[Any]]:
    """Builds every column, so that they can be sent to a worker. Those of images or other bytes are left out."""
    built = {}
    for name in columns:
        with suppress(BinaryColumn):
            built[name] = columns[name]
    return built


def records_of(values: list[Any], first_number: int, size: int, written: Sequence[bytes] = ()) -> Records:
    """Makes records of JSON values. In place of a value there may be the error of its line, or `BLANK_LINE`."""
    if set(map(type, values)) <= {dict}:
        every_number = range(first_number, first_number + len(values))
        return Records(columns_of(values), every_number, size, objects=values, written=written)
    objects, numbers, broken = [], [], []
    for number, value in enumerate(values, first_number):
        if isinstance(value, dict | str):
            objects.append(value if isinstance(value, dict) else {"text": value})
            numbers.append(number)
        elif isinstance(value, UnicodeError):
            broken.append((number, UNDECODABLE))
        elif isinstance(value, Exception):
            broken.append((number, f"it is not JSON ({value})"))
        elif value is not BLANK_LINE:
            broken.append((number, "it is not a JSON object"))
    written = written and [written[number - first_number] for number in numbers]
    return Records(columns_of(objects), numbers, size, broken, objects=objects, written=written)


def looks_like_a_name(cell: str) -> bool:
    return re.fullmatch(r"[^\W\d][\w.-]{0,30}( [\w.-]{1,30})?", cell.strip()) is not None


def column(columns: Mapping[str, Sequence[Any]], name: str) -> Sequence[Any] | None:
    """The values of a field, or None if no record has it.

    `a.b` is field b of the object in field a or, where a is a list of objects, the list of their fields b.
    """
    wanted = folded(name)
    spellings = sorted((key for key in columns if folded(key) == wanted), key=lambda key: key != name)
    if len(spellings) > 1:
        by_record = zip(*(columns[key] for key in spellings), strict=True)
        return [next((value for value in values if value is not None), None) for values in by_record]
    if spellings:
        return columns[spellings[0]]
    outer, dot, inner = name.partition(".")
    objects = column(columns, outer) if dot else None
    return _inner_column(objects, inner) if objects else None


def _inner_column(holders: Sequence[Any], name: str) -> Sequence[Any] | None:
    items = [each for holder in holders for each in (holder if isinstance(holder, list) else [holder])]
    found = column(columns_of([each if isinstance(each, dict) else {} for each in items]), name)
    if found is None:
        return None
    values = iter(found)

    def gathered(number: int) -> list[Any]:
        present = [value for value in islice(values, number) if value is not None]
        return [each for value in present for each in (value if isinstance(value, list) else [value])]

    return [gathered(len(holder)) if isinstance(holder, list) else next(values) for holder in holders]


def text_passed_over(columns: Mapping[str, Sequence[Any]], name: str) -> str | None:
    """If `a.b` is to be read, but in some records `a` is itself a text, returns `a`."""
    while "." in name and not any(folded(key) == folded(name) for key in columns):
        name = name.rpartition(".")[0]
        values = (value if isinstance(value, list) else [value] for value in column(columns, name) or ())
        if any(isinstance(each, str) and each.strip() for each in chain.from_iterable(values)):
            return name
    return None


def broken_record(place: str, line: int, cause: str, remedy: str) -> TextvecError:
    return TextvecError(f"{place}:{line}: broken record: {cause}. {remedy}")


def no_such_field(place: str, option: str, name: str, fields: list[str]) -> NoSuchField:
    error = NoSuchField(
        f"{place}: no record has the field {name}. For {named(option)}, the fields are: {some(fields, 20)}."
    )
    error.place, error.option, error.fields = place, option, fields
    return error


#: Stands for a list or an object where one value is needed.
NESTED: Any = object()

#: How pandas, R, spreadsheets and databases write a missing value into a table.
MISSING_CELLS = frozenset({"", "NaN", "nan", "NA", "<NA>", "#N/A", "NULL", r"\N"})
_OTHER_GAPS = frozenset({"N/A", "n/a", "null", "None", "NaT"})  # as a text, one of these may be meant


def marks_a_gap(value: str) -> bool:
    """Whether a value stands for a missing number or date. Among words, `NA` may be Namibia."""
    return value in MISSING_CELLS or value in _OTHER_GAPS


def as_names(values: Sequence[Any]) -> list[str | None]:
    """Ids or labels. Those that differ only in surrounding spaces or Unicode form become one."""
    types = set(map(type, values))
    if types == {int}:
        return list(map(str, values))
    if types == {str} and "".join(values).isascii():
        return [name or None for name in map(str.strip, values)]
    return [None if value is None else _name(value) for value in values]


def as_labels(values: Sequence[Any]) -> list[str | None]:
    """Labels, or the values of a field. A number has the same name whether or not it was written as a string."""
    names = as_names(values)
    if not (dotted := [name for name in set(names) if isinstance(name, str) and "." in name]):
        return names
    label_of: dict[str | None, str] = {name: as_label(name) for name in dotted}
    return list(map(label_of.get, names, names))


def as_labels_joining_lists(values: Sequence[Any]) -> list[str | None]:
    """`["b", "a"]` gives the one label `a,b`, and `[]` gives none."""
    if isinstance(values, EncodedColumn) or list not in set(map(type, values)):
        return as_labels(values)
    return as_labels([_joined_labels(value) if isinstance(value, list) else value for value in values])


def _joined_labels(items: list[Any]) -> Any:
    """A list stays as it is if its order matters, as that of spans, scores and one-hot rows does."""
    names, types = as_labels(items), set(map(type, items)) - {type(None)}
    is_one_hot = types == {int} and (len(set(items)) < len(items) or items == [1, 0])
    if is_one_hot or not (types <= {str, int} or (len(items) == 1 and NESTED not in names)):
        return items
    return ",".join(sorted(set(filter(None, names))))


def cells_as_labels(cells: Sequence[str]) -> list[str | None]:
    """A table has no types, so its gaps are told by their spelling."""
    distinct = list(set(cells))
    label_of = {cell: None if name == "NaN" else name for cell, name in zip(distinct, as_labels(distinct), strict=True)}
    return list(map(label_of.__getitem__, cells))


def as_texts(values: Sequence[Any]) -> list[bytes | None]:
    if isinstance(values, EncodedColumn):
        return list(values.encoded())
    try:
        return list(map(str.encode, values))
    except TypeError, UnicodeEncodeError:
        texts = (value if value is None or isinstance(value, str) else _name(value) for value in values)
        return [utf8(text) if isinstance(text, str) else text for text in texts]


def as_texts_joining_lists(values: Sequence[Any]) -> list[bytes | None]:
    if isinstance(values, EncodedColumn):
        return as_texts(values)
    return as_texts([_joined(value) if isinstance(value, list) else value for value in values])


def _joined(items: list[Any]) -> Any:
    texts = [part_as_text(item) for item in items if item is not None]
    if any(isinstance(text, str) for text in texts):  # among answers, a year may have been saved as a number
        texts = [_name(text) or "" if isinstance(text, int | float) else text for text in texts]
    return "\n".join(texts) if all(isinstance(text, str) for text in texts) else items


def part_as_text(item: Any) -> Any:
    """Chat formats give a message as a string, or as parts such as `{"type": "text", "text": ...}` and images."""
    if not (isinstance(item, dict) and "type" in item):
        return item
    return item.get("text") or (item.get("value") if item["type"] in ("text", "reasoning") else "") or ""


def cells_as_texts(cells: Sequence[str]) -> list[bytes | None]:
    encoded = cells.encoded() if isinstance(cells, EncodedColumn) else list(map(str.encode, cells))
    if any(map(bytes.__contains__, encoded, repeat(ord("\r")))):
        encoded = list(map(with_unix_newlines, encoded))
    return [None if len(text) < 5 and text.decode() in MISSING_CELLS else text for text in encoded]


def joined_texts(parts: Sequence[Any]) -> Any:
    present = [part for part in parts if part is not None]
    return NESTED if NESTED in present else b"\n".join(present) if present else None


def _name(value: Any) -> Any:
    if type(value) is str and value.isascii():
        return value.strip() or None
    if isinstance(value, list | dict):
        return NESTED
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and (value != value or value.is_integer()):
        return None if value != value else str(int(value))
    return compose(utf8(str(value)).decode().strip()) or None
