"""Checking the JSON of a saved file against the class that describes it."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Annotated, Any, TypeVar

import msgspec

from textvec_cli.errors import TextvecError

T = TypeVar("T")
Count = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]

dumps = msgspec.json.encode


class Damaged(Exception):
    """A file is not what its format says. `loading` adds the file's name and the remedy."""


class _Versioned(msgspec.Struct):
    version: Count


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
    if (version := converted(data, _Versioned).version) > newest:
        raise TextvecError(f"it has format version {version}, and this textvec reads up to {newest}. Upgrade textvec.")


def converted[T](data: Any, kind: type[T], what: str = "") -> T:
    """Validates JSON data as a `kind`. A missing key takes its default, so older files open; extras are ignored."""
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        if isinstance(error.__cause__, TextvecError):  # the class itself found fault with a value
            raise error.__cause__ from None
        raise Damaged(str(error).replace("`$", f"`{what}").replace("`.", "`")) from error


def settings_from_json[T](data: dict[str, Any], kind: type[T], what: str) -> T:
    """As `converted`, but refuses an unknown key, since ignoring a setting would silently change the results."""
    if unknown := sorted(data.keys() - {field.name for field in fields(kind)}):  # type: ignore[arg-type]
        raise TextvecError(
            f"its {what} has the setting {unknown[0]}, which this textvec does not know. Upgrade textvec."
        )
    return converted(data, kind, what)


def to_json(settings: Any) -> dict[str, Any]:
    return {field.name: getattr(settings, field.name) for field in fields(settings)}
