"""Dealing rows into folds, so that nothing a model is tested on has a twin among its training rows."""

import numpy as np

from textvec_cli.errors import TextvecError, plural, warn
from textvec_cli.model.arrays import Array
from textvec_cli.model.groups import NO_GROUP, Groups
from textvec_cli.model.matrix import EMPTY_TEXT, Matrix
from textvec_cli.options.analysis import EvaluateOptions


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
    """A key for each row. Rows share one if they are linked by equal texts, by their document, or by the field."""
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
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    # Each row is joined to the first row that has its value.
    found = [np.unique(values, return_index=True, return_inverse=True) for values in (keys, *links)]
    partners = np.concatenate([firsts[which] for _, firsts, which in found])
    ends = np.tile(np.arange(len(rows)), len(found)), partners
    graph = coo_array((np.ones(len(partners), bool), ends), shape=(len(rows), len(rows)))
    components: Array = connected_components(graph, directed=False)[1]
    return components
