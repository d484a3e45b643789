"""Which of SciPy's two sparse classes a caller gets. They differ in what `*` and `matrix[0]` mean."""

import sys
from typing import Any

import numpy as np


def as_scikit_learn_would(array: Any) -> Any:
    """Turns a new `csr_array` into a `csr_matrix`, unless scikit-learn's `sparse_interface` asks for arrays."""
    # A program that has not imported scikit-learn has not changed its config, and should not wait for the import.
    sklearn = sys.modules.get("sklearn")
    if isinstance(array, np.ndarray) or (sklearn and sklearn.get_config().get("sparse_interface") == "sparray"):
        return array
    # The classes hold the same attributes. Their constructor takes longer than counting a short text does, and from
    # SciPy 2.0 on that of `csr_matrix` warns, which the caller could do nothing about.
    matrix = object.__new__(sys.modules["scipy.sparse"].csr_matrix)
    vars(matrix).update(vars(array))
    return matrix
