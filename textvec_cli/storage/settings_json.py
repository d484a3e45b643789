"""Frozen dataclasses to JSON objects and back, checked against their annotations."""

from dataclasses import fields
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin

from textvec_cli.errors import TextvecError

T = TypeVar("T")


class Damaged(Exception):
    """A file is not what its format says. The loader adds the file's name and the remedy."""


def to_json(settings: Any) -> dict[str, Any]:
    return {field.name: getattr(settings, field.name) for field in fields(settings)}


def from_json(kind: type[T], data: Any, what: str, ignore_unknown: bool = False) -> T:
    """A missing key takes its default, which is how an older file opens."""
    types = {field.name: field.type for field in fields(kind)}  # type: ignore[arg-type]
    if not isinstance(data, dict):
        raise Damaged(f"{what} is not an object")
    if not ignore_unknown and (unknown := sorted(set(data) - set(types))):
        raise TextvecError(
            f"its {what} has the setting {unknown[0]}, which this textvec does not know. Upgrade textvec."
        )
    try:
        return kind(**{key: checked(data[key], types[key], f"{what}.{key}") for key in data if key in types})
    except TypeError as error:
        raise Damaged(f"{what} is incomplete") from error


def checked(value: Any, annotation: Any, what: str) -> Any:
    """The JSON value as the annotated type, with lists as tuples."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is UnionType:  # only ever `X | None`
        return None if value is None else checked(value, arguments[0], what)
    if origin is tuple and isinstance(value, list):
        if arguments == (str, ...) and set(map(type, value)) <= {str}:
            return tuple(value)
        kinds = arguments[:1] * len(value) if arguments[-1] is ... else arguments
        if len(kinds) == len(value):
            return tuple(checked(item, kind, what) for item, kind in zip(value, kinds, strict=True))
    elif origin is dict and isinstance(value, dict):
        return {key: checked(item, arguments[1], what) for key, item in value.items()}
    elif annotation is float and type(value) in (int, float):
        return float(value)
    elif type(value) is annotation and (annotation is not int or 0 <= value < 2**63):
        return value
    raise Damaged(f"{what} is missing or has the wrong type")
