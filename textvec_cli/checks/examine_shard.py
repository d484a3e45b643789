"""What `check` measures and finds in each shard's texts, on a worker, before their words are counted."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import xxhash

from textvec_cli.checks import secrets
from textvec_cli.checks.facts import FACTS, Broken, Marks, field_in_words
from textvec_cli.checks.rules import RULES
from textvec_cli.checks.rules.base import TextRule
from textvec_cli.checks.rules.content import ForbiddenPattern
from textvec_cli.checks.rules.text import is_asked_for
from textvec_cli.corpus.documents import Column, Documents
from textvec_cli.corpus.parts import OtherField, Part
from textvec_cli.corpus.text_hash import text_hashes
from textvec_cli.model.arrays import Array, coded
from textvec_cli.model.matrix import EMPTY_TEXT
from textvec_cli.model.strings import pack
from textvec_cli.text.unicode import folded, in_slices

_SHORTEST_PRIVATE_LABEL = 6  # a pattern such as `\d` must not make one label of 0 and 1
_LONG_TEXT = 1000  # bytes, from which NumPy counts faster than Python
_SLICE_BYTES = 8 << 20  # a longer text is decoded a slice at a time
_BLANK = re.compile(r"[\s\xad\u200b-\u200f\u2060\ufeff\u3164]*+")
_SENTENCE_ENDS = tuple(end.encode() for end in '.!?")”»。！？।።؟۔')
_ELLIPSES = (b"..", "…".encode())


class Examined(NamedTuple):
    """One shard's share of `Records`."""

    facts: Array
    labels: list[str]
    ids: bytes
    id_hashes: Array
    other_hashes: dict[str, Array]  # of the fields that might be part of the id
    files: list[str]
    file_of: Array
    numbers: Array
    marks: dict[str, Marks]
    broken: list[Broken]
    parts_in_row: Array  # how many of each row's parts were counted
    is_filled: dict[str, Array]
    part_facts: Array | None  # of those parts, unless each record is one text
    fields: list[str]  # which the labels of `part_facts` stand for


#: What a rule found in a part or a field: the row, the kind and the evidence.
_Mark = tuple[int, str, str]


class _Parts(NamedTuple):
    """A shard's fields and turns, end to end. If each record is one text, there are no `details`."""

    texts: list[bytes]
    rows: Sequence[int]
    details: list[Part]

    @classmethod
    def of(cls, documents: Documents) -> _Parts:
        if not (by_row := documents.columns.get(Column.PARTS)):
            return cls(list(documents.texts), range(len(documents.texts)), [])
        field = next(iter(documents.notes.text_fields))
        by_row = [
            [Part(field, 0, text)] if parts is None else parts
            for parts, text in zip(by_row, documents.texts, strict=True)
        ]
        details = list(chain.from_iterable(by_row))
        return cls([part.text for part in details], [row for row, parts in enumerate(by_row) for _ in parts], details)

    def mark(self, at: int, kind: str, evidence: str) -> _Mark:
        if not self.details:
            return self.rows[at], kind, evidence
        part = self.details[at]
        where = f"turn {part.turn}" if part.turn else field_in_words(part.field)
        return self.rows[at], kind, f"{secrets.masked(where)} {evidence}"


