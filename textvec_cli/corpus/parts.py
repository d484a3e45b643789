"""A record's text in parts, for `check`: each field that holds prose, and each turn of a chat, by itself."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from textvec_cli.corpus.records import (
    NESTED,
    BinaryColumn,
    EncodedColumn,
    Records,
    as_labels,
    as_texts_joining_lists,
    cells_as_texts,
    column,
    columns_of,
)
from textvec_cli.corpus.settings import Reading
from textvec_cli.corpus.text_field import IN_A_LIST, is_a_chat, texts_by_field
from textvec_cli.text.scripts import has_unspaced_text
from textvec_cli.text.unicode import folded, utf8

_NAME_OF_PROSE = (
    r"(?i)(.*[\W_])?(abstract|answer|body|chosen|comment|completion|content|context|hypothesis|input|instruction|output"
    r"|premise|prompt|query|question|rejected|response|review|sentence|summary|text|title|tweet)s?[\W_]?\d?"
)
_NAME_OF_NO_PROSE = (
    r"(?i)(.*[\W_])?(id|url|link|path|file|date|time|user|author|name|role|from|location|place|country|timezone"
    r"|category|label|class|tag|keyword|type|genre|license|hash)s?|.*(?-i:[a-z](Id|ID|Name|Url))|user_?name"
)
_NAME_OF_A_LABEL = r"(?i)(.*[\W_])?(label|class|category|target|sentiment|polarity|intent|topic|rating|score|stars|y)s?"
_WRITTEN_DATA = r"""\[\]|\[?[\[{]["']|\( ?\(|\(ROOT |\( \S+ [()]"""  # a list as Python prints it, or a parse tree
_FEWEST_WORDS = 4  # of a value that shows its field to be prose
_MOST_WORDS_OF_A_CATEGORY = 8
_FEWEST_TO_TELL = 10
_MOST_LABELS = 100
_FEWEST_REPEATS = 3

#: The fields that hardly vary, each with its usual values.
Steady = Mapping[str, frozenset[str]]


class Part(NamedTuple):
    field: str
    turn: int  # counted from 1, or 0 if the field is no list
    text: bytes  # empty if the field is null or missing
    is_background: bool = False  # a system turn, or a field that hardly varies


class OtherField(NamedTuple):
    """The key under which documents carry the strings of a field that is not their text, their id or their label."""

    name: str


def prose_fields(columns: Mapping[str, Sequence[Any]], reading: Reading) -> tuple[str, ...]:
    """The fields that hold prose, as `--text-field` would name them. Ids, names and categories are not prose."""
    texts = texts_by_field(columns, reading)
    paths = [path for path in texts if _is_prose(path, texts[path], columns)]
    return tuple(dict.fromkeys(path if path in columns else path.replace(IN_A_LIST, "") for path in paths))


def _is_prose(path: str, texts: list[str], columns: Mapping[str, Sequence[Any]]) -> bool:
    key, _, inner = path.partition(f"{IN_A_LIST}.")
    if inner and is_a_chat(key, _first_items(column(columns, key) or ())):
        if IN_A_LIST in inner:  # such as the arguments of a tool call
            return False
        if inner in ("content", "value", "text"):
            return True
    if re.fullmatch(_NAME_OF_NO_PROSE, path) or all(text.startswith(('{"', '[{"', "[]")) for text in texts):
        return False
    distinct = set(texts)
    words = [len(text) // 2 if has_unspaced_text(text[:20]) else len(text.split(None, 20)) for text in distinct]
    if len(texts) >= _FEWEST_TO_TELL and 4 * len(distinct) <= len(texts) and max(words) < _MOST_WORDS_OF_A_CATEGORY:
        return False
    if is_named_as_prose(path):
        return True
    is_data = 10 * sum(re.match(_WRITTEN_DATA, text) is not None for text in texts) >= 9 * len(texts)
    return not is_data and 5 * sum(each >= _FEWEST_WORDS for each in words) >= len(words)


def is_named_as_prose(name: str) -> bool:
    return re.fullmatch(_NAME_OF_PROSE, name) is not None


def _first_items(values: Sequence[Any]) -> list[Any]:
    return [items[0] for items in values if isinstance(items, list) and items]


def steady_values(sample: Records, names: Sequence[str]) -> Steady:
    """Finds the fields that hardly vary, such as one system prompt or a few instructions that take turns."""
    steady = {}
    for name in names:
        counts = Counter(value for value in column(sample.columns, name) or () if isinstance(value, str) and value)
        usual = dict(counts.most_common(max(counts.total() // 20, 1)))
        if counts.total() >= _FEWEST_REPEATS and 10 * sum(usual.values()) >= 9 * counts.total():
            steady[name] = frozenset(usual)
    return steady if len(steady) < len(names) else {}


def fields_like_labels(sample: Records, text_fields: Sequence[str], reading: Reading) -> list[str]:
    """If the records have no label: the fields with a few values that come again and again, usual names first."""
    if column(sample.columns, reading.label_name) is not None:
        return []
    found = []
    for name in sample.columns:
        with suppress(BinaryColumn):
            values = [each for each in as_labels(sample.columns[name]) if each is not None]
            if name in text_fields or NESTED in values or 2 * len(values) <= len(sample.numbers):
                continue
            distinct = len(set(values))
            if re.fullmatch(_NAME_OF_A_LABEL, name) and (distinct < len(values) or distinct < _FEWEST_TO_TELL):
                found.append((0, name))
            elif 1 < distinct <= min(len(values) // _FEWEST_TO_TELL, _MOST_LABELS):
                found.append((1, name))
    return [name for rank, name in found if rank == min(found)[0]]


def parts_of(records: Records, names: Sequence[str], steady: Steady) -> list[list[Part]] | None:
    """Each record's parts, or None if every record is just one text."""
    if len(names) == 1 and (records.is_utf8 or not _has_lists(column(records.columns, names[0]) or ())):
        return None
    by_field = [_parts_of_field(records, name, steady.get(name)) for name in names]
    return [[part for parts in of_record for part in parts] for of_record in zip(*by_field, strict=True)]


def _has_lists(values: Sequence[Any]) -> bool:
    return not isinstance(values, EncodedColumn) and list in set(map(type, values))


def _parts_of_field(records: Records, name: str, usual: frozenset[str] | None) -> list[list[Part]]:
    values = column(records.columns, name) or [None] * len(records.numbers)
    texts = cells_as_texts(values) if records.header else as_texts_joining_lists(values)
    background = set()
    if usual:  # in a sorted file, the field may go on with another value, or begin to vary
        repeats = Counter(value for value in values if isinstance(value, str))
        background = {value for value, number in repeats.items() if number >= _FEWEST_REPEATS} | usual
    parts = [
        [Part(name, 0, text if isinstance(text, bytes) else b"", isinstance(value, str) and value in background)]
        for value, text in zip(values, texts, strict=True)
    ]
    if not _has_lists(values):
        return parts
    key, _, inner = name.rpartition(".")
    holders = column(records.columns, key) if key and name not in records.columns else None
    for number, value in enumerate(values):
        if holders and isinstance(items := holders[number], list) and items:
            parts[number] = list(_turns(name, [each if isinstance(each, dict) else {} for each in items], inner))
        elif isinstance(value, list) and all(isinstance(each, str) for each in value) and " " in "".join(value):
            parts[number] = [Part(name, turn, utf8(text)) for turn, text in enumerate(value, 1)]
    return parts


def _turns(name: str, messages: list[dict[str, Any]], inner: str) -> Iterator[Part]:
    """A turn that has no text because it calls a tool, or shows only an image, is left out."""
    contents = column(columns_of(messages), inner) or [None] * len(messages)
    texts = as_texts_joining_lists(contents)
    for turn, (message, content, text) in enumerate(zip(messages, contents, texts, strict=True), 1):
        text = text if isinstance(text, bytes) else b""
        has_more = (
            message.get("tool_calls") or message.get("function_call") or (content and not isinstance(content, str))
        )
        if text.strip() or not has_more:
            role = message.get("role") or message.get("from")
            yield Part(name, turn, text, isinstance(role, str) and role.lower() in ("system", "developer"))


def other_fields(records: Records, text_fields: Sequence[str], reading: Reading) -> dict[OtherField, list[bytes]]:
    """The strings of every field that is not read whole as the text, the id or the label, joined for each record."""
    found: dict[OtherField, list[bytes]] = {}
    for name in records.columns:
        with suppress(BinaryColumn):
            is_read = folded(name) in map(folded, (*text_fields, reading.id_name, reading.label_name))
            if isinstance(values := records.columns[name], EncodedColumn):
                found |= {} if is_read else {OtherField(name): values.encoded()}
            elif set(map(type, values)) & ({list, dict} if is_read else {list, dict, str}):
                found[OtherField(name)] = [utf8("\n".join(_all_strings(value))) for value in values]
    return found


def _all_strings(value: Any) -> Iterator[str]:
    waiting = [value]  # not by recursion, since JSON may be nested very deeply
    while waiting:
        if isinstance(value := waiting.pop(), str):
            yield value
        elif isinstance(value, dict):
            waiting += [f"{key}: {each}" if isinstance(each, str) else each for key, each in value.items()]
        elif isinstance(value, list):
            waiting += value
