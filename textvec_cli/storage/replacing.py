"""Which existing files a run may replace. There are three rules, and `--force` lifts the last two.

1. An input is never replaced.
2. Without `-o`, the output is named after the corpus. If that file exists, it is replaced only if it is a matrix that
   was made from the same path.
3. `X.vocab.json` and `X.rows.csv` are shared by every matrix named X, such as `X.npz` and `X.mtx`. A run may not
   change them so that they no longer describe one of those matrices.
"""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from textvec_cli.corpus.files.sources import Source
from textvec_cli.errors import TextvecError
from textvec_cli.model.matrix import Matrix, joined_arrays
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.storage.atomic import is_stream, require_writable
from textvec_cli.storage.matrix_file import Origin
from textvec_cli.storage.npz import member_of, read_npz
from textvec_cli.storage.schema import Damaged, converted, parse_json
from textvec_cli.storage.vocabulary_file import start_before_terms

MATRIX_SUFFIXES = (".npz", ".mtx", ".svmlight", ".csv", ".tsv")
LONG_TABLE_COLUMNS = ("id", "term", "value")
VOCABULARY_ENDING, ROWS_ENDING = ".vocab.json", ".rows.csv"

#: The table of `inspect --doc` starts as a matrix's does, and goes on with `column`.
_START_OF_TABLE = {".csv": rb"\xef\xbb\xbf\[id\],", ".tsv": rb"id\tterm\tvalue(?!\tcolumn\t)[\t\n]"}
_BYTES_OF_START = 64

#: Whether a path is one of the run's inputs, under any name.
IsInput = Callable[[str], bool]


def require_safe_output(path: str, is_input: IsInput) -> None:
    """Raises an error if the path cannot be written, or is an input of the run (rule 1)."""
    require_writable(path)
    if Source(path).compression:
        raise TextvecError(f"{path}: textvec does not write compressed files. Pipe its output through the compressor.")
    if not is_stream(path) and os.path.exists(path) and is_input(path):
        raise TextvecError(f"{path} is an input of this run, so it is not replaced. Give the output another name.")


def require_own_kind(flag: str, path: str | None, is_own_kind: Callable[[Source], bool]) -> None:
    """Refuses to replace a file that `flag` could not have written. The user may have taken `flag` for an input."""
    if path and not is_stream(path) and _read(path, 1) and not is_own_kind(Source(path)):
        raise TextvecError(f"{path} exists and was not written by {flag}. Give another name, or delete the file.")


def refuse_matrix_name(path: str | None) -> None:
    if path and path.lower().endswith(MATRIX_SUFFIXES):
        raise TextvecError(f"{path}: a vocabulary is JSON, and this is the name of a matrix. End the name in .json.")


def require_same_corpus(path: str, corpus: str, origin: Origin) -> None:
    """Raises an error if the path exists, and its header shows no matrix of this corpus (rule 2)."""
    if not os.path.lexists(path):
        return
    header = _header(path)
    if header.get("corpus") != corpus:
        raise _refusal(f"{path} exists and was not made from {corpus}.")
    if (old := _origin_in(header)) and not old.has_the_path_of(origin):
        raise _refusal(f"{path} exists and was made from a corpus of the same name at another path.")


def require_no_rows_are_lost(path: str, new: Matrix, origin: Origin) -> None:
    """The part of rule 2 that needs the new rows. It raises an error in two cases, unless the documents are the same.

    The old matrix may not say where it came from, as when `-o` or an older textvec named it. Or it may be a training
    set, and the new one a test set from the same file, as with `--where split=test --vocab ...`.
    """
    if not os.path.lexists(path):
        return
    header = _header(path)
    if (old := _origin_in(header)) is None:
        if not _holds_the_documents_of(new, path, header):
            raise _refusal(f"{path} holds other documents, and does not record where they came from.")
    elif old.reading != origin.reading and not new.has_the_size_of_its_vocabulary and _is_training_matrix(path, header):
        raise _refusal(f"{path} holds the rows that its vocabulary was fitted on, and these are others.")


def _origin_in(header: dict[str, Any]) -> Origin | None:
    with suppress(Damaged):
        return converted(header.get("origin"), Origin)
    return None


def _holds_the_documents_of(new: Matrix, path: str, header: dict[str, Any]) -> bool:
    with suppress(Damaged, KeyError):
        old = read_npz(path, only=("ids", "text_hash", "labels"))
        return (
            np.array_equal(old["text_hash"], new.text_hash)
            and old["ids"].tobytes() == b"".join(joined_arrays(block.ids_json for block in new.blocks))
            and np.array_equal(old["labels"], new.labels)
            and header["label_names"] == list(new.label_names)
        )
    return False


