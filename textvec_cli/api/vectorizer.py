"""`Vectorizer`: the `vectorize` command as a scikit-learn transformer."""

import os
import reprlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Self, Unpack

import numpy as np
lazy from scipy import sparse

from textvec_cli.api.conversions import Texts, as_options, as_scikit_learn_would, as_texts
from textvec_cli.api.estimator import DEFAULTS, Estimator, is_same
from textvec_cli.api.functions import PathLike
from textvec_cli.api.messages import in_pythons_words, refuse_overridden_hooks
from textvec_cli.api.saved_vocabulary import SavedVocabulary
from textvec_cli.api.signatures import LoadKeywords, VectorizerOptions
from textvec_cli.corpus.files.sources import Source
from textvec_cli.errors import TextvecError
from textvec_cli.execution.runner import Runner
from textvec_cli.model.arrays import Array
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.options.declare import names_of
from textvec_cli.options.reading import Execution
from textvec_cli.options.vectorizing import MatrixOptions, TermOptions, WeightOptions
from textvec_cli.pipeline.document_stream import DocumentStream
from textvec_cli.pipeline.recipe.given_vocabulary import read_columns
from textvec_cli.pipeline.recipe.recipe import Recipe
from textvec_cli.pipeline.stages.scan import Scan, scan_documents
from textvec_cli.pipeline.text_to_rows import TextToRows, shards_of
from textvec_cli.storage.atomic import write_outputs
from textvec_cli.storage.replacing import refuse_matrix_name
from textvec_cli.storage.vocabulary_file import write_vocabulary
from textvec_cli.text.analyzer import Analyzer
lazy from textvec_cli.api.not_fitted import NotFittedError


