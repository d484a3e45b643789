"""Embedding tables: a .npy with a row for each id, or GloVe or word2vec text with a line for each word."""

import io
from collections.abc import Iterable

import numpy as np

from textvec_cli.errors import TextvecError, plural, some, warn
from textvec_cli.model.arrays import Array
from textvec_cli.model.sequences import RESERVED_IDS

_UNKNOWN_WORD_NAMES = ("[UNK]", "<unk>")


def table_by_id(data: bytes, name: str, terms: list[str]) -> Array:
    """Reads a .npy embedding table, and checks that it has one row for each id."""
    try:
        table: Array = np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
    except Exception as error:  # NumPy's header parser raises several kinds
        raise TextvecError(f"{name} is not a .npy array ({error}). Write it with numpy.save.") from error
    rows = len(terms) + len(RESERVED_IDS)
    if table.ndim != 2 or table.dtype.kind not in "iuf" or len(table) != rows or not table.size:
        raise TextvecError(
            f"{name} is a {table.dtype} array of shape {table.shape}. It needs {rows:,} rows of numbers: "
            f"one for padding, one for [UNK], and one for each of the {plural(len(terms), 'term')}."
        )
    return _finite(table, name)


def table_by_word(lines: Iterable[bytes], name: str, terms: list[str]) -> Array:
    """Reads GloVe or word2vec text into a table with a row for each id. Padding and missing words get zeros."""
    id_of = dict.fromkeys(map(str.encode, _UNKNOWN_WORD_NAMES), 1)
    id_of |= {term.encode(): number for number, term in enumerate(terms, len(RESERVED_IDS))}
    vectors: dict[int, Array] = {}
    size = 0
    for number, line in enumerate(lines, 1):
        if not size:
            cells = line.split()
            if len(cells) == 2 and cells[0].isdigit() and cells[1].isdigit():  # word2vec's header
                size = int(cells[1])
                continue
            size = max(len(cells) - 1, 0)
        word, *rest = line.split(None, 1) or [b""]
        if word not in id_of or id_of[word] in vectors:
            continue
        cells = rest[0].split() if rest else []
        try:
            vector = np.array(cells, np.float64)
        except ValueError:
            if len(cells) > size:  # a phrase that starts with the word
                continue
            vector = np.zeros(0)
        if not 0 < len(vector) == size:
            raise TextvecError(f"{name}:{number}: the word is not followed by {size} numbers. Mend the line.")
        vectors[id_of[word]] = vector
    missing = [term for number, term in enumerate(terms, len(RESERVED_IDS)) if number not in vectors]
    if len(missing) == len(terms):
        raise TextvecError(
            f"{name} has none of the terms. It needs lines of a word and its numbers, or the suffix .npy."
        )
    if missing:
        warn(f"{name} lacks {plural(len(missing), 'term')}, which get zeros: {some(missing, 5)}.")
    table = np.zeros((len(terms) + len(RESERVED_IDS), size))
    table[list(vectors)] = list(vectors.values())
    return _finite(table, name)


def _finite(table: Array, name: str) -> Array:
    if not np.isfinite(table).all():
        raise TextvecError(f"{name} holds NaN or infinity. Mend the table.")
    return table
