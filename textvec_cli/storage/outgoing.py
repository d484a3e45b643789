"""What `export` writes for each document: its own record, and whatever that record lacks to read back the same."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from textvec_cli.corpus.documents import Documents
from textvec_cli.corpus.originals import Original, Record, key_for, originals_of
from textvec_cli.corpus.records import MISSING_CELLS, as_labels
from textvec_cli.corpus.settings import Reading
from textvec_cli.text.unicode import folded

#: The kind of output. A table has only strings, so it can hold neither a list nor a text that spells a missing value.
Target = Literal["json", "table", "parquet"]


class Outgoing(NamedTuple):
    original: Original | None
    added: Record  # if the record has one of these keys, its own value moves to `original_KEY`


@dataclass
class Written:
    """What the summary says of the output."""

    columns: list[str]
    apostrophes: int = 0


@dataclass
class Completing:
    reading: Reading
    fields: tuple[str, ...]  # those of `--field`
    target: Target

    def __call__(self, documents: Documents) -> Iterator[Outgoing]:
        values = [documents.values_of(name) for name in self.fields]
        for row, original in enumerate(originals_of(documents)):
            fields = {name: each[row] for name, each in zip(self.fields, values, strict=True)} if values else {}
            name, label, text = documents.ids[row], documents.labels[row], documents.texts[row]
            if original is None:
                yield Outgoing(None, self._plain(name, label, text.decode(), fields))
                continue
            added = self._from_elsewhere(original, name, label, fields)
            if self.target == "table" and not original.block.header:
                added = self._lost_in_a_table(original, name, label, text) | added
            elif self.target != "table" and original.block.header:
                added = self._gaps(original, label) | added
            yield Outgoing(original, added)

    def _plain(self, name: str, label: str | None, text: str, fields: Record) -> Record:
        if self.target == "json":
            return {"id": name, "label": label, **fields, "text": text}
        return {"id": name, "label": label, "text": text, **fields}

    def _from_elsewhere(self, original: Original, name: str, label: str | None, fields: Record) -> Record:
        block, reading = original.block, self.reading
        added: Record = {}
        if block.has_other_ids and _value(original, reading.id_name.partition(".")[0]) not in (None, ""):
            added[reading.id_name] = name
        if block.folder_fields:
            added |= {key: value for key, value in block.folder_fields.items() if not key_for(key, original.record)}
        if label != block.labels[original.row]:
            added[key_for(reading.label_name, added) or reading.label_name] = label
        for field, value in fields.items():
            key = key_for(field, original.record)
            if key is None or (value is not None and as_labels([original.record[key]]) != [value]):
                added[key_for(field, added) or field] = value
        return added

    def _lost_in_a_table(self, original: Original, name: str, label: str | None, text: bytes) -> Record:
        """A nested value becomes JSON in a cell, where no option can name it. So it gets a column of its own too."""
        reading, record = self.reading, original.record
        added: Record = {}
        is_blank = not text.strip() and all(_is_blank(each) for each in record.values())
        if is_blank or ("." in reading.id_name and _is_nested(original, reading.id_name)):
            added[reading.id_name] = name  # a row of empty cells would be no record
        if _is_nested(original, reading.label_name):
            added[reading.label_name] = label
        if nested := [field for field in original.block.text_fields if _is_nested(original, field)]:
            texts = {field: original.text_in(field) for field in nested} if reading.text_field else {"text": text}
            added |= {field: each.decode() if isinstance(each, bytes) else None for field, each in texts.items()}
        return added

    def _gaps(self, original: Original, label: str | None) -> Record:
        """Outside a table, only null is a missing value."""
        gaps: Record = {
            field: None
            for field in original.block.text_fields
            if (cell := _value(original, field)) and len(cell) < 5 and cell in MISSING_CELLS
        }
        if label is None and (_value(original, self.reading.label_name) or "").strip():
            gaps[self.reading.label_name] = None
        return gaps

    def is_text(self, key: str, original: Original | None) -> bool:
        return folded(key) in map(folded, ("text", *(original.block.text_fields if original else ())))


def _value(original: Original, name: str) -> Any:
    key = key_for(name, record := original.record)
    return None if key is None else record[key]


def _is_nested(original: Original, name: str) -> bool:
    key = key_for(name, original.record) or name.partition(".")[0]
    return isinstance(_value(original, key), list | dict)


def _is_blank(value: Any) -> bool:
    return value is None or value != value or (isinstance(value, str) and not value.strip())
