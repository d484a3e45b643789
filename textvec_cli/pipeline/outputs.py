"""Where a matrix and its vocabulary go, and which existing files they may replace."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np

from textvec_cli.corpus.corpus import Corpus
from textvec_cli.corpus.sources import STANDARD_STREAM, Source, is_among
from textvec_cli.errors import TextvecError, warn
from textvec_cli.model.matrix import Matrix
from textvec_cli.model.sequences import require_dense_fits
from textvec_cli.model.weighting import Weighting
from textvec_cli.pipeline.settings import Settings
from textvec_cli.pipeline.word_lists import named_files
from textvec_cli.storage.atomic import Writer, is_stream, require_writable, write_outputs
from textvec_cli.storage.matrix_file import read_header, write_matrix
from textvec_cli.storage.settings_json import Damaged
from textvec_cli.storage.vocabulary_file import encode_vocabulary, parse_json

_SUFFIXES = (".npz", ".mtx", ".svmlight", ".csv")
_FORMS_THAT_FIT = {".mtx": ("one-hot", "multi-hot"), ".svmlight": ("multi-hot",), ".csv": ("ids", "multi-hot")}


def require_safe_output(path: str, inputs: Corpus | Sequence[Source], settings: Settings) -> None:
    """Fails if the path cannot be written, or is one of the inputs under any name."""
    require_writable(path)
    if Source(path).compression:
        raise TextvecError(f"{path}: textvec does not write compressed files. Pipe its output through the compressor.")
    if is_stream(path) or not os.path.exists(path):
        return
    is_read = inputs.has_file(path) if isinstance(inputs, Corpus) else is_among(path, (each.path for each in inputs))
    if is_read or is_among(path, named_files(settings)):
        raise TextvecError(f"{path} is an input of this run, so it is not replaced. Give another name with -o.")


def refuse_matrix_name(path: str | None) -> None:
    if path and path.lower().endswith(_SUFFIXES):
        raise TextvecError(f"{path}: a vocabulary is JSON, and this is the name of a matrix. End the name in .json.")


class MatrixOutput:
    """Checks all that it can when it is made, which is before the work."""

    def __init__(
        self, settings: Settings, inputs: Corpus | Sequence[Source], weighting: Weighting, with_vocabulary: bool = False
    ) -> None:
        name = inputs.name if isinstance(inputs, Corpus) else ""
        if settings["output"] is None and not name:
            raise TextvecError("Only one corpus with a name can give its name to the output. Name the output with -o.")
        self.path: str = settings.get("output", f"{name}.npz")
        # One part of a corpus must not take the place of another.
        self._corpus = f"{name}[{settings['part']}]" if name and settings["part"] else name
        self._stem, suffix = os.path.splitext(self.path)
        self._suffix = suffix.lower() or (".npz" if is_stream(self.path) else "")
        self._compress = bool(settings["compress"])
        self._beside = None if is_stream(self.path) else f"{self._stem}.vocab.json"
        self.vocabulary_path = self._beside if with_vocabulary else None
        for path in filter(None, (self.path, self.vocabulary_path)):
            require_safe_output(path, inputs, settings)
        self._require_format_fits(settings, weighting)
        self._old_header = self._header_of_old_matrix()
        if settings["output"] is None and os.path.lexists(self.path) and self._old_header.get("corpus") != self._corpus:
            raise TextvecError(f"{self.path} exists and was not made from {self._corpus}. Choose a name with -o.")

    def write(self, matrix: Matrix) -> None:
        if self._suffix == ".csv":
            require_dense_fits(matrix.shape, np.dtype(matrix.weighting.dtype).itemsize, "Write .npz or .mtx.")
        if self._beside and os.path.lexists(self._beside):
            self._guard_old_vocabulary(self._beside, matrix.vocabulary.fingerprint)
        is_npz = self._suffix == ".npz"
        # Encoded once for both files, and not at all if neither holds it.
        vocabulary = list(encode_vocabulary(matrix.vocabulary)) if is_npz or self.vocabulary_path else []
        if is_npz:
            named = replace(matrix, corpus=self._corpus or matrix.corpus)
            write: Writer = partial(write_matrix, named, vocabulary, compress=self._compress)
        else:
            from textvec_cli.storage.exports import EXPORTS

            write = partial(EXPORTS[self._suffix], matrix)
        first = [(self.vocabulary_path, methodcaller("writelines", vocabulary))] if self.vocabulary_path else []
        write_outputs([*first, (self.path, write)])

    def _require_format_fits(self, settings: Settings, weighting: Weighting) -> None:
        if self._suffix not in _SUFFIXES:
            raise TextvecError(f"-o {self.path}: the name must end in one of {', '.join(_SUFFIXES)}.")
        if self.path == STANDARD_STREAM and sys.stdout.isatty():
            raise TextvecError("A matrix is binary, and standard output is a terminal. Pipe it, or give -o FILE.npz.")
        if self._suffix != ".npz":
            settings.without(["compress"], f"on {self._suffix}")
            if weighting.sequence and weighting.sequence_as not in _FORMS_THAT_FIT[self._suffix]:
                raise TextvecError(f"{self._suffix} cannot hold --sequence-as {weighting.sequence_as}. Write .npz.")

    def _header_of_old_matrix(self) -> dict[str, Any]:
        with suppress(TextvecError):
            if self._suffix == ".npz" and os.path.isfile(self.path):
                return read_header(self.path, self.path)
        return {}

    def _guard_old_vocabulary(self, path: str, new_fingerprint: str) -> None:
        old: Any = None
        with suppress(Damaged, TextvecError):
            old = parse_json(Source(path).read())
        fingerprint = old.get("fingerprint") if isinstance(old, dict) else None
        if fingerprint == new_fingerprint:
            return
        if self.vocabulary_path is None:
            warn(f"{path} does not describe the new {self.path}. The matrix holds its own vocabulary.")
        elif fingerprint is None or not self._belongs_to_old_matrix(old):
            raise TextvecError(
                f"{path} exists and does not belong to {self.path} alone, so it is not replaced. "
                "Choose another name with -o, or remove it."
            )

    def _belongs_to_old_matrix(self, vocabulary: dict[str, Any]) -> bool:
        # An export does not name its vocabulary, so any file of the same stem has a claim.
        claims = {suffix for suffix in _SUFFIXES if os.path.exists(self._stem + suffix)}
        if claims - {self._suffix, ".csv"}:  # a .csv has its terms in its header, or it is the corpus
            return False
        if self._suffix != ".npz":
            return self._suffix in claims and "weighting" in vocabulary
        embedded = self._old_header.get("vocabulary")
        return isinstance(embedded, dict) and embedded.get("fingerprint") == vocabulary["fingerprint"]
