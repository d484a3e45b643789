"""The vocabulary as JSON. docs/formats.md specifies it."""

from collections.abc import Iterator
from typing import IO, Any, BinaryIO, Literal

import msgspec
import numpy as np

from textvec_cli.errors import TextvecError
from textvec_cli.model.arrays import Array
from textvec_cli.model.column_rules import Bound, Rule, rule_class
from textvec_cli.model.strings import has_repeats
from textvec_cli.model.tally import SHARE_SCALE, Tally
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.model.weighting import Weighting
from textvec_cli.storage.schema import (
    Count,
    Damaged,
    converted,
    dumps,
    loading,
    parse_json,
    require_format,
    settings_from_json,
    to_json,
)
from textvec_cli.text.analyzer import Analyzer

FORMAT = "textvec-vocabulary"
VERSION = 1

_START_OF_TERMS = b',\n "terms": ['
_BYTES_AT_A_TIME = 1 << 16
_ITEMS_AT_A_TIME = 1 << 16


class _File(msgspec.Struct):
    fingerprint: str
    documents: Count
    tokens: Count
    analyzer: dict[str, Any]
    filters: list[dict[str, Any]]
    share_scale: int
    terms: list[str]
    df: list[Count]
    tf: list[Count]
    share_sum: list[Count]
    first_seen: list[Count] = []
    dropped_tokens: dict[str, Count] = {}
    libraries: dict[str, str] = {}
    weighting: dict[str, Any] | None = None
    label_names: tuple[str, ...] = ()
    targets: Literal["codes", "values"] = "codes"


def encode_vocabulary(vocabulary: Vocabulary) -> Iterator[bytes]:
    """Yields the JSON with one key on each line and the settings first, so that `head` shows how it was made."""
    entries: dict[str, Any] = {
        "version": VERSION,
        "fingerprint": vocabulary.fingerprint,
        "documents": vocabulary.documents,
        "tokens": vocabulary.tokens,
        "analyzer": vocabulary.analyzer.saved(),
        "dropped_tokens": vocabulary.dropped_tokens,
        "filters": [
            {
                key: value
                for key, value in to_json(rule).items()
                if value not in (None, ()) and (value or key != "tokens")
            }
            for rule in vocabulary.filters
        ],
        "libraries": vocabulary.libraries,
        "share_scale": SHARE_SCALE,
    }
    if vocabulary.weighting is not None:
        entries |= {"weighting": vocabulary.weighting.saved(), "label_names": vocabulary.label_names}
    if vocabulary.targets != "codes":
        entries["targets"] = vocabulary.targets
    yield b'{"format": ' + dumps(FORMAT)
    for key, value in entries.items():
        yield b',\n "%s": %s' % (key.encode(), dumps(value))
    columns: dict[str, list[str] | Array] = {"terms": vocabulary.terms, **vocabulary.tally.columns()}
    for key, column in columns.items():
        yield b',\n "%s": [' % key.encode()
        for start in range(0, len(column), _ITEMS_AT_A_TIME):
            items = column[start : start + _ITEMS_AT_A_TIME]
            yield (b"," if start else b"") + dumps(items if isinstance(items, list) else items.tolist())[1:-1]
        yield b"]"
    yield b"\n}\n"


def start_before_terms(file: IO[bytes]) -> bytes | None:
    """Reads up to the terms, which may be millions. It returns None unless `encode_vocabulary` laid the JSON out."""
    start = bytearray()
    while (chunk := file.read(_BYTES_AT_A_TIME)) and (start or chunk.startswith(b'{"format":')):
        searched = max(len(start) - len(_START_OF_TERMS), 0)
        start += chunk
        if (end := start.find(_START_OF_TERMS, searched)) >= 0:
            return bytes(start[:end])
    return None


def write_vocabulary(vocabulary: Vocabulary, file: BinaryIO) -> None:
    file.writelines(encode_vocabulary(vocabulary))


def read_vocabulary(data: bytes, name: str) -> Vocabulary:
    with loading(name):
        return vocabulary_from_json(parse_json(data))


def vocabulary_from_json(data: Any) -> Vocabulary:
    require_format(data, (FORMAT,), VERSION)
    file = converted(data, _File)
    analyzer = settings_from_json(file.analyzer, Analyzer, "analyzer")
    if not file.terms or has_repeats(file.terms):
        raise Damaged("its terms are missing, or one is repeated")
    columns = {"df": file.df, "tf": file.tf, "share_sum": file.share_sum}
    columns |= {"first_seen": file.first_seen} if analyzer.order == "frequency" else {}
    for key, counts in columns.items():
        if len(counts) != len(file.terms):
            raise Damaged(f"{key} is not a count for each of its {len(file.terms):,} terms")
    vocabulary = Vocabulary(
        analyzer,
        file.terms,
        Tally(*(np.fromiter(counts, np.int64, len(counts)) for counts in columns.values())),
        file.documents,
        file.tokens,
        file.dropped_tokens,
        tuple(map(_rule, file.filters)),
        file.libraries,
        None if file.weighting is None else settings_from_json(file.weighting, Weighting, "weighting"),
        file.label_names,
        file.targets,
    )
    if file.fingerprint != vocabulary.fingerprint or file.share_scale != SHARE_SCALE:
        raise Damaged("its fingerprint does not fit its settings, terms and counts (to drop terms, use `filter`)")
    return vocabulary


def _rule(data: dict[str, Any]) -> Rule:
    saved = converted(data, Rule, "filters")
    if (kind := rule_class(saved.rule)) is None:
        raise TextvecError(f"it was filtered by {saved}, which this textvec does not know. Upgrade textvec.")
    if (saved.cutoff is None) == (issubclass(kind, Bound) or saved.rule.endswith("-length")) and not saved.rank_by:
        raise Damaged(f"its filter {saved} has no cutoff, or one that it cannot use")
    return kind(**to_json(saved))
