"""From records to documents: which fields hold the text, the id and the label, and what their values mean."""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

from textvec_cli.corpus.documents import Documents, Notes, with_unix_newlines
from textvec_cli.corpus.reading import Reading
from textvec_cli.corpus.records import RecordBlock, Records, columns_of, folded
from textvec_cli.errors import TextvecError, some
from textvec_cli.text.unicode import compose, utf8

_NUMBER = re.compile(r"\s*([-+]?[\d.,]+([eE][-+]?\d+)?)?\s*")
_NAME = re.compile(r"[^\W\d][\w.-]{0,30}( [\w.-]{1,30})?")
_BROKEN: Any = object()  # in place of a value that cannot be a text, an id or a label


@dataclass(frozen=True)
class Fields:
    """How to read the records of one file."""

    place: str  # the file, in messages
    name: str  # and in ids
    reading: Reading
    text: tuple[str, ...]
    id_prefix: str = ""
    file_label: str | None = None

    def documents(self, records: Records) -> Documents:
        notes = Notes(fields=dict.fromkeys(map(str, records.columns)))
        notes.counts["title lines"] = records.title_lines
        if not self.reading.text_field and self.text != ("text",) and column(records.columns, "text") is not None:
            raise TextvecError(
                f"{self.place}: some records have a text field and some {self.text[0]}. Give --text-field."
            )

        def values(name: str, convert: Callable[[Sequence[Any]], list[Any]]) -> list[Any]:
            if (found := column(records.columns, name)) is None:
                return [None] * len(records.numbers)
            notes.found.add(name)
            return convert(found)

        as_texts = list if records.is_utf8 else _cell_texts if records.is_table else _texts
        parts = [values(name, as_texts) for name in self.text]
        texts = parts[0] if len(parts) == 1 else list(map(_joined, zip(*parts, strict=True)))
        ids, labels = values(self.reading.id_field or "id", names), values(self.reading.label_field or "label", names)
        numbers, broken = records.numbers, records.broken
        if any(_BROKEN in each for each in (texts, ids, labels)):
            is_sound = [_BROKEN not in each for each in zip(texts, ids, labels, strict=True)]
            cause = "its text, id or label is a list or an object (a nested field is named as a.b)"
            broken = broken + [(number, cause) for number, sound in zip(numbers, is_sound, strict=True) if not sound]
            texts, ids, labels, numbers = (list(compress(each, is_sound)) for each in (texts, ids, labels, numbers))
        self._note_broken(sorted(broken), notes)

        if missing := texts.count(None):
            notes.counts["missing text"] = missing
            texts = [text or b"" for text in texts]
        name, prefix = self.name, self.id_prefix
        ids = [f"{name}:{number}" if own is None else prefix + own for own, number in zip(ids, numbers, strict=True)]
        if self.reading.label_from:
            labels = [self.file_label] * len(ids)
        elif self.file_label is not None:
            labels = [self.file_label if label is None else label for label in labels]
        return Documents(texts, ids, labels, records.size, notes)

    def _note_broken(self, broken: list[tuple[int, str]], notes: Notes) -> None:
        if broken and self.reading.on_error != "skip":
            raise broken_record(self.place, *broken[0], "Mend it, or pass over such records with --on-error skip.")
        notes.counts["broken"] = len(broken)
        notes.broken = [f"{self.name}:{number}: {cause}" for number, cause in broken]


@dataclass
class RecordShard:
    block: RecordBlock
    fields: Fields

    @property
    def size(self) -> int:
        return self.block.size

    def read(self) -> Documents:
        return self.fields.documents(self.block.parse())


def broken_record(place: str, line: int, cause: str, remedy: str) -> TextvecError:
    return TextvecError(f"{place}:{line}: broken record: {cause}. {remedy}")


