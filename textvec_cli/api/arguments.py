"""From Python's values to the options and the texts that the pipeline takes."""

import operator
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import msgspec
import numpy as np

from textvec_cli.errors import TextvecError
from textvec_cli.execution.runner import usable_cores
from textvec_cli.options.declare import Declaration, Options, declarations

Group = TypeVar("Group", bound=Options)


def as_options(group: type[Group], values: Mapping[str, Any]) -> Group:
    typed: dict[str, Any] = {}
    for _, name, declaration in declarations(group):
        try:
            typed |= {name: _converted(name, values[name], declaration)} if name in values else {}
        except (msgspec.ValidationError, TypeError, ValueError):
            raise TextvecError(
                f"{name}={values[name]!r} is not a value that it takes. See `textvec vectorize --help`."
            ) from None
    return group.of(typed)


def as_texts(texts: Iterable[str | None]) -> Iterable[str]:
    """A list stays a list, so that its size can be told."""
    if isinstance(texts, str | bytes) or getattr(texts, "ndim", 1) != 1:
        raise TextvecError("Give a list or one column of texts. One text is written [text].")
    return list(map(_as_text, texts)) if isinstance(texts, list | tuple) else map(_as_text, texts)


def _converted(name: str, value: Any, declaration: Declaration) -> Any:
    """A Python value as the command line would give it."""
    value = value.item() if isinstance(value, np.generic) else value
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    if name == "dtype":
        return np.dtype(value).name
    if name == "norm" and value is None:
        return "none"
    if name == "jobs" and value == -1:
        return usable_cores()
    match declaration.kind:
        case "list" | "words":
            return (value if isinstance(value, str) else tuple(sorted(map(str.strip, value))),)
        case "switch":
            return msgspec.convert(value, bool)
        case "real":
            return msgspec.convert(value, float)
        case "integer" if declaration.values > 1:
            return msgspec.convert(list(map(operator.index, value)), tuple[(int,) * declaration.values])  # type: ignore[misc]
        case "integer":
            if msgspec.convert(value, int) < (declaration.bounds or (0,))[0]:
                raise ValueError
        case "text" if declaration.repeatable:
            return (value,) if isinstance(value, str) else msgspec.convert(list(value), tuple[str, ...])
        case "text":
            return str(msgspec.convert(value, str | int | float))  # min_df may be 5, 0.05 or "5%"
    return value


def _as_text(text: object) -> str:
    if isinstance(text, str):
        return text
    if text is None or type(text).__name__ == "NAType" or (isinstance(text, float) and text != text):
        return ""
    raise TextvecError(f"A text must be a str or None, not {type(text).__name__}. Decode or convert it first.")
