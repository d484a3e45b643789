"""Between Python's values and the pipeline's: options and texts on the way in, sparse matrices on the way out."""

import operator
import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import msgspec
import numpy as np

from textvec_cli.errors import TextvecError
from textvec_cli.options.declare import Declaration, Options, declarations, require_choice

Group = TypeVar("Group", bound=Options)

#: The default of `norm`: whichever norm the weighting implies. `None` is taken: to scikit-learn it means no norm.
AUTO = "auto"
_HINTS = {
    "strip_accents": "True, which does the work of scikit-learn's 'unicode'",
    "tokenizer": "a name. To split with a function, join its words with spaces, and use tokenizer='whitespace'",
}


def as_options[Group: Options](group: type[Group], values: Mapping[str, Any]) -> Group:
    """Checks Python keywords and converts them to a group of options. `None` means not given, except for `norm`."""
    typed: dict[str, Any] = {}
    for _, name, declaration in declarations(group):
        if (value := values.get(name, AUTO if name == "norm" else None)) is None and name != "norm":
            continue
        try:
            typed[name] = _converted(name, value, declaration)
        except msgspec.ValidationError, TypeError, ValueError:
            raise TextvecError(
                f"{name}={value!r} is not valid. Give {_HINTS.get(name) or _kind(declaration)}."
            ) from None
        if typed[name] is None:
            del typed[name]
        elif declaration.choices:
            require_choice(name, typed[name], declaration.choices)
    return group.of(typed)


def _kind(declaration: Declaration) -> str:
    if declaration.choices:
        return f"one of: {', '.join(declaration.choices)}"
    if declaration.values > 1:
        return "two whole numbers, as in (1, 2)"
    whole = f"a whole number of {declaration.bounds[0]} or more" if declaration.bounds else "a whole number"
    words = "a string or a collection of strings"
    kinds = {"switch": "True or False", "real": "a number", "integer": whole, "text": "a string or a number"}
    return kinds.get(declaration.kind, "a path, or the content itself" if declaration.kind == "input" else words)


def _converted(name: str, value: Any, declaration: Declaration) -> Any:
    """A Python value as the command line would give it."""
    value = value.item() if isinstance(value, np.generic) else value
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    if name == "dtype":
        return np.dtype(value).name
    if name == "norm" and value in (None, AUTO):
        return None if value else "none"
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
        case _ if declaration.repeatable:
            return (value,) if isinstance(value, str) else tuple(map(os.fspath, value))
        case "text":
            return str(msgspec.convert(value, str | int | float))  # min_df may be 5, 0.05 or "5%"
        case _ if not isinstance(value, str):
            return _content(name, value)
    return value


def _content(name: str, value: Any) -> Any:
    """Checks a value that was given in place of a file's path, such as a dict for `replace`."""
    match name:
        case "replace":
            return msgspec.convert(dict(value), dict[str, str])
        case "phrases":
            return msgspec.convert(list(value), list[str])
        case "dictionary":
            listed = {key: [some] if isinstance(some, str) else list(some) for key, some in dict(value).items()}
            return msgspec.convert(listed, dict[str, list[str]])
        case "vocab" | "embeddings" if hasattr(value, "__iter__"):
            return value
    raise TypeError


#: A list, a generator, a NumPy array, or a column of pandas, Polars or Arrow.
Texts = Iterable[Any]


def as_texts(texts: Texts) -> Iterable[str]:
    """Returns the texts as strings: a list for a list or a column, which allows a faster route, or else lazily."""
    if not isinstance(texts, list | tuple):
        texts = _values_of(texts)
    if not isinstance(texts, list | tuple):
        return map(_as_text, texts)
    return list(texts) if set(map(type, texts)) <= {str} else list(map(_as_text, texts))


def _values_of(texts: Any) -> Iterable[Any]:
    shape = getattr(texts, "shape", (0,))
    is_a_column = shape[1:] == (1,) or (len(shape) == 1 and isinstance(texts, Iterable))
    if isinstance(texts, str | bytes | Mapping) or not is_a_column:
        raise TextvecError("Give a list or one column of texts, as in frame['text']. One text is written [text].")
    if len(shape) == 2:  # a table of one column, which ColumnTransformer passes for ["text"]
        texts = texts.column(0) if hasattr(texts, "column") else getattr(texts, "iloc", texts)[:, 0]
    for name in ("to_pylist", "to_list", "tolist"):  # Arrow, Polars and pandas, NumPy
        if hasattr(texts, name):
            return list(getattr(texts, name)())
    values: Iterable[Any] = texts
    return values


def _as_text(text: object) -> str:
    if isinstance(text, str):
        return text
    if text is None or type(text).__name__ == "NAType" or (isinstance(text, float) and text != text):
        return ""
    if not isinstance(text, bytes):
        raise TextvecError(f"A text must be a str, bytes or None, not {type(text).__name__}. Convert it first.")
    try:
        return text.decode()
    except UnicodeDecodeError as error:
        raise TextvecError(f"A text's bytes are not UTF-8 ({error}). Decode the texts first.") from None


def as_scikit_learn_would(array: Any) -> Any:
    """Turns a new `csr_array` into a `csr_matrix`, unless scikit-learn's `sparse_interface` asks for arrays."""
    # A program that has not imported scikit-learn has not changed its config, and should not wait for the import.
    sklearn = sys.modules.get("sklearn")
    if isinstance(array, np.ndarray) or (sklearn and sklearn.get_config().get("sparse_interface") == "sparray"):
        return array
    # The classes hold the same attributes. Their constructor takes longer than counting a short text does, and from
    # SciPy 2.0 on that of `csr_matrix` warns, which the caller could do nothing about.
    matrix = object.__new__(sys.modules["scipy.sparse"].csr_matrix)
    vars(matrix).update(vars(array))
    return matrix
