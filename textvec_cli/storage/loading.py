"""Telling what kind of thing an input is, and opening the ones that textvec wrote."""

import os
from typing import Any, Literal

from textvec_cli.corpus.files.folders import starts_as_vocabulary
from textvec_cli.corpus.files.sources import Source
from textvec_cli.errors import TextvecError
from textvec_cli.model.matrix import Matrix
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.storage.matrix_file import read_header, read_matrix
from textvec_cli.storage.schema import loading
from textvec_cli.storage.vocabulary_file import read_vocabulary, vocabulary_from_json
from textvec_cli.text.library_versions import library_versions, warn_of_differences

Kind = Literal["corpus", "vocabulary", "matrix"]


def kind_of(source: Source) -> Kind:
    if source.holds_files:
        return "corpus"
    head = source.head()[:256]
    if source.suffix == ".npz" or (head.startswith(b"PK\x03\x04") and b".npy" in head):
        return "matrix"
    return "vocabulary" if starts_as_vocabulary(head) or source.name.endswith(".vocab.json") else "corpus"


def archive_of(source: Source) -> str | bytes:
    """Returns an archive's path or, for a pipe, its bytes, since a zip archive has to be read from its end."""
    return source.path if source.size is not None else source.read()


def load_saved(source: Source) -> Vocabulary | Matrix:
    if kind_of(source) == "matrix":
        return read_matrix(archive_of(source), str(source))
    return load_vocabulary(source)


def load_matrix(source: Source) -> Matrix:
    if (kind := kind_of(source)) != "matrix":
        raise TextvecError(f"{source} is a {kind}, and a matrix is needed. Make one with `textvec vectorize`.")
    return read_matrix(archive_of(source), str(source))


def load_vocabulary(source: Source) -> Vocabulary:
    """A vocabulary file, or the vocabulary inside a matrix."""
    kind = kind_of(source)
    if kind == "matrix":
        header: dict[str, Any] = read_header(archive_of(source), str(source))
        with loading(str(source)):
            return vocabulary_from_json(header.get("vocabulary"))
    if kind == "corpus" and (source.is_folder or not _may_be_vocabulary(source)):
        cause = "is not a vocabulary or a matrix" if source.is_folder or source.head() else "is empty"
        raise TextvecError(f"{source} {cause}. Make one from a corpus with `textvec vocab` or `textvec vectorize`.")
    return read_vocabulary(source.read(), str(source))


def warn_of_other_libraries(vocabulary: Vocabulary, source: Source) -> None:
    """Warns if a vocabulary was made with other library versions, which could give new text other words."""
    warn_of_differences(
        str(source), vocabulary.libraries, library_versions(vocabulary.analyzer), vocabulary.analyzer, vocabulary.terms
    )


def _may_be_vocabulary(source: Source) -> bool:
    """A looser test than `kind_of`, for a vocabulary whose JSON keys another tool has put in another order."""
    return b"textvec-vocabulary" in source.head() or (source.suffix == ".json" and os.path.isfile(source.path))
