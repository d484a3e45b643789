"""Which field holds the text, when the user has not said. It is chosen only where there is no doubt."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from typing import Any

from textvec_cli.corpus.reading import Reading
from textvec_cli.corpus.records import Records, column, folded, looks_like_a_name, no_such_field
from textvec_cli.corpus.values import is_list_of_strings
from textvec_cli.errors import TextvecError, some

_NUMBER = re.compile(r"\s*([-+]?[\d.,]+([eE][-+]?\d+)?)?\s*")
_IN_A_LIST = "[]"
_DEEPEST = 4


def choose_text_fields(sample: Records, place: str, reading: Reading) -> tuple[str, ...]:
    """The fields that were asked for; else `text`; else the only field that holds strings."""
    if reading.text_field:
        absent = [name for name in reading.text_field if column(sample.columns, name) is None]
        if absent and sample.is_table:
            raise no_such_field(place, "--text-field", absent[0], list(sample.columns))
        return reading.text_field
    if column(sample.columns, "text") is not None or not (sample.columns and sample.numbers):
        return ("text",)

    characters: Counter[str] = Counter()
    for name, values in sample.columns.items():
        if folded(name) not in (folded(reading.id_name), folded(reading.label_name)):
            for path, text in (found for value in values for found in _strings(name, value)):
                if not (sample.is_table and _NUMBER.fullmatch(text)):
                    characters[path] += len(text)
    likeliest = max(characters, key=characters.__getitem__, default=next(iter(sample.columns)))
    # If a table's first row were data, taking it for names would lose a record without a word.
    header_is_data = sample.is_table and reading.header and not all(map(looks_like_a_name, sample.columns))
    if header_is_data:
        by_number = f"--no-header --text-field {list(sample.columns).index(likeliest) + 1}"
        advice = f"If the first row is a record, use {by_number}. If it is a header, name a field with --text-field."
    elif len(characters) == 1 and any(isinstance(value, str) for value in sample.columns.get(likeliest, ())):
        return (likeliest,)
    elif _IN_A_LIST in likeliest:
        advice = f"The texts seem to be at .{likeliest}; write them a line each, as `jq -c '.{likeliest}'` does."
    else:
        advice = f"Name the one that holds the text, as in --text-field {shlex.quote(likeliest[:60])}."
    raise TextvecError(f"{place}: no field is named text. The fields are: {some(sample.columns, 20)}. {advice}")


def _strings(path: str, value: Any, depth: int = 0) -> Iterator[tuple[str, str]]:
    """The strings in a value, each with its path."""
    if isinstance(value, str):
        yield path, value
    elif is_list_of_strings(value):
        yield from ((path, text) for text in value)
    elif isinstance(value, dict | list) and depth < _DEEPEST:
        for key, inner in value.items() if isinstance(value, dict) else ((None, each) for each in value):
            yield from _strings(path + (_IN_A_LIST if key is None else f".{key}"), inner, depth + 1)