def examine_shard(forbidden: Sequence[ForbiddenPattern], with_marks: bool, documents: Documents) -> Examined:
    """Gathers a shard's facts, and leaves the parts whose words are to be counted as the documents' texts.

    Secrets and forbidden matches are taken out first, so that nothing later can quote them.
    """
    parts, rows = _Parts.of(documents), len(documents.texts)
    counted = [at for at, part in enumerate(parts.details) if not part.is_background]
    facts = (
        _facts_of(_joined_by_row(parts, counted, rows))
        if parts.details
        else _facts_of(documents.texts, documents.hashes())
    )
    facts["text_hash"] = facts["record_hash"] = documents.hashes()
    part_facts, fields = None, list(documents.notes.text_fields)
    if parts.details:
        part_facts = _facts_of([parts.texts[at] for at in counted])
        part_facts["label"] = coded([parts.details[at].field for at in counted], fields)
    is_filled, blank_turns = _filled_fields(parts, facts, documents)
    id_hashes = np.fromiter(map(xxhash.xxh3_64_intdigest, map(str.encode, documents.ids)), np.uint64, rows)
    found = {"empty": blank_turns, "secret": _take_secrets_out(parts, documents, facts)}
    if forbidden:
        found["forbidden"] = _take_matches_out(parts, documents, forbidden)
    is_sliced = max(map(len, parts.texts), default=0) > _SLICE_BYTES
    for rule in RULES if with_marks else ():
        if isinstance(rule, TextRule) and rule.name not in ("secret", "forbidden"):
            kinds_in = partial(_kinds_in_slices, rule) if is_sliced else rule.kinds_in
            found[rule.name] = [parts.mark(at, *each) for at, text in enumerate(parts.texts) for each in kinds_in(text)]
    if parts.details and found.get("markup"):
        whole = _joined_by_row(parts, range(len(parts.texts)), rows)
        meant = {(row, kind) for row, kind in {mark[:2] for mark in found["markup"]} if is_asked_for(kind, whole[row])}
        found["markup"] = [mark for mark in found["markup"] if mark[:2] not in meant]
    labels, facts["label"] = _names_and_codes(documents.labels)
    files, file_of = _names_and_codes(documents.columns.get(Column.FILE, []))
    numbers = np.array(documents.columns.get(Column.NUMBER, []), np.int64)
    broken = [Broken(secrets.masked(file), number, secrets.masked(cause)) for file, number, cause in documents.broken]
    for at in secrets.may_hold_secrets([file.encode(errors="replace") for file in files]):
        files[at] = secrets.masked(files[at])
    documents.texts, parts_in_row = parts.texts, np.ones(rows, np.int64)
    if parts.details:
        documents.texts = [parts.texts[at] for at in counted]
        parts_in_row = np.bincount(np.array(parts.rows, np.int64)[counted], minlength=rows)
    marks = {rule: _as_marks(each) for rule, each in found.items()}
    ids = pack(documents.ids)
    return Examined(
        facts,
        labels,
        ids,
        id_hashes,
        _other_hashes(documents),
        files,
        file_of,
        numbers,
        marks,
        broken,
        parts_in_row,
        is_filled,
        part_facts,
        fields,
    )


def _kinds_in_slices(rule: TextRule, text: bytes) -> list[tuple[str, str]]:
    return [kind for some in in_slices(text, _SLICE_BYTES) for kind in rule.kinds_in(some)]


def _other_hashes(documents: Documents) -> dict[str, Array]:
    if "id" not in map(folded, documents.notes.fields):
        return {}
    return {
        other.name: np.array([xxhash.xxh32_intdigest(value) if value else 0 for value in values], np.uint32)
        for other, values in documents.columns.items()
        if isinstance(other, OtherField)
    }


def _joined_by_row(parts: _Parts, chosen: Sequence[int], rows: int) -> list[bytes]:
    by_row: list[list[bytes]] = [[] for _ in range(rows)]
    for at in chosen:
        if parts.texts[at]:
            by_row[parts.rows[at]].append(parts.texts[at])
    return list(map(b"\n".join, by_row))


def _filled_fields(parts: _Parts, facts: Array, documents: Documents) -> tuple[dict[str, Array], list[_Mark]]:
    """Returns which rows have text in each field, and the blank turns, whose kind is their field."""
    names = documents.notes.text_fields
    if not parts.details:
        return dict.fromkeys(list(names)[:1], ~facts["is_blank"]), []
    is_filled, blank_turns = {name: np.zeros(len(facts), bool) for name in names}, []
    for at, part in enumerate(parts.details):
        if part.text[:1].isalnum() or not _BLANK.fullmatch(part.text.decode()):
            is_filled[part.field][parts.rows[at]] = True
        elif part.turn and not part.is_background:
            blank_turns.append(parts.mark(at, secrets.masked(part.field), "is blank"))
    return is_filled, blank_turns


def _facts_of(texts: list[bytes], hashes: Array | None = None) -> Array:
    """`hashes` are those of the texts, if they are known already."""
    facts = np.zeros(len(texts), FACTS)
    facts["copy_hash"] = text_hashes(texts) if hashes is None else hashes
    texts = [text.rstrip(b"\r\n") for text in texts]
    facts["characters"] = [len(text) if text.isascii() else _characters_in(text) for text in texts]
    facts["bytes"] = list(map(len, texts))
    facts["spaces"] = [text.count(b" ") if len(text) < _LONG_TEXT else _spaces_in(text) for text in texts]
    endings = [text[-8:].rstrip() for text in texts]
    facts["trails_off"] = [end.endswith(_ELLIPSES) for end in endings]
    facts["is_finished"] = [end.endswith(_SENTENCE_ENDS) for end in endings]
    facts["is_finished"] &= ~facts["trails_off"]
    facts["is_blank"] = facts["copy_hash"] == EMPTY_TEXT
    for row in ((facts["bytes"] > facts["characters"]) & ~facts["is_finished"]).nonzero()[0].tolist():
        facts["is_blank"][row] = all(_BLANK.fullmatch(some.decode()) for some in in_slices(texts[row], _SLICE_BYTES))
    return facts


