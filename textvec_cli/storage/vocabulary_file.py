"""The vocabulary as JSON. docs/formats.md specifies it."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import msgspec
import numpy as np

from textvec_cli.errors import TextvecError
from textvec_cli.model.arrays import Array
from textvec_cli.model.rules import ALWAYS_KEEP, BOUNDS, COLUMN_RULES, LATE_WORD_RULES, Rule
from textvec_cli.model.tally import SHARE_SCALE, Tally
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.model.weighting import Weighting
from textvec_cli.storage.settings_json import Damaged, checked, from_json, to_json
from textvec_cli.text.analyzer import Analyzer

FORMAT = "textvec-vocabulary"
VERSION = 1

_ITEMS_AT_A_TIME = 1 << 16

dumps = msgspec.json.encode


def encode_vocabulary(vocabulary: Vocabulary) -> Iterator[bytes]:
    """A key a line, settings first, so that `head` shows how a vocabulary was made."""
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
        entries |= {"weighting": to_json(vocabulary.weighting), "label_names": vocabulary.label_names}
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


def write_vocabulary(vocabulary: Vocabulary, file: BinaryIO) -> None:
    file.writelines(encode_vocabulary(vocabulary))


def read_vocabulary(data: bytes, name: str) -> Vocabulary:
    with loading(name):
        return vocabulary_from_json(parse_json(data))


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Puts the file's name in front of what is wrong with it."""
    try:
        yield
    except Damaged as error:
        raise TextvecError(f"{name} is damaged: {error}. Make it again, or fetch another copy.") from error
    except TextvecError as error:
        raise TextvecError(f"{name}: {error}") from error


def parse_json(data: bytes) -> Any:
    try:
        return msgspec.json.decode(data.removeprefix(codecs.BOM_UTF8))
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise Damaged(f"it is not whole JSON ({error})") from error


def require_format(data: Any, formats: tuple[str, ...], newest: int) -> None:
    if not isinstance(data, dict) or data.get("format") not in formats:
        raise Damaged(f"its format is not {formats[0]}")
    if (version := checked(data.get("version"), int, "version")) > newest:
        raise TextvecError(f"it has format version {version}, and this textvec reads up to {newest}. Upgrade textvec.")


def vocabulary_from_json(data: Any) -> Vocabulary:
    require_format(data, (FORMAT,), VERSION)
    analyzer = from_json(Analyzer, data.get("analyzer"), "analyzer")
    terms = list(checked(data.get("terms"), tuple[str, ...], "terms"))
    if not terms or len(set(terms)) < len(terms):
        raise Damaged("its terms are missing, or one is repeated")
    keys = ["df", "tf", "share_sum", *(["first_seen"] if analyzer.order == "frequency" else [])]
    vocabulary = Vocabulary(
        analyzer,
        terms,
        Tally(*(_counts(data, key, len(terms)) for key in keys)),
        checked(data.get("documents"), int, "documents"),
        checked(data.get("tokens"), int, "tokens"),
        checked(data.get("dropped_tokens", {}), dict[str, int], "dropped_tokens"),
        _filters(data.get("filters")),
        checked(data.get("libraries", {}), dict[str, str], "libraries"),
        from_json(Weighting, data["weighting"], "weighting") if "weighting" in data else None,
        checked(data.get("label_names", []), tuple[str, ...], "label_names"),
        checked(data.get("targets", "codes"), str, "targets"),
    )
    if data.get("fingerprint") != vocabulary.fingerprint or data.get("share_scale") != SHARE_SCALE:
        raise Damaged("its fingerprint does not fit its settings, terms and counts (to drop terms, use `filter`)")
    return vocabulary


def _counts(data: dict[str, Any], key: str, size: int) -> Array:
    values = data.get(key)
    if isinstance(values, list) and len(values) == size and set(map(type, values)) == {int}:  # noqa: SIM102
        if min(values) >= 0 and max(values) < 2**63:
            return np.array(values, np.int64)
    raise Damaged(f"{key} is not a count for each of its {size:,} terms")


def _filters(data: Any) -> tuple[Rule, ...]:
    if not isinstance(data, list):
        raise Damaged("filters is not a list")
    rules = tuple(from_json(Rule, rule, "filters", ignore_unknown=True) for rule in data)
    for rule in rules:
        if rule.rule not in (ALWAYS_KEEP, *LATE_WORD_RULES, *COLUMN_RULES):
            raise TextvecError(f"it was filtered by {rule}, which this textvec does not know. Upgrade textvec.")
        if rule.cutoff is None and rule.rule in (*BOUNDS, "min-length", "max-length"):
            raise Damaged(f"its filter {rule} has no cutoff")
    return rules
