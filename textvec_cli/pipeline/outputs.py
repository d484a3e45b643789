"""Where a matrix and its vocabulary go, and which existing files they may replace."""

import os
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from textvec_cli.corpus.corpus import Corpus
from textvec_cli.corpus.sources import STANDARD_STREAM, Source, is_among
from textvec_cli.errors import TextvecError
from textvec_cli.model.matrix import Matrix
from textvec_cli.model.sequences import require_dense_fits
from textvec_cli.model.weighting import Weighting
from textvec_cli.pipeline.settings import Settings
from textvec_cli.storage.atomic import Writer, is_stream, require_writable, write_outputs
from textvec_cli.storage.matrix_file import read_header, write_matrix
from textvec_cli.storage.settings_json import Damaged
from textvec_cli.storage.vocabulary_file import parse_json, write_vocabulary

_SUFFIXES = (".npz", ".mtx", ".svmlight", ".csv")
_FORMS_THAT_FIT = {".mtx": ("one-hot", "multi-hot"), ".svmlight": ("multi-hot",), ".csv": ("ids", "multi-hot")}
_OPTIONS_THAT_NAME_FILES = ("vocab", "labels", "replace", "embeddings", "stop_words", "only", "except_", "config")


def require_safe_output(path: str, inputs: Corpus | Sequence[Source], settings: Settings) -> None:
    """Fails if the path cannot be written, or is one of the inputs under any name."""
    require_writable(path)
    if is_stream(path) or not os.path.exists(path):
        return
    options = settings.given(_OPTIONS_THAT_NAME_FILES).values()
    named = [value for option in options for value in (option if isinstance(option, tuple) else [option])]
    is_read = inputs.has_file(path) if isinstance(inputs, Corpus) else is_among(path, (each.path for each in inputs))
    if is_read or is_among(path, named):
        raise TextvecError(f"{path} is an input of this run, so it is not replaced. Give another name with -o.")


class MatrixOutput:
    """Checks all that it can when it is made, which is before the work."""

    def __init__(
        self, settings: Settings, inputs: Corpus | Sequence[Source], weighting: Weighting, with_vocabulary: bool = False
    ) -> None:
        corpus = inputs.name if isinstance(inputs, Corpus) else ""
        if settings["output"] is None and not corpus:
            raise TextvecError("Only one corpus with a name can give its name to the output. Name the output with -o.")
        self.path: str = settings.get("output", f"{corpus}.npz")
        stem, suffix = os.path.splitext(self.path)
        self._suffix = suffix.lower() or (".npz" if is_stream(self.path) else "")
        self._compress = bool(settings["compress"])
        self.vocabulary_path = f"{stem}.vocab.json" if with_vocabulary and not is_stream(self.path) else None
        for path in filter(None, (self.path or ".", self.vocabulary_path)):
            require_safe_output(path, inputs, settings)
        self._require_format_fits(settings, weighting)

        self._old_header = self._header_of_old_matrix()
        if settings["output"] is None and os.path.lexists(self.path) and self._old_header.get("corpus") != corpus:
            raise TextvecError(
                f"{self.path} exists and was not made from a corpus named {corpus}. Choose a name with -o."
            )
        self._old_fingerprint = self._fingerprint_of_old_vocabulary()

    def write(self, matrix: Matrix) -> None:
        if self._suffix == ".csv":
            require_dense_fits(matrix.shape, np.dtype(matrix.weighting.dtype).itemsize, "Write .npz or .mtx.")
        outputs: list[tuple[str, Writer]] = []
        if self.vocabulary_path:
            self._require_old_vocabulary_is_ours(matrix.vocabulary.fingerprint)
            outputs.append((self.vocabulary_path, partial(write_vocabulary, matrix.vocabulary)))
        if self._suffix == ".npz":
            outputs.append((self.path, partial(write_matrix, matrix, compress=self._compress)))
        else:
            from textvec_cli.storage.exports import EXPORTS

            outputs.append((self.path, partial(EXPORTS[self._suffix], matrix)))
        write_outputs(outputs)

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
        try:
            return read_header(self.path, self.path) if self._suffix == ".npz" and os.path.isfile(self.path) else {}
        except TextvecError:
            return {}

    def _fingerprint_of_old_vocabulary(self) -> str | None:
        """None if there is no old vocabulary to lose."""
        if not (self.vocabulary_path and os.path.lexists(self.vocabulary_path)):
            return None
        try:
            old = parse_json(Source(self.vocabulary_path).read())
            fingerprint = str(old["fingerprint"])
        except (Damaged, KeyError, TypeError):
            raise self._stranger() from None
        if self._suffix != ".npz":
            # An export does not name its vocabulary. The two belong together unless a .npz has a claim.
            is_claimed = os.path.exists(self.vocabulary_path.removesuffix(".vocab.json") + ".npz")
            return None if os.path.exists(self.path) and "weighting" in old and not is_claimed else fingerprint
        embedded = self._old_header.get("vocabulary")
        return None if isinstance(embedded, dict) and embedded.get("fingerprint") == fingerprint else fingerprint

    def _require_old_vocabulary_is_ours(self, new_fingerprint: str) -> None:
        if self._old_fingerprint not in (None, new_fingerprint):
            raise self._stranger()

    def _stranger(self) -> TextvecError:
        return TextvecError(
            f"{self.vocabulary_path} exists and does not belong to {self.path}, so it is not replaced. "
            "Choose another name with -o, or remove it."
        )
