"""Repairing the text that the rule `mojibake` flags, where the repair is surely right."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

lazy from ftfy import fix_encoding_and_explain

from textvec_cli.checks.rules.text import Mojibake
from textvec_cli.corpus.documents import Documents
from textvec_cli.corpus.originals import Original, Record, originals_of, with_field_changed
from textvec_cli.pipeline.choosing import Step
from textvec_cli.text.unicode import utf8

# Text that was garbled in two ways can be valid UTF-8 by chance. It then gives a loose accent, or a character of
# another alphabet in a Latin word.
_BY_CHANCE = r"[\u0300-\u036f]|[A-Za-z][\u0370-\u07ff]|[\u0370-\u07ff][A-Za-z]"
# An ellipsis, a quote or a dash of Windows, which was read as Latin-1 and stands between ASCII characters.
_WINDOWS_MARK = r"(?<![^\0-\x7f])[\x85\x91-\x94\x96\x97](?![^\0-\x7f])"


@dataclass
class Mending(Step):
    """The step of `export --mend`. It mends each document, and every string of its record."""

    kept_fields: tuple[str, ...]  # the id and the label, by which other files may know a record

    def change(self, documents: Documents) -> Documents:
        self.mend(documents)
        return documents

    def mend(self, documents: Documents) -> list[int]:
        """Returns the rows that it changed."""
        changed = []
        for row, original in enumerate(originals_of(documents)):
            text = documents.texts[row]
            if not _has_garbled(original.record if original else text.decode()):
                continue
            if (mended := self._mend_record(original) if original else _mend_text(text)) is not None:
                documents.texts[row] = mended
                changed.append(row)
            documents.notes.mending["garbled"] += is_garbled(documents.texts[row], original)
        documents.notes.mending["mended"] += len(changed)
        return changed

    def _mend_record(self, original: Original) -> bytes | None:
        """Returns the record's new text, if anything was mended."""
        change = partial(_mended_record, kept_fields=[*self.kept_fields, *_class_columns(original)])
        if change(original.record) == original.record:
            return None
        original.edit(change)
        return original.text()


def is_garbled(text: bytes, original: Original | None, fields: Sequence[str] = ()) -> bool:
    """Whether the rule flags a field or a turn of a document's text. `fields` may say what the text is."""
    if original is None:
        return _has_garbled(text.decode())
    values: list[Any] = []
    for name in fields or original.block.text_fields:
        with_field_changed(original.record, name, values.append)
    return _has_garbled(values)


def _mend_text(text: bytes) -> bytes | None:
    return repaired.encode() if (repaired := _sure_repair(text.decode())) else None


def _class_columns(original: Original) -> list[str]:
    """The names in these belong to the schema, and not to the record."""
    return list(arrow.columns.classes) if (arrow := original.block.source.arrow) else []


def _has_garbled(value: Any) -> bool:
    if isinstance(value, str):
        return any(Mojibake().kinds_in(utf8(value)))
    if isinstance(value, dict | list):
        return any(map(_has_garbled, value.values() if isinstance(value, dict) else value))
    return False


def _mended_record(record: Record, kept_fields: Sequence[str]) -> Record:
    for name in kept_fields:
        record = with_field_changed(record, name, lambda value: _Kept((value,)))
    return dict(_mended(record))


class _Kept(tuple[Any]):
    """Wraps a value that is not to be mended."""


def _mended(value: Any) -> Any:
    if isinstance(value, _Kept):
        return _mended(value[0]) if isinstance(value[0], _Kept) else value[0]  # it may be named twice
    if isinstance(value, dict):
        return {key: _mended(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_mended, value))
    return _sure_repair(value) or value if isinstance(value, str) and _has_garbled(value) else value


@lru_cache(maxsize=64)
def _sure_repair(text: str) -> str | None:
    """A repair is sure if the whole text is UTF-8 that was read in another encoding, so that nothing is guessed."""
    repaired, plan = fix_encoding_and_explain(text)
    steps = {step for action, step in plan or () if action != "encode"}
    if steps == {"windows-1252"}:
        is_sure = not re.search("[\x80-\x9f]", re.sub(_WINDOWS_MARK, "", text))
    else:
        is_sure = steps == {"utf-8"} and not re.search(_BY_CHANCE, repaired)
    has_odd = any(unicodedata.category(each) in ("Cc", "Co", "Cs") for each in set(repaired) - set(text))
    return repaired if is_sure and not has_odd and not _has_garbled(repaired) else None
