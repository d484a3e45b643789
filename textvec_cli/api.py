"""The Python interface: a thin face on the pipeline that the command uses."""

import operator
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, Self

import numpy as np

from textvec_cli.corpus.documents import Documents
from textvec_cli.corpus.sources import Source
from textvec_cli.errors import TextvecError
from textvec_cli.model.arrays import Array
from textvec_cli.model.columns import count_plainly
from textvec_cli.model.csr import to_csr
from textvec_cli.model.matrix import Matrix, NamedRows
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.model.weighting import Weighting
from textvec_cli.pipeline.inputs import load_matrix
from textvec_cli.pipeline.outputs import refuse_matrix_name
from textvec_cli.pipeline.recipe import Recipe
from textvec_cli.pipeline.runner import Runner, usable_cores
from textvec_cli.pipeline.scan import Scan, scan_shards
from textvec_cli.pipeline.settings import COLUMN_FILTERS, TEXT, WEIGHTS, WORD_FILTERS, Settings
from textvec_cli.pipeline.transformer import Transformers
from textvec_cli.storage.atomic import write_outputs
from textvec_cli.storage.settings_json import Damaged, checked
from textvec_cli.storage.vocabulary_file import write_vocabulary
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.unicode import utf8

PathLike = str | os.PathLike[str]

_OPTIONS = (*TEXT, *WORD_FILTERS, *COLUMN_FILTERS, *WEIGHTS, "vocab", "jobs")
_LIST_OPTIONS = ("stop_words", "only", "drop", "always_keep")
_SIMPLE_TYPES = {field.name: field.type for field in (*fields(Analyzer), *fields(Weighting)) if field.name != "replace"}
_SIMPLE_TYPES |= {"min_tf": int, "jobs": int}
_SHARD_CHARACTERS = 2 << 20
# In characters that the plain analyzer could read in the time.
_ENGINE_START_COST, _TEXT_COST = 4_000, 50


@dataclass(frozen=True)
class Dataset:
    """A saved matrix."""

    matrix: Any  #: a `scipy.sparse.csr_matrix`; for sequences of ids or embeddings, a NumPy array
    terms: list[str]  #: the name of each column or id, reserved ones included
    ids: list[str]
    labels: list[str | None]


def load(path: PathLike) -> Dataset:
    """Opens a `.npz` that `textvec vectorize` wrote."""
    saved = load_matrix(Source(os.fspath(path)))
    names = [*saved.label_names, None]
    return Dataset(saved.to_array(), saved.column_names, saved.ids, [names[code] for code in saved.labels.tolist()])


