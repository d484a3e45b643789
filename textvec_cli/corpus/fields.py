"""From records to documents: which fields hold the text, the id and the label, and what their values mean."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

from textvec_cli.corpus.documents import Documents, Notes
from textvec_cli.corpus.reading import Reading
from textvec_cli.corpus.records import RecordBlock, Records, columns_of, folded
from textvec_cli.errors import TextvecError, some
from textvec_cli.text.unicode import compose, utf8

_NUMBER = re.compile(r"\s*([-+]?[\d.,]+([eE][-+]?\d+)?)?\s*")
_NAME = re.compile(r"[^\W\d][\w.-]{0,30}( [\w.-]{1,30})?")
_BROKEN = "\0broken"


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

        def values(name: str) -> Sequence[Any]:
            found = column(records.columns, name)
            if found is not None:
                notes.found.add(name)
            return [None] * len(records.numbers) if found is None else found

        parts = [_texts(values(name), records.is_table) for name in self.text]
        texts = parts[0] if len(parts) == 1 else [_joined(each) for each in zip(*parts, strict=True)]
        own_ids = names(values(self.reading.id_field or "id"))
        ids = [
            f"{self.name}:{number}" if own is None else self.id_prefix + own
            for own, number in zip(own_ids, records.numbers, strict=True)
        ]
        labels = names(values(self.reading.label_field or "label"))
        if self.reading.label_from:
            labels = [self.file_label] * len(ids)
        elif self.file_label is not None:
            labels = [self.file_label if label is None else label for label in labels]

        broken = list(records.broken)
        if _BROKEN in texts or _BROKEN in own_ids or _BROKEN in labels:
            is_sound = [_BROKEN not in each for each in zip(texts, own_ids, labels, strict=True)]
            cause = "its text, id or label is a list or an object (a nested field is named as a.b)"
            broken += [(number, cause) for number, sound in zip(records.numbers, is_sound, strict=True) if not sound]
            texts, labels = list(compress(texts, is_sound)), list(compress(labels, is_sound))
            ids = list(compress(ids, is_sound))
        self._note_broken(sorted(broken), notes)
        notes.counts["missing text"] = texts.count(None)
        return Documents([utf8(text) if text else b"" for text in texts], ids, labels, records.size, notes)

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


def _name(value: Any) -> str | None:
    if isinstance(value, list | dict):
        return _BROKEN
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and (value != value or value.is_integer()):
        return None if value != value else str(int(value))  # pandas writes 1.0 in a column that has gaps
    return compose(utf8(str(value)).decode().strip()) or None


def _texts(values: Sequence[Any], is_table: bool) -> list[str | None]:
    if is_table:
        return [
            None if value in ("", "NaN") else value.replace("\r\n", "\n") if "\r" in value else value
            for value in values
        ]
    return [value if type(value) is str else _text(value) for value in values]


def _text(value: Any) -> str | None:
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return "\n".join(value)
    if isinstance(value, bytes):  # Parquet from some writers
        return value.decode(errors="replace")
    return None if value is None else _name(value)


def _joined(parts: Sequence[str | None]) -> str | None:
    present = [part for part in parts if part is not None]
    return _BROKEN if _BROKEN in present else "\n".join(present) if present else None


def _is_prose(value: Any, is_table: bool) -> bool:
    return isinstance(value, str) and not (is_table and _NUMBER.fullmatch(value))
