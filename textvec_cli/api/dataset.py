"""A saved matrix, for Python."""

import os
from dataclasses import dataclass
from typing import Any

from textvec_cli.corpus.files.sources import Source
from textvec_cli.storage.saved_files import load_matrix

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Dataset:
    """A saved matrix."""

    matrix: Any  #: a `scipy.sparse.csr_matrix`; for sequences of ids or embeddings, a NumPy array
    terms: list[str]  #: the name of each column or id, reserved ones included
    ids: list[str]
    labels: list[str | None]


def load(path: PathLike) -> Dataset:
    """Opens a `.npz` that `textvec vectorize` wrote."""
    saved = load_matrix(Source(os.fspath(path)))
    names = [*saved.label_names, None]
    return Dataset(saved.to_array(), saved.column_names, saved.ids, [names[code] for code in saved.labels.tolist()])
