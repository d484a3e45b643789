"""`evaluate`: the held-out accuracy of logistic regression, which tells whether a filter helps."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components
lazy from sklearn.linear_model import LogisticRegression
lazy from sklearn.metrics import f1_score

from textvec_cli.corpus.files.sources import Source
from textvec_cli.errors import TextvecError, plural, require_extra, warn
from textvec_cli.model.arrays import Array
from textvec_cli.model.fields import NO_GROUP, Groups
from textvec_cli.model.matrix import EMPTY_TEXT, NO_LABEL, Matrix, texts_among
from textvec_cli.model.weighting import l2_norms
from textvec_cli.options.looking import EvaluateOptions
from textvec_cli.pipeline.job import Job
from textvec_cli.storage.loading import load_matrix

_MOST_ITERATIONS = 1000
_MOST_CLASSES = 1000
_MOST_COEFFICIENTS = 30_000_000  # the solver takes about 200 bytes for each


class Candidate(NamedTuple):
    name: str
    matrix: Matrix
    file_bytes: int | None = None


@dataclass
class Score:
    file: str
    columns: int
    file_bytes: int | None
    accuracy: float
    spread: float  # the standard deviation over folds; on a test set, the standard error
    macro_f1: float
    macro_f1_spread: float | None
    accuracies: list[float]
    difference: float | None = None  # from the first matrix
    within_spread: bool | None = None


@dataclass
class Evaluation:
    folds: int | None  # None on a test set
    rows: int  # that were scored
    classes: int
    majority_accuracy: float
    scores: list[Score]


class _Split(NamedTuple):
    train: Any
    train_labels: Array
    test: Any
    test_labels: Array


def evaluate(
    candidates: Sequence[Candidate],
    tests: Sequence[Candidate],
    options: EvaluateOptions,
    progress: Callable[[int], None],
) -> Evaluation:
    require_extra("evaluate", "evaluate")
    for group in (candidates, tests):
        for candidate in group:
            _require_same_rows(candidate, group[0])
    labels = _labelled(candidates[0])[1]
    if len(classes := np.unique(labels)) < 2:
        raise TextvecError(
            f"{candidates[0].name} has one class, {classes[0]}. Label it with --label-from or --label-field."
        )
    for candidate in candidates:
        _require_small_model(candidate, len(classes))
    fold_of = None if tests else folds_of(candidates[0].matrix, *_labelled(candidates[0]), options, candidates[0].name)

    scores, done = [], 0
    majority: list[bool] = []
    for number, candidate in enumerate(candidates):
        splits = [_test_split(candidate, tests[number])] if fold_of is None else _fold_splits(candidate, fold_of)
        results, majority = [], []
        for split in splits:
            progress(done)  # the first fit may be the only one, and a long one
            results.append(_fit_and_score(split, candidate.name))
            names, sizes = np.unique(split.train_labels, return_counts=True)
            majority += (split.test_labels == names[sizes.argmax()]).tolist()
            done += 1
        scores.append(_summed_up(candidate, np.array(results), len(majority)))
    for score in scores[1:]:
        score.difference = score.accuracy - scores[0].accuracy
        score.within_spread = abs(score.difference) <= max(score.spread, scores[0].spread)
    return Evaluation(None if tests else options.folds, len(majority), len(classes), float(np.mean(majority)), scores)


def _labelled(candidate: Candidate) -> tuple[Array, Array]:
    """The rows that have a label, and those labels by name, since two files may code them differently."""
    matrix = candidate.matrix
    matrix.require_bag(f"{candidate.name}: evaluate")
    rows = (matrix.labels != NO_LABEL).nonzero()[0]
    if not len(rows):
        raise TextvecError(
            f"{candidate.name} has no labels. Vectorize it with label folders, --label-field or --labels."
        )
    return rows, np.array(matrix.label_names)[matrix.labels[rows]]


def _require_small_model(candidate: Candidate, classes: int) -> None:
    if classes > _MOST_CLASSES:
        raise TextvecError(
            f"{candidate.name} has {classes:,} classes, and the limit is {_MOST_CLASSES:,}. Check --label-field."
        )
    if classes > 2 and classes * candidate.matrix.width > _MOST_COEFFICIENTS:
        raise TextvecError(
            f"{candidate.name} has {classes:,} classes and {candidate.matrix.width:,} columns, and the limit is "
            f"{_MOST_COEFFICIENTS:,} for their product. Filter it with --max-features {_MOST_COEFFICIENTS // classes}."
        )


def _require_same_rows(candidate: Candidate, first: Candidate) -> None:
    is_same = np.array_equal(candidate.matrix.text_hash, first.matrix.text_hash)
    if not (is_same and all(map(np.array_equal, _labelled(candidate), _labelled(first)))):
        raise TextvecError(
            f"{candidate.name} and {first.name} hold different texts or labels, so their scores cannot be compared. "
            "Make both from one corpus; a held-out set goes after --test."
        )


def _features(candidate: Candidate) -> tuple[Any, Array]:
    rows, labels = _labelled(candidate)
    return candidate.matrix.to_array()[rows], labels


def _fold_splits(candidate: Candidate, fold_of: Array) -> Iterator[_Split]:
    features, labels = _features(candidate)
    for fold in range(fold_of.max() + 1):
        is_held_out = fold_of == fold
        yield _Split(features[~is_held_out], labels[~is_held_out], features[is_held_out], labels[is_held_out])


def _test_split(candidate: Candidate, test: Candidate) -> _Split:
    train, held_out = candidate.matrix, test.matrix
    if (train.vocabulary.fingerprint, train.weighting) != (held_out.vocabulary.fingerprint, held_out.weighting):
        raise TextvecError(
            f"{test.name} has other columns or weights than {candidate.name}. "
            f"Vectorize it with --vocab {candidate.name}."
        )
    if shared := int(texts_among(held_out, train).sum()):
        warn(f"{test.name} shares {plural(shared, 'text')} with {candidate.name}, which flatters the score.")
    if shared := len(set(train.chunk_documents or ()).intersection(held_out.chunk_documents or ())):
        warn(f"{test.name} and {candidate.name} have chunks of {plural(shared, 'document')} with the same id.")
    return _Split(*_features(candidate), *_features(test))


def _fit_and_score(split: _Split, name: str) -> tuple[float, float]:
    # The penalty is fixed, so without this a weighting would score by the size of its values.
    scale = l2_norms(split.train.data.astype(np.float64), split.train.indptr).mean() or 1
    with warnings.catch_warnings(action="ignore"):
        model = LogisticRegression(max_iter=_MOST_ITERATIONS).fit(split.train / scale, split.train_labels)
        predicted = model.predict(split.test / scale)
        macro_f1 = f1_score(split.test_labels, predicted, average="macro")
    if model.n_iter_.max() >= _MOST_ITERATIONS:
        warn(f"{name}: the model did not converge. Normalized weights, such as --weight tfidf, converge sooner.")
    return float((predicted == split.test_labels).mean()), float(macro_f1)


def _summed_up(candidate: Candidate, results: Array, rows: int) -> Score:
    accuracy, macro_f1 = results.mean(axis=0).tolist()
    standard_error = (accuracy * (1 - accuracy) / rows) ** 0.5
    spread, f1_spread = results.std(axis=0, ddof=1).tolist() if len(results) > 1 else (standard_error, None)
    return Score(
        candidate.name,
        candidate.matrix.width,
        candidate.file_bytes,
        accuracy,
        spread,
        macro_f1,
        f1_spread,
        results[:, 0].tolist(),
    )


def folds_of(matrix: Matrix, rows: Array, labels: Array, options: EvaluateOptions, name: str) -> Array:
    """The fold of each of the labelled `rows`. Classes are spread evenly, and a bundle of rows stays in one fold."""
    folds = options.folds
    _, firsts, bundle_of = np.unique(
        _bundles(matrix, rows, options.keep_together), return_index=True, return_inverse=True
    )
    unit = "distinct text" if matrix.chunk_documents is None else "document"
    unit = unit if options.keep_together is None else "separate group"
    names, label_codes = np.unique(labels, return_inverse=True)
    sizes = np.bincount(np.unique(bundle_of * len(names) + label_codes) % len(names))  # the bundles with each class
    if np.sort(sizes)[-2] < folds:
        raise TextvecError(
            f"{name}: {folds} folds need two classes with {folds} {unit}s each. Use fewer --folds, or add documents."
        )
    if sizes.min() < folds:
        warn(f"The class {names[sizes.argmin()]} has {plural(int(sizes.min()), unit)}, so some folds lack it.")
    # Shuffle, line the bundles up class by class, and deal them out in turn.
    shuffled = np.random.RandomState(options.seed).permutation(len(firsts))
    fold_of_bundle = np.empty(len(firsts), int)
    fold_of_bundle[shuffled[labels[firsts][shuffled].argsort(kind="stable")]] = np.arange(len(firsts)) % folds
    fold_of: Array = fold_of_bundle[bundle_of]
    return fold_of


def _bundles(matrix: Matrix, rows: Array, field: str | None) -> Array:
    """Returns a key for each row, shared by the rows that must stay in one fold: a bundle.

    Rows are bundled if they have the same text, are chunks of one document, or have the same value of `field`.
    """
    hashes = matrix.text_hash[rows]
    keys = np.where(hashes == EMPTY_TEXT, np.arange(len(rows), dtype=np.uint64), hashes)
    links = [Groups.of(matrix.chunk_documents).codes[rows]] if matrix.chunk_documents else []
    if field is not None:
        links.append(Groups.of(matrix.values_of(field)).codes[rows])
        for row in rows[links[-1] == NO_GROUP][:1]:
            raise TextvecError(
                f"{matrix.ids[row]} has no {field}, so --keep-together cannot place it. "
                f"Give it one, or vectorize with --where '{field}~.'"
            )
    if not links:
        return keys
    # Each row is joined to the first row that has its value.
    found = [np.unique(values, return_index=True, return_inverse=True) for values in (keys, *links)]
    partners = np.concatenate([firsts[which] for _, firsts, which in found])
    ends = np.tile(np.arange(len(rows)), len(found)), partners
    graph = coo_array((np.ones(len(partners), bool), ends), shape=(len(rows), len(rows)))
    components: Array = connected_components(graph, directed=False)[1]
    return components


def evaluate_files(job: Job, options: EvaluateOptions) -> Evaluation:
    if options.test:
        options = options.without(["folds", "seed", "keep_together"], "with --test")
        if len(options.test) != len(job.sources):
            raise TextvecError(
                "Each matrix needs a --test of its own, made with its vocabulary. Give them in the same order."
            )
    candidates, tests = _loaded(job.sources), _loaded(map(Source, options.test))
    fits = len(candidates) * (1 if tests else options.folds)
    with job.progress() as progress:
        return evaluate(candidates, tests, options, lambda done: progress("Fitting", done, lambda: fits))


def _loaded(sources: Iterable[Source]) -> list[Candidate]:
    return [Candidate(str(source), load_matrix(source), source.size) for source in sources]