def _characters_in(text: bytes) -> int:
    if len(text) < _LONG_TEXT:
        return len(text.decode())
    return int(np.count_nonzero(np.frombuffer(text, np.int8) >= -64))  # all but the later bytes of a character


def _spaces_in(text: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord(" ")))


def _take_secrets_out(parts: _Parts, documents: Documents, facts: Array) -> list[_Mark]:
    found = []
    for at in secrets.may_hold_secrets(parts.texts):
        parts.texts[at], kinds = secrets.without_secrets(parts.texts[at])
        found += [parts.mark(at, kind, f"holds {kind}") for kind in kinds]
    for other, values in documents.columns.items():
        if isinstance(other, OtherField):
            for row in secrets.may_hold_secrets([value or b"" for value in values]):
                if kinds := secrets.without_secrets(values[row])[1]:
                    found += [(row, kind, f"{secrets.masked(other.name)} holds {kind}") for kind in kinds]
                    _tie_to_the_record(values[row], facts, row)
    for field, names in (("id", documents.ids), ("label", documents.labels)):
        encoded = [(name or "").encode() for name in names]
        for row in secrets.may_hold_secrets(encoded):
            name, kinds = secrets.without_secrets(encoded[row], secrets.MASK.encode())
            names[row] = name.decode()
            if kinds:
                _tie_to_the_record(encoded[row], facts, row)
            found += [(row, kind, f"its {field} holds {kind}") for kind in kinds]
    return found


def _tie_to_the_record(value: bytes, facts: Array, row: int) -> None:
    """If a secret outside the text changes, the record is no longer the one that a baseline has accepted."""
    facts["record_hash"][row] = xxhash.xxh3_64_intdigest(value, int(facts["record_hash"][row]))


def _take_matches_out(parts: _Parts, documents: Documents, forbidden: Sequence[ForbiddenPattern]) -> list[_Mark]:
    """Ids and labels are not searched for findings. But a report shows them, so a match in one is masked."""
    found = []
    for at, text in enumerate(map(bytes.decode, parts.texts)):
        if matching := [pattern for pattern in forbidden if pattern.regex.search(text)]:
            found += [parts.mark(at, pattern.kind, f"matches {pattern.name}") for pattern in matching]
            parts.texts[at] = _replaced(text, matching, " ").encode()
    documents.ids = [_replaced(name, forbidden, "[forbidden]") for name in documents.ids]
    long_labels = {label for label in documents.labels if label and len(label) >= _SHORTEST_PRIVATE_LABEL}
    masked: dict[str | None, str] = {label: _replaced(label, forbidden, "[forbidden]") for label in long_labels}
    documents.labels = list(map(masked.get, documents.labels, documents.labels))
    return found


def _replaced(text: str, patterns: Sequence[ForbiddenPattern], replacement: str) -> str:
    """The matches are found before any is replaced, since those of two patterns may overlap."""
    pieces, end = [], 0
    for start, stop in sorted(match.span() for pattern in patterns for match in pattern.regex.finditer(text)):
        pieces += [text[end:start], replacement] if start >= end else []
        end = max(end, stop)
    return "".join(pieces) + text[end:]


def _as_marks(found: list[_Mark]) -> Marks:
    """Keeps the first mark of each kind in each row."""
    firsts: dict[tuple[int, str], _Mark] = {}
    for mark in sorted(found, key=itemgetter(0)):
        firsts.setdefault(mark[:2], mark)
    rows, kinds, evidence = zip(*firsts.values(), strict=True) if found else ((), (), ())
    return Marks(np.array(rows, np.int64), list(kinds), list(evidence))


def _names_and_codes(values: Sequence[str | None]) -> tuple[list[str], Array]:
    """[b, None, a, b] gives the names [b, a] and the codes [0, NO_LABEL, 1, 0]."""
    names = [name for name in dict.fromkeys(values) if name is not None]
    return names, coded(values, names)
