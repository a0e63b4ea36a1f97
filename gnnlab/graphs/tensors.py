"""Other libraries' tensors, tables and lists as NumPy's and SciPy's."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from gnnlab.graphs.graph import Array, Matrix


def to_array(value: Any) -> Array:
    if not hasattr(value, "detach"):
        return np.asarray(value)
    tensor = value.detach().cpu()
    return (tensor.float() if "float16" in str(tensor.dtype) else tensor).numpy()


def to_matrix(value: Any) -> Matrix:
    """Sparse if it was. A vector becomes one column."""
    if hasattr(value, "to_scipy"):  # torch_sparse's
        value = value.to_scipy(layout="csr")
    if "sparse" in str(getattr(value, "layout", "")):
        entries = value.detach().to_sparse_coo().coalesce()
        value = sp.coo_array((to_array(entries.values()), to_array(entries.indices())), value.shape)
    matrix = value if sp.issparse(value) else to_array(value)
    matrix = matrix.reshape(-1, 1) if matrix.ndim == 1 else matrix
    return sp.csr_array(matrix) if sp.issparse(matrix) else matrix
