"""Which field holds the text, when the user has not said. It is chosen only where there is no doubt."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from textvec_cli.corpus.records import (
    MISSING_CELLS,
    BinaryColumn,
    MayLackAHeader,
    Records,
    column,
    looks_like_a_name,
    marks_a_gap,
    no_such_field,
    part_as_text,
)
from textvec_cli.corpus.settings import Reading
from textvec_cli.errors import Choices, TextvecError, some, spelled
from textvec_cli.text.scripts import has_unspaced_text
from textvec_cli.text.unicode import folded

_DATE_WORDS = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|"
    "dec(ember)?|mon|tue|wed|thu|fri|sat|sun|[ap]m|utc|gmt|st|nd|rd|th|usd|eur|gbp|[tze]"
)
_NOT_PROSE = rf"""(?ix) \s*+ (
    (?=\D*+\d) ( [\d\s!-/:-@€£¥] | ({_DATE_WORDS})(?![a-z]) )*+  # a number, an amount, a date or a time
    | (?=\D*+\d) [\da-f-]{{16,}}+ | [a-z]++://\S++               # a hash, a UUID or an address
    | true | false |
) \s*+"""
_USUAL_NAME = r"(?i)\W*(.*[\W_])?(abstract|ab|answer|body|comment|content|description|feedback|"
_USUAL_NAME += "message|response|review|sentence|text|tweet)s?"
IN_A_LIST = "[]"
#: The kinds of the parts of a chat message.
_KINDS_OF_PARTS = ("text", "input_text", "output_text", "reasoning", "tool_call", "image", "image_url", "input_image")
_DEEPEST = 6
_LONGEST_NAME = 200
_TEXTS_WEIGHED, _CHARACTERS_WEIGHED = 200, 1500


def may_lack_a_header(sample: Records, reading: Reading) -> bool:
    """If a table's first row were a record, taking it for names would lose it without a word."""
    if not _has_odd_names(sample, reading):
        return False
    if (is_a_record := _first_row_is_a_record(sample)) is not None:
        return is_a_record
    names = {folded(name) for name in sample.columns if looks_like_a_name(name)}
    return names.isdisjoint(map(folded, (reading.id_name, reading.label_name))) and not any(map(is_a_usual_name, names))


def _has_odd_names(sample: Records, reading: Reading) -> bool:
    return bool(sample.header) and reading.header and not all(map(looks_like_a_name, sample.columns))


def choose_text_fields(sample: Records, place: str, reading: Reading) -> tuple[str, ...]:
    """The fields that were asked for; else `text`; else the only field that holds text."""
    if reading.text_field:
        absent = [name for name in reading.text_field if column(sample.columns, name) is None]
        if absent and sample.header:
            raise no_such_field(place, "text_field", absent[0], list(sample.columns))
        return reading.text_field
    if column(sample.columns, "text") is not None or not (sample.columns and sample.numbers):
        return ("text",)
    texts = texts_by_field(sample.columns, reading)
    has_odd_names = _has_odd_names(sample, reading)
    if not texts and not has_odd_names:
        raise TextvecError(
            f"{place}: no field holds text. The fields are: {some(sample.columns, 20)}. To count one all the same, "
            f"name it, as in {spelled(text_field=next(iter(sample.columns)))}."
        )
    if len(texts) == 1 and not has_odd_names:
        [path] = texts
        if any(isinstance(value, str) for value in sample.columns.get(path, ())):
            return (path,)
    ranked = sorted(texts, key=lambda path: -prose_score(texts[path], path)) or list(sample.columns)
    choices = [choice for path in ranked for choice in _ways_to_read(path, texts.get(path, [""]), sample)]
    is_a_record = has_odd_names and _first_row_is_a_record(sample)
    if is_a_record is not False:
        by_number = [
            (spelled(header=False, text_field=str(sample.header.index(name) + 1)), f"with the first row: {name}")
            for name in ranked
        ]
        is_likely = is_a_record or not (looks_like_a_name(ranked[0]) or re.search("[?？]", ranked[0]))
        as_a_header = [] if is_a_record and not looks_like_a_name(ranked[0]) else choices
        choices = by_number + as_a_header if is_likely else choices + by_number[:1]
    error = MayLackAHeader if may_lack_a_header(sample, reading) else Choices
    raise error(f"{place}: no field is named text. Choose the one that holds it. The likeliest come first:", choices)


