"""Writing a matrix in the format that its name asks for, with the `.vocab.json` and `.rows.csv` beside it."""

import os
import sys
from dataclasses import replace
from functools import partial
from operator import methodcaller

import numpy as np

from textvec_cli.corpus.files.sources import STANDARD_STREAM
from textvec_cli.errors import TextvecError
from textvec_cli.execution.runner import Runner
from textvec_cli.model.matrix import Matrix
from textvec_cli.model.sequences import require_dense_fits
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.model.weighting import Weighting
from textvec_cli.options.output import MatrixFile
from textvec_cli.storage import replacing
from textvec_cli.storage.atomic import Writer, is_stream, write_outputs
from textvec_cli.storage.matrix_file import Origin, write_matrix
from textvec_cli.storage.vocabulary_file import encode_vocabulary
lazy from textvec_cli.storage.matrix_formats import EXPORTS, write_row_names

_FORMS_THAT_FIT = {
    ".mtx": ("one-hot", "multi-hot"),
    ".svmlight": ("multi-hot",),
    ".csv": ("ids", "multi-hot"),
    ".tsv": ("multi-hot",),
}


class MatrixOutput:
    """The files that a matrix will be written to. Create it before the counting, so that a bad path fails early."""

    def __init__(
        self,
        file: MatrixFile,
        weighting: Weighting,
        is_input: replacing.IsInput,
        corpus: str = "",
        part: str | None = None,
        origin: Origin | None = None,
    ) -> None:
        if file.output is None and not corpus:
            raise TextvecError("Only one corpus with a name can give its name to the output. Name the output with -o.")
        self.path, self._file, self._is_input = file.output or f"{corpus}.npz", file, is_input
        # One part of a corpus must not take the place of another.
        self._corpus = f"{corpus}[{part}]" if corpus and part else corpus
        # With -o no origin is saved, so that the bytes do not depend on where the file is written.
        self._origin = origin if file.output is None else None
        stem, suffix = os.path.splitext(self.path)
        self._suffix = suffix.lower() or (".npz" if is_stream(self.path) else "")
        self._beside = None if is_stream(self.path) else stem + replacing.VOCABULARY_ENDING
        self._rows_path = stem + replacing.ROWS_ENDING if self._suffix == ".mtx" and self._beside else None
        self._vocabulary_path: str | None = None
        self._lacks_label_codes = False
        for path in filter(None, (self.path, self._rows_path)):
            replacing.require_safe_output(path, is_input)
        self._require_format_fits(weighting)
        if self._origin and not file.force:
            replacing.require_same_corpus(self.path, self._corpus, self._origin)
        if self._rows_path and not file.force:
            replacing.require_rows_are_free(self._rows_path, self.path)

    def expect_vocabulary(self, given: Vocabulary | None) -> None:
        """Takes the vocabulary from `--vocab`, or None if the run will fit one, to be written beside the matrix."""
        self._lacks_label_codes = given is not None and not given.label_names
        if given is None and self._beside:
            replacing.require_safe_output(self._beside, self._is_input)
            self._vocabulary_path = self._beside

    def write(self, matrix: Matrix, runner: Runner | None = None) -> dict[str, str]:
        """Writes the matrix. Returns the files written beside it, such as {"vocabulary": "x.vocab.json"}."""
        self._require_content_fits(matrix)
        self._settle_what_is_replaced(matrix)
        is_npz = self._suffix == ".npz"
        # Encoded once for both files, and not at all if neither holds it.
        vocabulary = list(encode_vocabulary(matrix.vocabulary)) if is_npz or self._vocabulary_path else []
        outputs: list[tuple[str, Writer]] = []
        if self._vocabulary_path:
            outputs.append((self._vocabulary_path, methodcaller("writelines", vocabulary)))
        if is_npz:
            named = replace(matrix, corpus=self._corpus or matrix.corpus)
            write = partial(
                write_matrix, named, vocabulary, compress=self._file.compress, origin=self._origin, runner=runner
            )
            outputs.append((self.path, write))
        else:
            outputs += [(self._rows_path, partial(write_row_names, matrix))] if self._rows_path else []
            outputs.append((self.path, partial(EXPORTS[self._suffix], matrix)))
        write_outputs(outputs)
        return {name: path for name, path in (("vocabulary", self._vocabulary_path), ("rows", self._rows_path)) if path}

    def _require_content_fits(self, matrix: Matrix) -> None:
        if self._suffix == ".csv":
            require_dense_fits(matrix.shape, np.dtype(matrix.weighting.dtype).itemsize, "Write .npz or .mtx.")
        # svmlight has numbers for labels, and only a vocabulary can make those the same in two files.
        has_codes = matrix.label_names and matrix.vocabulary.targets == "codes"
        if self._suffix == ".svmlight" and has_codes and self._lacks_label_codes:
            raise TextvecError(
                f"{self.path}: the vocabulary has no codes for labels, so {matrix.label_names[0]} could get another "
                "number in each file. Write the training set to train.npz first, and then use --vocab train.npz."
            )

    def _settle_what_is_replaced(self, matrix: Matrix) -> None:
        if self._origin and not self._file.force:
            replacing.require_no_rows_are_lost(self.path, matrix, self._origin)
        if not (self._beside and os.path.lexists(self._beside)) or replacing.describes(self._beside, matrix.vocabulary):
            return
        if not self._file.force:
            replacing.require_vocabulary_is_free(self._beside, matrix.vocabulary, self.path)
        if not self._is_input(self._beside):
            self._vocabulary_path = self._beside  # or it would go on describing the old matrix
        elif not self._file.force:
            raise TextvecError(
                f"{self._beside} is an input, and would no longer describe {self.path}. "
                "Choose another name with -o, or use --force."
            )

    def _require_format_fits(self, weighting: Weighting) -> None:
        if self._suffix not in replacing.MATRIX_SUFFIXES:
            raise TextvecError(f"-o {self.path}: the name must end in one of {', '.join(replacing.MATRIX_SUFFIXES)}.")
        if self.path == STANDARD_STREAM and sys.stdout.isatty():
            raise TextvecError("A matrix is binary, and standard output is a terminal. Pipe it, or give -o FILE.npz.")
        if self._suffix != ".npz":
            self._file.without(["compress"], f"on {self._suffix}")
            if weighting.sequence and weighting.sequence_as not in _FORMS_THAT_FIT[self._suffix]:
                raise TextvecError(f"{self._suffix} cannot hold --sequence-as {weighting.sequence_as}. Write .npz.")
