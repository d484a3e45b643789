"""Spelling a record's values as JSON, or as a table's cells, so that they read back as they were."""

import json
import math
from typing import Any

import msgspec

from textvec_cli.corpus.originals import Numeral


def _other(value: Any) -> Any:
    return msgspec.Raw(value.written) if isinstance(value, Numeral) else str(value)


_encode = msgspec.json.Encoder(enc_hook=_other, decimal_format="number").encode


def as_json(value: Any) -> bytes:
    """A date is ISO, bytes are base64, and NaN is null."""
    try:
        if b"null" not in (encoded := _encode(value)):  # which msgspec writes for infinity too
            return encoded
    except UnicodeEncodeError:
        pass
    return _encode(_encodable(value))


def as_cell(value: Any) -> str:
    """A list or an object is JSON, and null is empty."""
    if isinstance(value, str):
        return value
    encoded = as_json(value).decode()
    return "" if encoded in ("null", "NaN") else encoded.strip('"')


def _encodable(value: Any) -> Any:
    if isinstance(value, dict):
        if not all(map(_is_unicode, value)):
            pairs = (json.dumps(key).encode() + b":" + as_json(each) for key, each in value.items())
            return msgspec.Raw(b"{" + b",".join(pairs) + b"}")
        return {key: _encodable(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_encodable, value))
    if type(value) is float and math.isinf(value):
        return msgspec.Raw("1e999" if value > 0 else "-1e999")  # JSON has no word for it
    return msgspec.Raw(json.dumps(value)) if isinstance(value, str) and not _is_unicode(value) else value


def _is_unicode(text: str) -> bool:
    """JSON can hold a lone surrogate as an escape, and UTF-8 cannot hold it at all."""
    return text.isascii() or text.encode(errors="ignore").decode() == text