def _is_training_matrix(path: str, header: dict[str, Any]) -> bool:
    """A training matrix has as many documents and words as its vocabulary was fitted on."""
    with suppress(Damaged, KeyError, TypeError):
        lengths, vocabulary = read_npz(path, only=("lengths",))["lengths"], header["vocabulary"]
        return bool((len(lengths), lengths.sum()) == (vocabulary["documents"], vocabulary["tokens"]))
    return False


def describes(vocabulary_path: str, new: Vocabulary) -> bool:
    """Whether a vocabulary file has the terms of `new` and, if it records them, the same weighting and labels."""
    old = _json(vocabulary_path)
    if old.get("fingerprint") != new.fingerprint:
        return False
    if "weighting" not in old:
        return True
    old_labels = old.get("label_names"), old.get("targets", "codes")
    has_same_weights = new.weighting is not None and old["weighting"] == new.weighting.saved()
    return has_same_weights and old_labels == (list(new.label_names), new.targets)


def require_vocabulary_is_free(vocabulary_path: str, new: Vocabulary, matrix_path: str) -> None:
    """Raises an error unless the vocabulary file belongs only to the matrix that is being written (rule 3)."""
    old, matrices = _json(vocabulary_path), _matrices_beside(vocabulary_path)
    if matrix_path.lower().endswith(".npz") and matrices:
        embedded = _header(matrix_path).get("vocabulary")
        belongs = (
            isinstance(embedded, dict) and "fingerprint" in old and embedded.get("fingerprint") == old["fingerprint"]
        )
    else:  # an export does not name its vocabulary
        belongs = "weighting" in old if matrices else old.get("fingerprint") == new.fingerprint
    others = [path for path in matrices if path.lower() != matrix_path.lower()]
    if others or not belongs:
        user = f": {others[0]} has other terms, weights or labels" if others else ""
        raise _refusal(f"{vocabulary_path} exists and does not belong to {matrix_path} alone{user}.")


def require_no_matrix_depends_on(vocabulary_path: str, new: Vocabulary) -> None:
    """Raises an error if writing `new` would leave a matrix beside it with the wrong vocabulary (rule 3).

    This is for commands that write a vocabulary and no matrix.
    """
    if vocabulary_path.endswith(VOCABULARY_ENDING) and "weighting" in _json(vocabulary_path):
        matrices = _matrices_beside(vocabulary_path)
        if matrices and not describes(vocabulary_path, new):
            raise _refusal(f"{vocabulary_path} describes {matrices[0]}, so it is not replaced.")


def require_rows_are_free(rows_path: str, matrix_path: str) -> None:
    if os.path.lexists(rows_path) and not os.path.exists(matrix_path):
        raise _refusal(f"{rows_path} exists and does not belong to {matrix_path}.")


def _refusal(cause: str) -> TextvecError:
    return TextvecError(f"{cause} Choose another name with -o, or use --force.")


def _matrices_beside(vocabulary_path: str) -> list[str]:
    paths = [vocabulary_path.removesuffix(VOCABULARY_ENDING) + suffix for suffix in MATRIX_SUFFIXES]
    # A table could be the corpus, so it counts as a matrix only if it starts as textvec's exports do.
    starts = {path: _START_OF_TABLE.get(os.path.splitext(path)[1], b"") for path in filter(os.path.isfile, paths)}
    return [path for path, start in starts.items() if re.match(start, _read(path, _BYTES_OF_START))]


def _header(path: str) -> dict[str, Any]:
    """A matrix's header, without the terms and counts of its vocabulary."""
    with suppress(Damaged):
        if os.path.isfile(path):
            with member_of(path, "textvec") as member:
                start = start_before_terms(member)
            return _object(start + b"}}") if start else {}
    return {}


def _json(path: str) -> dict[str, Any]:
    """A vocabulary file, without its terms and counts unless another program has laid it out anew."""
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                start = start_before_terms(file)
            return _object(start + b"}" if start else _read(path))
    return {}


def _object(text: bytes) -> dict[str, Any]:
    with suppress(Damaged):
        if isinstance(data := parse_json(text), dict):
            return data
    return {}


def _read(path: str, size: int = -1) -> bytes:
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(size)
    return b""
