"""Everything that `vectorize` is asked to do, checked before any text is read."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from textvec_cli.errors import TextvecError, named, spelled
from textvec_cli.model.arrays import Array
from textvec_cli.model.column_rules import Rule
from textvec_cli.model.matrix import Matrix
from textvec_cli.model.sequences import require_dense_fits
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.model.weighting import Weighting
from textvec_cli.options.vectorizing import MatrixOptions
from textvec_cli.pipeline.recipe.build_analyzer import build_analyzer
from textvec_cli.pipeline.recipe.build_rules import column_rules
from textvec_cli.pipeline.recipe.build_weighting import build_weighting, embedding_table
from textvec_cli.pipeline.stages.fit import fit
from textvec_cli.pipeline.stages.scan import Scan
from textvec_cli.pipeline.stages.transform import transform
from textvec_cli.text.analyzer import Analyzer
lazy from textvec_cli.pipeline.recipe.given_vocabulary import given_vocabulary


@dataclass(frozen=True)
class Recipe:
    analyzer: Analyzer
    weighting: Weighting
    rules: list[Rule]
    vocabulary: Vocabulary | None = None  # None if one is to be fitted
    embeddings: str | Array | None = None  # as given
    embedding_table: Array | None = None  # as loaded, once the terms are known

    def __post_init__(self) -> None:
        cause = f"{named('sequence')} gives each word one id, so it cannot take"
        if self.weighting.sequence and self.analyzer.ngram_range != (1, 1):
            raise TextvecError(f"{cause} n-grams. Leave out {named('ngram_range')}.")
        if self.weighting.sequence and self.analyzer.dictionary:
            raise TextvecError(f"{cause} {named('dictionary')}. Leave one out.")

    @classmethod
    def from_options(cls, options: MatrixOptions) -> Recipe:
        if options.vocab is not None:
            vocabulary = given_vocabulary(options)
            weighting = build_weighting(options, vocabulary.weighting)
            return cls(vocabulary.analyzer, weighting, [], None, options.embeddings).fitted(vocabulary)
        weighting = build_weighting(options)
        if weighting.sequence:
            options = options.defaulting(order="frequency")
        if weighting.binary and not options.is_given("rank_by"):  # in binary rows, a total is a df
            options = options.defaulting(rank_by="df")
        analyzer = build_analyzer(options)
        return cls(analyzer, weighting, column_rules(options, analyzer), None, options.embeddings)

    @property
    def needs(self) -> Literal["rows", "sequences"]:
        return "sequences" if self.weighting.sequence else "rows"

    def fitted(self, vocabulary: Vocabulary) -> Recipe:
        vocabulary.require_support_for(self.weighting)
        if self.weighting.form != "embed" or self.embeddings is None:
            return replace(self, vocabulary=vocabulary)
        table = embedding_table(self.embeddings, vocabulary.terms, self.weighting)
        return replace(self, vocabulary=vocabulary, embeddings=None, embedding_table=table)

    def fit(self, scan: Scan) -> Recipe:
        return self if self.vocabulary is not None else self.fitted(fit(scan, self.rules))

    def transform(self, scan: Scan) -> Matrix:
        assert self.vocabulary is not None, "fit comes first"
        return self.finished(transform(scan, self.vocabulary, self.weighting))

    def finished(self, matrix: Matrix) -> Matrix:
        """Attaches the embedding table, if any. It raises an error if the padded sequences would be too large."""
        weighting = self.weighting
        if weighting.sequence:
            weighting.require_room_for(len(matrix.vocabulary.terms) + 1 if weighting.sequence_as == "ids" else 1)
            shape = (matrix.documents, weighting.sequence)
            require_dense_fits(shape, np.dtype(weighting.dtype).itemsize, f"Shorten {named('sequence')}.")
        if self.embedding_table is not None:
            matrix = replace(matrix, embedding_table=self.embedding_table)
            remedy = f"Keep the ids and look them up in the model, or use {spelled(dtype='float32')}."
            require_dense_fits(matrix.shape, self.embedding_table.itemsize, remedy)
        return matrix
