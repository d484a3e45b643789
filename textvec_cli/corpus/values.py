"""What a field's values mean as texts, ids and labels."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any

from textvec_cli.corpus.decoding import with_unix_newlines
from textvec_cli.corpus.records import EncodedColumn
from textvec_cli.text.unicode import compose, utf8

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
    from textvec_cli.model.field_values import as_label

    label_of: dict[str | None, str] = {name: as_label(name) for name in dotted}
    return list(map(label_of.get, names, names))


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
    except (TypeError, UnicodeEncodeError):
        texts = (value if value is None or isinstance(value, str) else _name(value) for value in values)
        return [utf8(text) if isinstance(text, str) else text for text in texts]


def as_texts_joining_lists(values: Sequence[Any]) -> list[bytes | None]:
    if isinstance(values, EncodedColumn):
        return as_texts(values)
    return as_texts([_joined(value) if isinstance(value, list) else value for value in values])


def _joined(items: list[Any]) -> Any:
    """Chat formats give a message as a string, or as parts such as `{"type": "text", "text": ...}` and images."""
    texts = [item.get("text") or "" if isinstance(item, dict) and "type" in item else item for item in items]
    return "\n".join(texts) if is_list_of_strings(texts) else items


def cells_as_texts(cells: Sequence[str]) -> list[bytes | None]:
    encoded = cells.encoded() if isinstance(cells, EncodedColumn) else list(map(str.encode, cells))
    if any(map(bytes.__contains__, encoded, repeat(ord("\r")))):
        encoded = list(map(with_unix_newlines, encoded))
    return [None if len(text) < 5 and text.decode() in MISSING_CELLS else text for text in encoded]


def joined_texts(parts: Sequence[Any]) -> Any:
    present = [part for part in parts if part is not None]
    return NESTED if NESTED in present else b"\n".join(present) if present else None


def is_list_of_strings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(part, str) for part in value)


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
