"""A saved matrix, for Python."""

import os
from dataclasses import dataclass, field
from typing import Any

from textvec_cli.api.messages import in_pythons_words
from textvec_cli.api.sparse_interface import as_scikit_learn_would
from textvec_cli.corpus.files.sources import Source
from textvec_cli.storage.saved_files import load_matrix

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Dataset:
    """A saved matrix."""

    matrix: Any  #: sparse, as from `Vectorizer.transform`; for sequences of ids or embeddings, a NumPy array
    terms: list[str]  #: the name of each column or id, reserved ones included
    ids: list[str]
    labels: list[str | None]
    fields: dict[str, list[str | None]] = field(default_factory=dict)  #: those that the command's `--field` named
    documents: list[str] | None = None  #: if the rows are chunks, the id of the document that each was cut from


@in_pythons_words
def load(path: PathLike) -> Dataset:
    """Opens a `.npz` that `textvec vectorize` wrote."""
    saved = load_matrix(Source(os.fspath(path)))
    matrix, labels = as_scikit_learn_would(saved.to_array()), saved.values_of("label")
    return Dataset(matrix, saved.column_names, saved.ids, labels, saved.fields, saved.chunk_documents)
