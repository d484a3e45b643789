"""`Vectorizer`: the `vectorize` command as a scikit-learn transformer."""

import os
from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np

from textvec_cli.api.arguments import AUTO, as_options
from textvec_cli.api.dataset import PathLike
from textvec_cli.api.messages import IN_PLACE_OF, in_pythons_words, require_known
from textvec_cli.api.signatures import LoadKeywords, VectorizerOptions
from textvec_cli.api.texts import Texts, as_texts
from textvec_cli.errors import TextvecError
from textvec_cli.execution.runner import Runner
from textvec_cli.model.arrays import Array
from textvec_cli.options.reading import Execution
from textvec_cli.options.vectorizing import MatrixOptions
from textvec_cli.pipeline.recipe import Recipe
from textvec_cli.pipeline.scan import Scan, scan_shards
from textvec_cli.pipeline.text_to_rows import TextToRows, shards_of
from textvec_cli.storage.atomic import write_outputs
from textvec_cli.storage.replacing import refuse_matrix_name
from textvec_cli.storage.vocabulary_file import write_vocabulary

_DEFAULTS = {option.name: option.default for option in fields(VectorizerOptions)}


class Vectorizer(VectorizerOptions):
    """Turns texts into a matrix, as `textvec vectorize` does and with its options: `min_df=5` is `--min-df 5`.

    It stands in for scikit-learn's `CountVectorizer` and, with `weight="tfidf"`, for `TfidfVectorizer`. Each option is
    an attribute. A change to one counts at the next `fit`, or at once if `vocab` leaves nothing to fit.

    >>> vectorizer = Vectorizer(stop_words="english")
    >>> vectorizer.fit_transform(["the dog bit the man", "a man, a plan"]).toarray().tolist()
    [[1, 1, 1, 0], [0, 0, 1, 1]]
    >>> vectorizer.vocabulary_
    {'bit': 0, 'dog': 1, 'man': 2, 'plan': 3}
    """

    __doc__ = (__doc__ or "") + (VectorizerOptions.__doc__ or "").partition("\n")[2]
    _rows: TextToRows | None = None

    if not TYPE_CHECKING:  # these only add better errors, and a type checker should see the options alone

        @wraps(VectorizerOptions.__init__)
        def __init__(self, **options):
            require_known("Vectorizer", options, _DEFAULTS)
            vars(self).update(_DEFAULTS | options)

        def __setattr__(self, name, value):
            if name in IN_PLACE_OF and type(self) is Vectorizer:
                require_known("Vectorizer", [name], _DEFAULTS)
            if name in _DEFAULTS and name != "jobs" and (name == "vocab" or self.vocab is not None):
                self._rows = None
            super().__setattr__(name, value)

    @in_pythons_words
    def fit(self, texts: Texts, y: object = None) -> Self:
        """Learns the vocabulary, and the statistics that the weights need. `y` is ignored."""
        recipe = self._to_fit()
        with Runner(self._jobs(), in_memory=True) as runner:
            self._rows = TextToRows(recipe.fit(_scan(texts, recipe, runner), runner))
        return self

    @in_pythons_words
    def fit_transform(self, texts: Texts, y: object = None) -> Any:
        """Does `fit` and `transform`, and reads the texts only once."""
        recipe = self._to_fit()
        with Runner(self._jobs(), in_memory=True) as runner:
            scan = _scan(texts, recipe, runner)
            self._rows = TextToRows(recipe := recipe.fit(scan, runner))
            return recipe.transform(scan, runner).to_array()

    @in_pythons_words
    def transform(self, texts: Texts) -> Any:
        """A row for each text: a SciPy `csr_matrix` or, for sequences of ids and embeddings, a NumPy array."""
        return self._fitted().array(as_texts(texts), self._jobs())

    def inverse_transform(self, matrix: Any) -> list[Array]:
        """For each row, an array of the terms that it holds. For a sequence of ids, its words in order."""
        from scipy import sparse

        names, weighting = self.get_feature_names_out(), self._fitted().recipe.weighting
        if weighting.form == "ids":
            return [names[row[row > 0]] for row in np.asarray(matrix, np.int64)]
        if np.shape(matrix)[1:] != names.shape or weighting.form == "embed":
            raise TextvecError(f"This vectorizer has {len(names):,} columns, and the matrix is {np.shape(matrix)}.")
        filled = sparse.csr_matrix(matrix, copy=True) != 0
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
        return weigher.idf

    @in_pythons_words
    def build_analyzer(self) -> Callable[[str], list[str]]:
        """A function that gives a text's terms, before any column rule. It needs no `fit`."""
        return self._to_fit().analyzer.terms

    @in_pythons_words
    def save(self, path: PathLike) -> None:
        """Writes the vocabulary JSON that `load` and `textvec vectorize --vocab` read."""
        fitted = self._fitted()
        vocabulary = replace(fitted.vocabulary, weighting=fitted.recipe.weighting)
        refuse_matrix_name(os.fspath(path))
        write_outputs([(os.fspath(path), partial(write_vocabulary, vocabulary))])

    @classmethod
    def load(cls, path: PathLike, **options: Unpack[LoadKeywords]) -> Self:
        """A fitted vectorizer, from a vocabulary or a matrix. Options of weighting override the saved ones."""
        vectorizer = cls(vocab=os.path.abspath(path), **options)
        vectorizer._fitted()
        return vectorizer

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Every option, with its value."""
        return {name: getattr(self, name) for name in _DEFAULTS}

    def set_params(self, **options: Any) -> Self:
        """Sets options, as assigning to their attributes does."""
        require_known("Vectorizer", options, _DEFAULTS)
        for name, value in options.items():
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        return f"Vectorizer({', '.join(f'{name}={value!r}' for name, value in sorted(self._given().items()))})"

    def __sklearn_is_fitted__(self) -> bool:
        return self._rows is not None or self.vocab is not None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags  # only scikit-learn calls this

        return Tags(None, TargetTags(False), TransformerTags(), input_tags=InputTags(two_d_array=False, string=True))

    def _given(self) -> dict[str, Any]:
        """The options that are not at their defaults."""
        values = {name: getattr(self, name) for name in _DEFAULTS}
        return {name: value for name, value in values.items() if not _is_default(value, _DEFAULTS[name])}

    def _recipe(self) -> Recipe:
        return Recipe.from_options(as_options(MatrixOptions, self._given()))

    def _to_fit(self) -> Recipe:
        return self._recipe() if self.vocab is None else self._fitted().recipe

    def _jobs(self) -> int:
        # One unless asked: starting processes behind a caller's back is not safe in every program.
        return 1 if self.jobs is None else as_options(Execution, {"jobs": self.jobs}).jobs or 1

    def _fitted(self) -> TextToRows:
        if self._rows is None:
            if self.vocab is None:
                from textvec_cli.api.not_fitted import NotFittedError

                raise NotFittedError("This Vectorizer is not fitted. Call fit first, or use Vectorizer.load.")
            self._rows = TextToRows(in_pythons_words(self._recipe)())
        return self._rows


def _is_default(value: object, default: object) -> bool:
    return (value is None and default != AUTO) or (type(value) is type(default) and value == default)


def _scan(texts: Texts, recipe: Recipe, runner: Runner) -> Scan:
    return scan_shards(runner.start(shards_of(as_texts(texts))), recipe.analyzer, runner, recipe.needs)
