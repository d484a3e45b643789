"""From the ways in which Python holds a column of texts to strings."""

from collections.abc import Iterable, Mapping
from typing import Any

from textvec_cli.errors import TextvecError

#: A list, a generator, a NumPy array, or a column of pandas, Polars or Arrow.
Texts = Iterable[Any]


def as_texts(texts: Texts) -> Iterable[str]:
    """What has a size becomes a list, so that a few texts can take a quicker way."""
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
