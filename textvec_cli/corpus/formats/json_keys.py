"""Records that lie under a key of a JSON object, as in `{"data": [...]}`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from textvec_cli.corpus.records import Records, WhichRecords, column, columns_of, records_of
from textvec_cli.corpus.settings import Reading
from textvec_cli.corpus.text_field import is_a_chat, prose_score, texts_by_field
from textvec_cli.errors import TextvecError, named, plural, some, spelled

_DEEPEST = 4
_RECORDS_WEIGHED = 200
_THE_OBJECT = "."  # as a key


def records_under(key: str, holders: Iterable[Records], place: str, reading: Reading) -> Iterator[Records]:
    """The records in the list that each object has under a key, numbered through. An object may lack the key."""
    number, is_found = 1, False
    first_holder: Sequence[dict[str, Any]] = ()
    for some_holders in holders:
        found = some_holders.objects if key == _THE_OBJECT else column(some_holders.columns, key)
        lists = [_keyed_records(each) or each for each in found or () if each is not None]
        if not all(isinstance(each, list) for each in lists):
            raise TextvecError(f"{place}: {key} is not a list of records.{_listing(some_holders.objects)}")
        is_found |= found is not None
        first_holder = first_holder or some_holders.objects[:1]
        values = [value for each in lists for value in each]
        if some_holders.broken:
            yield Records({}, [], 0, some_holders.broken)
        step = max(len(values) * reading.shard_bytes // max(some_holders.size, 1), 1)
        for first in range(0, len(values), step):
            some_values = values[first : first + step]
            size = some_holders.size * len(some_values) // len(values)
            yield replace(records_of(some_values, number + first, size), key=key)
        number += len(values)
    if first_holder and not is_found:
        raise TextvecError(f"{place}: no object has the key {key}.{_listing(first_holder)}")


def _keyed_records(value: Any) -> list[dict[str, Any]]:
    """`{"a1": {"text": …}, "a2": {"text": …}}` gives the records with the ids a1 and a2. Any other value gives none."""
    if not (isinstance(value, dict) and all(isinstance(each, dict) and each for each in value.values())):
        return []
    return [{"id": name} | record for name, record in value.items()]


def _is_keyed(value: Any) -> bool:
    """Whether an object's values are surely records. Those of pandas' columns have numbers as their keys."""
    records = _keyed_records(value)
    return len(records) > 1 and records[0].keys() == records[1].keys() and not any(map(str.isdigit, records[0]))


def _listing(holders: Iterable[dict[str, Any]]) -> str:
    keys = list(dict.fromkeys(key for holder in holders for key, _ in _lists_of_objects(holder)))
    return f" For {named('records')}, the lists are: {some(keys, 20)}." if keys else f" Leave {named('records')} out."


def key_of_the_records(lone: Records, place: str, reading: Reading) -> str | None:
    """For a file that is one object: the key under which its records surely lie, or None if it is the record itself."""
    if any(column(lone.columns, name) is not None for name in reading.text_names):
        return None
    lists = dict(_lists_of_objects(lone.objects[0]))
    texts_of = {key: texts_by_field(columns_of(each[:_RECORDS_WEIGHED]), reading) for key, each in lists.items()}
    if not any(texts_of.values()):
        return None
    if len(lists) == 1 and any(is_a_chat(key, each) for key, each in lists.items()):
        return None
    own_texts = {
        path: texts[0]
        for path, texts in texts_by_field(lone.columns, reading).items()
        if not any(key == _THE_OBJECT or path.startswith((f"{key}[]", f"{key}.")) for key in lists)
        and any(map(_is_several_words, texts))
    }
    if len(lists) == 1 and not own_texts:
        return next(iter(lists))
    scores = {key: max(map(prose_score, texts.values(), texts), default=0) for key, texts in texts_of.items()}
    lists = dict(sorted(lists.items(), key=lambda pair: -scores[pair[0]]))
    choices = [
        (spelled(records=key), f"{plural(len(each), 'record')}: {', '.join(each[0])}") for key, each in lists.items()
    ]
    choices += [(spelled(text_field=path), f"one document: {text}") for path, text in own_texts.items()]
    raise WhichRecords(f"{place}: it is one object, which can be read in several ways. Choose one:", choices)


def _is_several_words(text: str) -> bool:
    """A single word, as in `"status": "ok"`, is no text of the object's own."""
    return len(text.split()) > 1 or not text.isascii()


def _lists_of_objects(holder: dict[str, Any], depth: int = 1) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    if depth == 1 and _is_keyed(holder):
        yield _THE_OBJECT, _keyed_records(holder)
        return
    for key, value in holder.items():
        if isinstance(value, list) and any(isinstance(each, dict) for each in value):
            yield key, [each for each in value if isinstance(each, dict)]
        elif _is_keyed(value):
            yield key, _keyed_records(value)
        elif isinstance(value, dict) and depth < _DEEPEST:
            yield from ((f"{key}.{inner}", found) for inner, found in _lists_of_objects(value, depth + 1))