class Vectorizer(Estimator):
    """Turns texts into a matrix, as `textvec vectorize` does and with its options: `min_df=5` is `--min-df 5`.

    Each option is an attribute. A change to one counts at the next `fit`, or at once if `vocab` leaves nothing to fit.
    For scikit-learn's own keywords and results, use the classes in `textvec_cli.sklearn`.

    >>> vectorizer = Vectorizer(stop_words="english")
    >>> vectorizer.fit_transform(["the dog bit the man", "a man, a plan"]).toarray().tolist()
    [[1, 1, 1, 0], [0, 0, 1, 1]]
    >>> vectorizer.vocabulary_
    {'bit': 0, 'dog': 1, 'man': 2, 'plan': 3}
    """

    __doc__ = (__doc__ or "") + (VectorizerOptions.__doc__ or "").partition("\n")[2]
    _fit_is_delegating = False

    @in_pythons_words
    def fit(self, texts: Texts, y: object = None) -> Self:
        """Learns the vocabulary, and the statistics that the weights need. `y` is ignored."""
        owner = type(self)
        delegates = owner.fit is Vectorizer.fit and owner.fit_transform is not Vectorizer.fit_transform
        if delegates and not self._fit_is_delegating:  # the override may call `fit` in turn
            # CountVectorizer's `fit` calls `fit_transform`, so its subclasses change the texts only there.
            self._fit_is_delegating = True
            try:
                self.fit_transform(*((texts,) if y is None else (texts, y)))
            finally:
                del self._fit_is_delegating
            return self
        recipe = self._to_fit()
        with Runner(self._jobs(), in_memory=True) as runner:
            self._rows = TextToRows(recipe.fit(_scan(texts, recipe, runner)))
        return self

    @in_pythons_words
    def fit_transform(self, texts: Texts, y: object = None) -> Any:
        """Does `fit` and `transform`, and reads the texts only once."""
        recipe = self._to_fit()
        with Runner(self._jobs(), in_memory=True) as runner:
            scan = _scan(texts, recipe, runner)
            self._rows = TextToRows(recipe := recipe.fit(scan))
            return as_scikit_learn_would(recipe.transform(scan).to_array())

    @in_pythons_words
    def transform(self, texts: Texts) -> Any:
        """A row for each text: a SciPy `csr_matrix` or, for sequences of ids and embeddings, a NumPy array.

        Under scikit-learn's `sparse_interface="sparray"`, a `csr_array` takes the place of the `csr_matrix`.
        """
        return as_scikit_learn_would(self._fitted().array(as_texts(texts), self._jobs()))

    def inverse_transform(self, matrix: Any) -> list[Array]:
        """For each row, an array of the terms that it holds. For a sequence of ids, its words in order."""
        names, weighting = self.get_feature_names_out(), self._fitted().recipe.weighting
        if weighting.form == "ids":
            return [names[row[row > 0]] for row in np.asarray(matrix, np.int64)]
        if np.shape(matrix)[1:] != names.shape or weighting.form == "embed":
            raise TextvecError(f"This vectorizer has {len(names):,} columns, and the matrix is {np.shape(matrix)}.")
        filled = sparse.csr_array(matrix).copy() != 0
        return np.split(names[filled.indices], filled.indptr[1:])[:-1]

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """The name of each column or id, reserved ones included. `input_features` is ignored."""
        return np.array(self._fitted().column_names, object)

    @property
    def vocabulary_(self) -> dict[str, int]:
        """The column of each term. For sequences, its id."""
        return self._fitted().column_of_name

    @property
    def idf_(self) -> Array:
        """The inverse document frequency of each column, if the weights have one."""
        weigher = self._fitted().weigher
        if not weigher.weighting.needs_statistics:
            raise AttributeError("idf_ needs weight='tfidf' or weight='bm25'.")
        return weigher.idf.astype(weigher.weighting.dtype, copy=False)

    @in_pythons_words
    def build_analyzer(self) -> Callable[[str], list[str]]:
        """A function that gives a text's terms, before any column rule. It needs no `fit`."""
        return partial(_terms, self._to_fit().analyzer)

    @in_pythons_words
    def save(self, path: PathLike) -> None:
        """Writes the vocabulary JSON that `load` and `textvec vectorize --vocab` read."""
        fitted = self._fitted()
        vocabulary = replace(fitted.vocabulary, weighting=fitted.recipe.weighting)
        refuse_matrix_name(os.fspath(path))
        write_outputs([(os.fspath(path), partial(write_vocabulary, vocabulary))])

    @classmethod
    @in_pythons_words
    def load(cls, path: PathLike, **options: Unpack[LoadKeywords]) -> Self:
        """A fitted vectorizer, from a vocabulary or a matrix. Options of weighting override the saved ones.

        Its attributes show the saved settings. It holds the vocabulary, so neither it nor a copy needs the file again.
        """
        content = read_columns(Source(os.fspath(path)))
        vectorizer = cls._constructed_from(options)
        if isinstance(content, Vocabulary):
            vectorizer._assigned = frozenset(["jobs"])  # the file overrules the defaults of a subclass
            vectorizer.set_params(vocab=SavedVocabulary(content, os.path.basename(path)), **options)
        else:
            vectorizer.set_params(vocab=content, **options)
        if (table := vectorizer._fitted().recipe.embedding_table) is not None:
            vars(vectorizer)["embeddings"] = table  # in place of a path, which a copy would have to read again
        return vectorizer

    @in_pythons_words
    def _recipe(self) -> Recipe:
        refuse_overridden_hooks(self)
        given = self._given()
        if "vocab" in given or "dictionary" in given:
            given = _without_open_bounds(given)
        if not isinstance(saved := self.vocab, SavedVocabulary):
            return Recipe.from_options(as_options(MatrixOptions, given))
        self._refuse_other_terms(saved)
        weights = {name: given[name] for name in names_of(WeightOptions) if name in given}
        return Recipe.from_options(replace(as_options(MatrixOptions, weights), vocab=saved.vocabulary))

    def _refuse_other_terms(self, saved: SavedVocabulary) -> None:
        for name in filter(self._assigned.__contains__, names_of(TermOptions)):
            value, fixed = getattr(self, name), saved.term_options.get(name, DEFAULTS[name])
            if name != "rank_by" and _meaning(name, value) != _meaning(name, fixed):
                raise TextvecError(
                    f"{name}={reprlib.repr(value)} cannot apply, since {saved.file_name} fixes the terms, and was made "
                    f"with {name}={reprlib.repr(fixed)}. To learn new terms, set vocab=None and call fit."
                )

    def _to_fit(self) -> Recipe:
        return self._recipe() if self.vocab is None else self._fitted().recipe

    def _jobs(self) -> int:
        # One unless asked: starting processes behind a caller's back is not safe in every program.
        return 1 if self.jobs is None else as_options(Execution, {"jobs": self.jobs}).jobs or 1

    def _fitted(self) -> TextToRows:
        if self._rows is None:
            if self.vocab is None:
                raise NotFittedError("This Vectorizer is not fitted. Call fit first, or use Vectorizer.load.")
            self._rows = TextToRows(self._recipe())
        return self._rows


def _without_open_bounds(options: dict[str, Any]) -> dict[str, Any]:
    """Leaves out scikit-learn's defaults for `min_df` and `max_df`, which drop nothing."""
    bounds = {"min_df": 1, "max_df": 1.0}
    return {name: value for name, value in options.items() if not (name in bounds and is_same(value, bounds[name]))}


def _meaning(name: str, value: object) -> object:
    """An option's value in one spelling, so that `[1, 2]` equals `(1, 2)` and `min_df=1` equals none."""
    return getattr(as_options(TermOptions, _without_open_bounds({name: value})), name)


@in_pythons_words
def _terms(analyzer: Analyzer, text: str) -> list[str]:
    return analyzer.terms(text)


def _scan(texts: Texts, recipe: Recipe, runner: Runner) -> Scan:
    return scan_documents(
        DocumentStream(runner.start(shards_of(as_texts(texts))), runner), recipe.analyzer, recipe.needs
    )
