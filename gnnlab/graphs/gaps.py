"""Missing feature values."""

from functools import partial
from typing import Any

import numpy as np
import scipy.sparse as sp

from gnnlab.errors import counted
from gnnlab.graphs.features import MEASURED_ROWS, SPARSE_BELOW
from gnnlab.graphs.graph import Array, Matrix

FLOAT32_LIMIT = 1e30


def with_gaps_filled(given: Matrix, size: int, notes: list[str]) -> Matrix:
    """A NaN, or a node without a row, takes its column's mean; but a missing word is absent."""
    is_dense = not sp.issparse(given) and np.count_nonzero(given) >= SPARSE_BELOW * given.size
    x: Any = given if is_dense else sp.csr_array(given, dtype=np.float64, copy=True)
    if (gaps := ~(np.abs(x if is_dense else x.data) < FLOAT32_LIMIT)).any():
        notes.append(f"Filled {counted(int(gaps.sum()), 'missing feature value')}.")
    if is_dense:
        return _with_means(x, gaps, size)
    if gaps.any() or x.shape[0] < size:
        x = _with_measurements_means(x, gaps, size)
    x.sum_duplicates()
    x.eliminate_zeros()
    return sp.csr_array(x, dtype=np.float32)


def _with_means(x: Array, gaps: Array, size: int) -> Array:
    means = np.where(gaps, 0, x).sum(axis=0, dtype=float) / np.maximum((~gaps).sum(axis=0), 1)
    filled = np.tile(means.astype(np.result_type(x.dtype, np.float32)), (size, 1))
    np.copyto(filled[: len(x)], x, where=~gaps)
    return filled


def _with_measurements_means(x: sp.csr_array, gaps: Array, size: int) -> sp.csr_array:
    by_column = partial(np.bincount, x.indices, minlength=x.shape[1])
    x.data[gaps] = 0
    known = np.maximum(x.shape[0] - by_column(gaps), 1)
    means = np.where(by_column(x.data != 0) > MEASURED_ROWS * known, by_column(x.data) / known, 0)
    x.data[gaps] = means[x.indices[gaps]]
    rowless = sp.kron(np.ones((size - x.shape[0], 1)), sp.csr_array(means[None]))
    return sp.vstack([x, rowless], format="csr")
