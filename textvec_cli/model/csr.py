"""Rows as SciPy holds them."""

from copy import copy
from functools import lru_cache
from typing import Any

import numpy as np

from textvec_cli.model.rows import Rows

LARGEST_INT32 = 2**31 - 1


def index_type_for(stored: int, shape: tuple[int, ...]) -> Any:
    return np.int32 if max(stored, *shape) <= LARGEST_INT32 else np.int64


def to_csr(rows: Rows, shape: tuple[int, ...], dtype: str) -> Any:
    """The rows as a `scipy.sparse.csr_array`."""
    # For one short text, SciPy's constructor would take longer to check the arrays than we take to count.
    csr = copy(_empty_csr(shape))
    index_type = index_type_for(len(rows.data), shape)
    csr.indptr, csr.indices = rows.indptr.astype(index_type), rows.indices.astype(index_type, copy=False)
    csr.data = rows.data.astype(dtype, copy=False)
    return csr


@lru_cache(maxsize=4)
def _empty_csr(shape: tuple[int, ...]) -> Any:
    from scipy.sparse import csr_array

    return csr_array(shape)
