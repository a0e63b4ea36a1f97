"""Prepare embeddings of any scale for measuring."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from gnnlab.errors import InputError
from gnnlab.graphs.graph import Array, Matrix
from gnnlab.graphs.tensors import to_matrix


def as_matrix(x: Any) -> Matrix:
    """A user's array, tensor or list as a finite matrix with one row per node."""
    try:
        matrix = to_matrix(x)
        matrix = matrix if matrix.dtype.kind == "f" else matrix.astype(np.float64)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"x must be a matrix of numbers: {error}") from error
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError(f"x must have one row per node and a column or more, not {matrix.shape}.")
    if not is_finite(matrix):
        raise InputError("x holds NaN or infinite values.")
    return matrix


def is_finite(x: Matrix) -> bool:
    return bool(np.isfinite(x.data if isinstance(x, sp.csr_array) else x).all())


def rescaled(x: Matrix) -> tuple[Matrix, float]:
    """x in float64 with its largest entry at one, so that squares neither vanish nor overflow."""
    peak = float(abs(x).max())
    return x.astype(np.float64) / (peak or 1.0), peak


def row_lengths(x: Matrix) -> Array:
    return np.sqrt((x * x).sum(axis=1) if sp.issparse(x) else np.einsum("ij,ij->i", x, x))


def unit_rows(x: Matrix) -> Matrix:
    """Each row's direction. All-zero rows stay zero, so they share one."""
    x, _ = rescaled(x)
    lengths = row_lengths(x)
    factors = 1 / np.where(lengths > 0, lengths, 1)
    return sp.diags_array(factors) @ x if sp.issparse(x) else x * factors[:, None]