class Vectorizer:
    """Turns texts into a matrix, as `textvec vectorize` does and with its options: `min_df=5` is `--min-df 5`.

    It follows scikit-learn's conventions, so it can be cloned, pickled and searched over in a Pipeline.
    """

    def __init__(self, **options: Any) -> None:
        self._options: dict[str, Any] = {}
        self._recipe: Recipe | None = None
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
        recipe, vocabulary = self._fitted()
        if isinstance(texts, list | tuple) and not recipe.weighting.sequence and _are_short(texts):
            rows = self._weigher.weigh(count_plainly(list(map(_as_text, texts)), vocabulary))
            return to_csr(
                rows, (len(texts), len(vocabulary.terms) + recipe.weighting.oov_column), recipe.weighting.dtype
            )
        with self._runner() as runner:
            shards = runner.start(_shards(texts))
            if runner.has_workers:
                return recipe.transform(scan_shards(shards, recipe.analyzer, runner, recipe.needs), runner).to_array()
        blocks = list(map(NamedRows.of, self._transformers.rows(shard.texts for shard in shards)))
        return recipe.finished(Matrix(vocabulary, recipe.weighting, blocks, eligible_words=0)).to_array()

    def get_feature_names_out(self, input_features: object = None) -> Array:
        recipe, vocabulary = self._fitted()
        return np.array(recipe.weighting.column_names(vocabulary.terms), object)

    def save(self, path: PathLike) -> None:
        """Writes the vocabulary JSON that `load` and `textvec vectorize --vocab` read."""
        recipe, vocabulary = self._fitted()
        refuse_matrix_name(os.fspath(path))
        write_outputs([(os.fspath(path), partial(write_vocabulary, replace(vocabulary, weighting=recipe.weighting)))])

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
            self._recipe = None  # the next use applies the new options
        return self

    def __repr__(self) -> str:
        return f"Vectorizer({', '.join(f'{name}={value!r}' for name, value in sorted(self._options.items()))})"

    def __sklearn_is_fitted__(self) -> bool:
        return self._recipe is not None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags  # only scikit-learn calls this

        return Tags(None, TargetTags(False), TransformerTags(), input_tags=InputTags(two_d_array=False, string=True))

    def _settings(self) -> Settings:
        return Settings({name: _as_setting(name, value) for name, value in self._options.items()})

    def _to_fit(self) -> Recipe:
        return self._fitted()[0] if "vocab" in self._options else Recipe.from_settings(self._settings())

    def _runner(self) -> Runner:
        # One job unless asked: starting processes behind a caller's back is not safe in every program.
        return Runner(self._settings().get("jobs", 1), in_memory=True)

    def _scan(self, texts: Iterable[str | None], recipe: Recipe, runner: Runner) -> Scan:
        return scan_shards(runner.start(_shards(texts)), recipe.analyzer, runner, recipe.needs)

    def _adopt(self, recipe: Recipe) -> Recipe:
        assert recipe.vocabulary is not None
        self._weigher = recipe.vocabulary.weigher(recipe.weighting)
        self._transformers = Transformers(recipe.vocabulary, self._weigher)
        self._recipe = recipe
        return recipe

    def _fitted(self) -> tuple[Recipe, Vocabulary]:
        if self._recipe is None and "vocab" in self._options:
            self._adopt(Recipe.from_settings(self._settings()))
        if self._recipe is None or self._recipe.vocabulary is None:
            raise TextvecError("This Vectorizer is not fitted. Call fit first, or use Vectorizer.load.")
        return self._recipe, self._recipe.vocabulary


def _as_setting(name: str, value: Any) -> Any:
    try:
        return _converted(name, value.item() if isinstance(value, np.generic) else value)
    except (Damaged, TypeError, ValueError):
        raise TextvecError(f"{name}={value!r} is not a value that it takes. See `textvec vectorize --help`.") from None


def _converted(name: str, value: Any) -> Any:
    """A Python value as the command line would give it."""
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    if name in _LIST_OPTIONS:
        return (value if isinstance(value, str) else tuple(sorted(map(str.strip, value))),)
    if name == "drop_pattern":
        return (value,) if isinstance(value, str) else tuple(value)
    if name == "ngram_range":
        value = list(map(operator.index, value))
    elif name == "dtype":
        value = np.dtype(value).name
    elif name == "norm" and value is None:
        value = "none"
    elif name == "jobs" and value == -1:
        value = usable_cores()
    return checked(value, _SIMPLE_TYPES[name], name) if name in _SIMPLE_TYPES else value


def _as_text(text: object) -> str:
    if isinstance(text, str):
        return text
    if text is None or type(text).__name__ == "NAType" or (isinstance(text, float) and text != text):
        return ""
    raise TextvecError(f"A text must be a str or None, not {type(text).__name__}. Decode or convert it first.")


def _are_short(texts: list[Any] | tuple[Any, ...]) -> bool:
    """Whether the plain analyzer is done sooner than the engine."""
    budget = _ENGINE_START_COST - _TEXT_COST * len(texts)
    return bool(texts) and budget > 0 and sum(map(len, map(_as_text, texts))) <= budget


def _shards(texts: Iterable[str | None]) -> Iterator[Documents]:
    """Rows that never leave memory need no ids or hashes."""
    if isinstance(texts, str | bytes) or getattr(texts, "ndim", 1) != 1:
        raise TextvecError("Give a list or one column of texts. One text is written [text].")
    some: list[bytes] = []
    size = 0
    for text in map(_as_text, texts):
        some.append(utf8(text))
        size += len(text) + 16
        if size >= _SHARD_CHARACTERS:
            yield Documents(some, [], [], size, known_hashes=[])
            some, size = [], 0
    yield Documents(some, [], [], size, known_hashes=[])