def _ways_to_read(path: str, texts: list[str], sample: Records) -> Iterator[tuple[str, str]]:
    """Yields the options that read a field, each with what it gives. A list's texts may be joined, or kept apart."""
    example = max(texts[:10], key=lambda text: min(len(text), 60))
    if path in sample.columns or IN_A_LIST not in path:
        are_lists = any(isinstance(value, list) for value in column(sample.columns, path) or ())
        if are_lists and len(sample.objects) == 1 and not sample.key and any(" " in text for text in texts):
            yield spelled(records=path), f"each by itself: {example}"
            example = f"joined: {example}"
        yield spelled(text_field=path), example
        return
    key, _, inner = path.rpartition(IN_A_LIST)
    key, inner = key.replace(IN_A_LIST, ""), inner.removeprefix(".")
    ways = [(spelled(text_field=path.replace(IN_A_LIST, "")), f"joined for each record: {example}")]
    if sample.objects:
        apart = spelled(
            records=f"{sample.key}.{key}" if sample.key else key,
            **({"text_field": inner} if inner not in ("", "text") else {}),
        )
        first_items = [items[0] for items in column(sample.columns, key) or () if isinstance(items, list) and items]
        is_one_log = len(sample.numbers) == 1 and inner == "text"  # as a messenger exports a whole channel
        ways.insert(1 if is_a_chat(key, first_items) and not is_one_log else 0, (apart, f"each by itself: {example}"))
    yield from ways


def is_a_chat(key: str, items: Sequence[Any]) -> bool:
    """Whether a list's objects are the turns of one conversation."""
    has_roles = any(isinstance(each, dict) and ("role" in each or {"from", "value"} <= each.keys()) for each in items)
    return has_roles or folded(key) in ("messages", "conversation", "conversations")


def _first_row_is_a_record(sample: Records) -> bool | None:
    """A column of numbers or dates tells, since a header has a name there. So does a very long cell. Else None."""
    if max(map(len, sample.header)) > _LONGEST_NAME and len(sample.header) == 1:
        return True
    is_not_prose = re.compile(_NOT_PROSE).fullmatch
    for name, cells in sample.columns.items():
        filled = [cell for cell in islice(cells, _TEXTS_WEIGHED) if not marks_a_gap(cell)]
        if filled and all(map(is_not_prose, filled)) and not marks_a_gap(name):
            return bool(is_not_prose(name))
    return None


def is_a_usual_name(name: str) -> bool:
    return re.fullmatch(_USUAL_NAME, name) is not None


def prose_score(texts: Sequence[str], name: str) -> float:
    """How much a field looks like prose: it has many different values, made of ordinary words in sentences.

    So a list of references scores low, although it is long, and so does an answer that everyone gave.
    A usual name counts for the field, and deep nesting against it.
    """
    ordinary = tokens = length = 0.0
    distinct = list(dict.fromkeys(texts))
    for text in distinct[:_TEXTS_WEIGHED]:
        text = text[:_CHARACTERS_WEIGHED]
        words = re.findall(r"\w\w?" if has_unspaced_text(text) else r"\S+", text)
        plain = [word for word in words if re.fullmatch(r"[^\x00-@\[-`{-\x7f]+(['’-]\w+)*[.,!?]*", word)]
        ordinary += sum(0.4 if word[0].isupper() else 1 for word in plain)  # a capital may start a name
        tokens += len(words)
        length += max(len(words) - 1, 0) ** 0.5
    score: float = (ordinary / max(tokens, 1)) ** 3 * length * max(len(distinct) / _TEXTS_WEIGHED, 1)
    return score * (10 if name.endswith(".text") else 3 if is_a_usual_name(name) else 1) / (1 << name.count("."))


def texts_by_field(columns: Mapping[str, Sequence[Any]], reading: Reading) -> dict[str, list[str]]:
    """The texts in these columns, by path, as in `answers[].body`. Ids, labels, numbers and dates are not text."""
    texts: dict[str, list[str]] = defaultdict(list)
    is_not_prose = re.compile(_NOT_PROSE).fullmatch
    for name in columns:
        if folded(name) not in (folded(reading.id_name), folded(reading.label_name)):
            with suppress(BinaryColumn):
                for path, text in (found for value in columns[name] for found in _strings(name, value)):
                    if not (text in MISSING_CELLS or is_not_prose(text) or path.endswith("[].id")):
                        texts[path].append(text)
    return dict(texts)


def fields_with_values(records: Records) -> frozenset[str]:
    filled = set()
    for name in records.columns:
        try:
            if any(value not in (None, "", [], {}) for value in records.columns[name]):
                filled.add(name)
        except BinaryColumn:
            filled.add(name)
    return frozenset(filled)


def _strings(path: str, value: Any, depth: int = 0) -> Iterator[tuple[str, str]]:
    """The strings in a value, each with its path. Strings and a message's parts have the path of their list."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict) and depth < _DEEPEST:
        for key, inner in value.items():
            yield from _strings(f"{path}.{key}", inner, depth + 1)
    elif isinstance(value, list) and depth < _DEEPEST:
        for item in value:
            if isinstance(item, str) or (isinstance(item, dict) and item.get("type") in _KINDS_OF_PARTS):
                yield from _strings(path, part_as_text(item))
            else:
                yield from _strings(path + IN_A_LIST, item, depth + 1)
