"""Which field holds the text, when the user has not said. It is chosen only where there is no doubt."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from textvec_cli.corpus.records import (
    MISSING_CELLS,
    BinaryColumn,
    Records,
    column,
    is_list_of_strings,
    looks_like_a_name,
    no_such_field,
)
from textvec_cli.corpus.settings import Reading
from textvec_cli.errors import TextvecError, named, some, spelled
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
_IN_A_LIST = "[]"
_DEEPEST = 4


def choose_text_fields(sample: Records, place: str, reading: Reading) -> tuple[str, ...]:
    """The fields that were asked for; else `text`; else the only field that holds text."""
    if reading.text_field:
        absent = [name for name in reading.text_field if column(sample.columns, name) is None]
        if absent and sample.is_table:
            raise no_such_field(place, "text_field", absent[0], list(sample.columns))
        return reading.text_field
    if column(sample.columns, "text") is not None or not (sample.columns and sample.numbers):
        return ("text",)

    characters = text_by_field(sample, sample.columns, reading)
    likeliest = max(characters, key=characters.__getitem__, default=next(iter(sample.columns)))
    naming_it = spelled(text_field=likeliest.replace(_IN_A_LIST, ""))
    # If a table's first row were data, taking it for names would lose a record without a word.
    if sample.is_table and reading.header and not all(map(looks_like_a_name, sample.columns)):
        by_number = spelled(header=False, text_field=str(list(sample.columns).index(likeliest) + 1))
        otherwise = f"use {naming_it}" if looks_like_a_name(likeliest) else f"name a field with {named('text_field')}"
        advice = f"If the first row is a record, use {by_number}. If it is a header, {otherwise}."
    elif not characters:
        advice = f"No field holds text. To count one all the same, name it, as in {naming_it}."
    elif len(characters) == 1 and any(isinstance(value, str) for value in sample.columns.get(likeliest, ())):
        return (likeliest,)
    elif _IN_A_LIST in likeliest:
        advice = (
            f"To join each record's texts, use {naming_it}. "
            f"To make each a document, write them a line each, as `jq -c '.{likeliest}'` does."
        )
    else:
        advice = f"Name the one that holds the text, as in {naming_it}."
    raise TextvecError(f"{place}: no field is named text. The fields are: {some(sample.columns, 20)}. {advice}")


def text_by_field(records: Records, names: Iterable[str], reading: Reading) -> Counter[str]:
    """How many characters of text these fields hold, by path. Ids, labels, numbers and dates are not text."""
    characters: Counter[str] = Counter()
    is_not_prose = re.compile(_NOT_PROSE).fullmatch
    for name in names:
        if folded(name) not in (folded(reading.id_name), folded(reading.label_name)):
            with suppress(BinaryColumn):
                for path, text in (found for value in records.columns[name] for found in _strings(name, value)):
                    if text not in MISSING_CELLS and not is_not_prose(text):
                        characters[path] += len(text)
    return characters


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
    """The strings in a value, each with its path."""
    if isinstance(value, str):
        yield path, value
    elif is_list_of_strings(value):
        yield from ((path, text) for text in value)
    elif isinstance(value, dict | list) and depth < _DEEPEST:
        for key, inner in value.items() if isinstance(value, dict) else ((None, each) for each in value):
            yield from _strings(path + (_IN_A_LIST if key is None else f".{key}"), inner, depth + 1)
