"""Where a matrix and the files beside it go."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from operator import methodcaller

import numpy as np

from textvec_cli.corpus.corpus import Corpus
from textvec_cli.corpus.sources import STANDARD_STREAM, Source, is_among
from textvec_cli.errors import TextvecError
from textvec_cli.model.matrix import Matrix
from textvec_cli.model.sequences import require_dense_fits
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.model.weighting import Weighting
from textvec_cli.pipeline.settings import Settings
from textvec_cli.pipeline.word_lists import named_files
from textvec_cli.storage import replacing
from textvec_cli.storage.atomic import Writer, is_stream, require_writable, write_outputs
from textvec_cli.storage.matrix_file import write_matrix
from textvec_cli.storage.vocabulary_file import encode_vocabulary

_FORMS_THAT_FIT = {".mtx": ("one-hot", "multi-hot"), ".svmlight": ("multi-hot",), ".csv": ("ids", "multi-hot")}


def require_safe_output(path: str, inputs: Corpus | Sequence[Source], settings: Settings) -> None:
    """Fails if the path cannot be written, or is one of the inputs under any name."""
    require_writable(path)
    if Source(path).compression:
        raise TextvecError(f"{path}: textvec does not write compressed files. Pipe its output through the compressor.")
    if is_stream(path) or not os.path.exists(path):
        return
    if _is_input(path, inputs, settings):
        raise TextvecError(f"{path} is an input of this run, so it is not replaced. Give another name with -o.")


def _is_input(path: str, inputs: Corpus | Sequence[Source], settings: Settings) -> bool:
    is_read = inputs.has_file(path) if isinstance(inputs, Corpus) else is_among(path, (each.path for each in inputs))
    return is_read or is_among(path, named_files(settings))


def refuse_matrix_name(path: str | None) -> None:
    if path and path.lower().endswith(replacing.MATRIX_SUFFIXES):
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
        self._is_forced, self._is_chosen = bool(settings["force"]), settings["output"] is None
        self._beside = None if is_stream(self.path) else self._stem + replacing.VOCABULARY_ENDING
        self._reads_vocabulary_beside = self._beside is not None and _is_input(self._beside, inputs, settings)
        self.vocabulary_path = self._beside if with_vocabulary else None
        self.rows_path = self._stem + replacing.ROWS_ENDING if self._suffix == ".mtx" and self._beside else None
        for path in filter(None, (self.path, self.vocabulary_path, self.rows_path)):
            require_safe_output(path, inputs, settings)
        self._require_format_fits(settings, weighting)
        if self._is_chosen and not self._is_forced:
            replacing.require_same_corpus(self.path, self._corpus)
        if self.rows_path and not self._is_forced:
            replacing.require_rows_are_free(self.rows_path, self.path)

    def require_label_codes(self, matrix: Matrix, given: Vocabulary | None) -> None:
        """svmlight has numbers for labels, and only a vocabulary can make those the same in two files."""
        has_own_codes = given is not None and not given.label_names and matrix.label_names
        if self._suffix == ".svmlight" and has_own_codes and matrix.vocabulary.targets == "codes":
            raise TextvecError(
                f"{self.path}: the vocabulary has no codes for labels, so {matrix.label_names[0]} could get another "
                "number in each file. Write the training set to train.npz first, and then use --vocab train.npz."
            )

    def write(self, matrix: Matrix) -> None:
        if self._suffix == ".csv":
            require_dense_fits(matrix.shape, np.dtype(matrix.weighting.dtype).itemsize, "Write .npz or .mtx.")
        self._settle_what_is_replaced(matrix)
        is_npz = self._suffix == ".npz"
        # Encoded once for both files, and not at all if neither holds it.
        vocabulary = list(encode_vocabulary(matrix.vocabulary)) if is_npz or self.vocabulary_path else []
        outputs: list[tuple[str, Writer]] = []
        if self.vocabulary_path:
            outputs.append((self.vocabulary_path, methodcaller("writelines", vocabulary)))
        if is_npz:
            named = replace(matrix, corpus=self._corpus or matrix.corpus)
            outputs.append((self.path, partial(write_matrix, named, vocabulary, compress=self._compress)))
        else:
            from textvec_cli.storage.exports import EXPORTS, write_row_names

            outputs += [(self.rows_path, partial(write_row_names, matrix))] if self.rows_path else []
            outputs.append((self.path, partial(EXPORTS[self._suffix], matrix)))
        write_outputs(outputs)

    def _settle_what_is_replaced(self, matrix: Matrix) -> None:
        if self._is_chosen and not self._is_forced:
            replacing.require_no_training_matrix(self.path, matrix)
        if not (self._beside and os.path.lexists(self._beside)) or replacing.describes(self._beside, matrix.vocabulary):
            return
        if not self._is_forced:
            replacing.require_vocabulary_is_free(self._beside, matrix.vocabulary, self.path)
        if not self._reads_vocabulary_beside:
            self.vocabulary_path = self._beside  # or it would go on describing the old matrix
        elif not self._is_forced:
            raise TextvecError(
                f"{self._beside} is an input, and would no longer describe {self.path}. "
                "Choose another name with -o, or use --force."
            )

    def _require_format_fits(self, settings: Settings, weighting: Weighting) -> None:
        if self._suffix not in replacing.MATRIX_SUFFIXES:
            raise TextvecError(f"-o {self.path}: the name must end in one of {', '.join(replacing.MATRIX_SUFFIXES)}.")
        if self.path == STANDARD_STREAM and sys.stdout.isatty():
            raise TextvecError("A matrix is binary, and standard output is a terminal. Pipe it, or give -o FILE.npz.")
        if self._suffix != ".npz":
            settings.without(["compress"], f"on {self._suffix}")
            if weighting.sequence and weighting.sequence_as not in _FORMS_THAT_FIT[self._suffix]:
                raise TextvecError(f"{self._suffix} cannot hold --sequence-as {weighting.sequence_as}. Write .npz.")
