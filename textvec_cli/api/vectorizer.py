"""`Vectorizer`: the `vectorize` command as a scikit-learn transformer."""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np

from textvec_cli.api.arguments import as_options, as_texts
from textvec_cli.api.dataset import PathLike
from textvec_cli.errors import TextvecError
from textvec_cli.execution.runner import Runner
from textvec_cli.model.arrays import Array
from textvec_cli.options.declare import names_of
from textvec_cli.options.reading import Execution
from textvec_cli.options.vectorizing import MatrixOptions
from textvec_cli.pipeline.recipe import Recipe
from textvec_cli.pipeline.scan import Scan, scan_shards
from textvec_cli.pipeline.text_to_rows import TextToRows, shards_of
from textvec_cli.storage.atomic import write_outputs
from textvec_cli.storage.replacing import refuse_matrix_name
from textvec_cli.storage.vocabulary_file import write_vocabulary

_OPTIONS = (*names_of(MatrixOptions), "jobs")


class Vectorizer:
    """Turns texts into a matrix, as `textvec vectorize` does and with its options: `min_df=5` is `--min-df 5`.

    It follows scikit-learn's conventions, so it can be cloned, pickled and searched over in a Pipeline.
    """

    def __init__(self, **options: Any) -> None:
        self._options: dict[str, Any] = {}
        self._rows: TextToRows | None = None
        self.set_params(**options)

    def fit(self, texts: Iterable[str | None], y: object = None) -> Self:
        recipe = self._to_fit()
        with self._runner() as runner:
            self._adopt(recipe.fit(self._scan(texts, recipe, runner), runner))
        return self

    def fit_transform(self, texts: Iterable[str | None], y: object = None) -> Any:
        recipe = self._to_fit()
        with self._runner() as runner:
            scan = self._scan(texts, recipe, runner)
            return self._adopt(recipe.fit(scan, runner)).transform(scan, runner).to_array()

    def transform(self, texts: Iterable[str | None]) -> Any:
        return self._fitted().array(as_texts(texts), self._jobs())

    def get_feature_names_out(self, input_features: object = None) -> Array:
        fitted = self._fitted()
        return np.array(fitted.recipe.weighting.column_names(fitted.vocabulary.terms), object)

    def save(self, path: PathLike) -> None:
        """Writes the vocabulary JSON that `load` and `textvec vectorize --vocab` read."""
        fitted = self._fitted()
        vocabulary = replace(fitted.vocabulary, weighting=fitted.recipe.weighting)
        refuse_matrix_name(os.fspath(path))
        write_outputs([(os.fspath(path), partial(write_vocabulary, vocabulary))])

    @classmethod
    def load(cls, path: PathLike, **options: Any) -> Self:
        """A fitted vectorizer, from a vocabulary or a matrix. Options of weighting override the saved ones."""
        vectorizer = cls(vocab=os.path.abspath(path), **options)
        vectorizer._fitted()
        return vectorizer

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        # To scikit-learn, `norm=None` means no norm, so here None cannot also mean "not given".
        return {name: None for name in _OPTIONS if name != "norm"} | self._options

    def set_params(self, **options: Any) -> Self:
        if unknown := [name for name in options if name not in _OPTIONS]:
            raise TextvecError(f"Vectorizer has no option {unknown[0]}. It has: {', '.join(_OPTIONS)}.")
        merged = self._options | options
        self._options = {name: value for name, value in merged.items() if value is not None or name == "norm"}
        if options and "vocab" in self._options:
            self._rows = None  # the next use applies the new options
        return self

    def __repr__(self) -> str:
        return f"Vectorizer({', '.join(f'{name}={value!r}' for name, value in sorted(self._options.items()))})"

    def __sklearn_is_fitted__(self) -> bool:
        return self._rows is not None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags  # only scikit-learn calls this

        return Tags(None, TargetTags(False), TransformerTags(), input_tags=InputTags(two_d_array=False, string=True))

    def _recipe(self) -> Recipe:
        return Recipe.from_options(as_options(MatrixOptions, self._options))

    def _to_fit(self) -> Recipe:
        return self._fitted().recipe if "vocab" in self._options else self._recipe()

    def _jobs(self) -> int:
        # One unless asked: starting processes behind a caller's back is not safe in every program.
        return as_options(Execution, self._options).jobs or 1 if "jobs" in self._options else 1

    def _runner(self) -> Runner:
        return Runner(self._jobs(), in_memory=True)

    def _scan(self, texts: Iterable[str | None], recipe: Recipe, runner: Runner) -> Scan:
        return scan_shards(runner.start(shards_of(as_texts(texts))), recipe.analyzer, runner, recipe.needs)

    def _adopt(self, recipe: Recipe) -> Recipe:
        self._rows = TextToRows(recipe)
        return recipe

    def _fitted(self) -> TextToRows:
        if self._rows is None and "vocab" in self._options:
            self._adopt(self._recipe())
        if self._rows is None:
            raise TextvecError("This Vectorizer is not fitted. Call fit first, or use Vectorizer.load.")
        return self._rows