def choose_text_fields(sample: Records, place: str, reading: Reading) -> tuple[str, ...]:
    """The fields that were asked for; else `text`; else the only field that holds strings."""
    if reading.text_field:
        absent = [name for name in reading.text_field if column(sample.columns, name) is None]
        if absent and sample.is_table:
            raise no_such_field(place, "--text-field", absent[0], list(sample.columns))
        return reading.text_field
    if column(sample.columns, "text") is not None or not (sample.columns and sample.numbers):
        return ("text",)
    taken = {folded(reading.id_field or "id"), folded(reading.label_field or "label")}
    lengths = {
        name: sum(len(value) for value in values if _is_prose(value, sample.is_table))
        for name, values in sample.columns.items()
        if folded(name) not in taken
    }
    candidates = sorted(filter(lengths.get, lengths), key=lambda name: -lengths[name])
    # If a table's first row were data, taking it for names would lose a record without a word.
    header_is_data = sample.is_table and reading.header and not all(map(_NAME.fullmatch, sample.columns))
    if len(candidates) == 1 and not header_is_data:
        return (candidates[0],)
    likeliest = next(iter(candidates or sample.columns))
    advice = f"Name the one that holds the text, as in --text-field {shlex.quote(likeliest[:60])}."
    if header_is_data:
        by_number = f"--no-header --text-field {list(sample.columns).index(likeliest) + 1}"
        advice = f"If the first row is a record, use {by_number}. If it is a header, name a field with --text-field."
    raise TextvecError(f"{place}: no field is named text. The fields are: {some(sample.columns, 20)}. {advice}")


def no_such_field(place: str, flag: str, name: str, fields: list[str]) -> TextvecError:
    return TextvecError(f"{place}: no record has the field {name}. For {flag}, the fields are: {some(fields, 20)}.")


def column(columns: Mapping[str, Sequence[Any]], name: str) -> Sequence[Any] | None:
    """The values of a field, or None if no record has it. `a.b` is field b of the object in field a."""
    wanted = folded(name)
    spellings = sorted((key for key in columns if folded(key) == wanted), key=lambda key: key != name)
    if len(spellings) > 1:
        by_record = zip(*(columns[key] for key in spellings), strict=True)
        return [next((value for value in values if value is not None), None) for values in by_record]
    if spellings:
        return columns[spellings[0]]
    outer, dot, inner = name.partition(".")
    objects = column(columns, outer) if dot else None
    return column(columns_of([each if isinstance(each, dict) else {} for each in objects]), inner) if objects else None


def names(values: Sequence[Any]) -> list[str | None]:
    """Ids or labels as strings. Those that differ only in surrounding spaces or Unicode form become one."""
    return [
        None if value is None else (value.strip() or None) if type(value) is str and value.isascii() else _name(value)
        for value in values
    ]


def _name(value: Any) -> Any:
    if isinstance(value, list | dict):
        return _BROKEN
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and (value != value or value.is_integer()):
        return None if value != value else str(int(value))  # pandas writes 1.0 in a column that has gaps
    return compose(utf8(str(value)).decode().strip()) or None


def _texts(values: Sequence[Any]) -> list[bytes | None]:
    try:
        return list(map(str.encode, values))
    except (TypeError, UnicodeEncodeError):
        return list(map(_text, values))


def _text(value: Any) -> Any:
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        value = "\n".join(value)
    text = value if value is None or isinstance(value, str) else _name(value)
    return utf8(text) if isinstance(text, str) else text


def _cell_texts(cells: Sequence[str]) -> list[bytes | None]:
    return [None if cell in ("", "NaN") else with_unix_newlines(cell.encode()) for cell in cells]


def _joined(parts: Sequence[Any]) -> Any:
    present = [part for part in parts if part is not None]
    return _BROKEN if _BROKEN in present else b"\n".join(present) if present else None


def _is_prose(value: Any, is_table: bool) -> bool:
    return isinstance(value, str) and not (is_table and _NUMBER.fullmatch(value))
