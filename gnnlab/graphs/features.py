"""Features on a scale that trains well."""

import numpy as np
import scipy.sparse as sp

from gnnlab.graphs.graph import Array, Matrix

SPARSE_BELOW = 0.25
UNEQUAL_UNITS = 100.0


def scaled(features: Matrix, fit_on: Array | None = None) -> Matrix:
    """Mostly-zero features (words) get rows that sum to one; others unit variance.

    Without features, each node gets a one-hot identity. All statistics come from the rows
    `fit_on`, so that hidden nodes leak nothing.
    """
    if features.shape[1] == 0:
        return sp.eye_array(features.shape[0], dtype=np.float32, format="csr")
    known = features if fit_on is None else features[fit_on]
    filled = (known != 0).sum()
    if filled < SPARSE_BELOW * known.shape[0] * known.shape[1]:
        return _unit_rows(sp.csr_array(features, dtype=np.float64), sp.csr_array(known))
    known = dense(known)
    spread = known.std(axis=0, dtype=np.float64)
    centred = dense(features) - known.mean(axis=0, dtype=np.float64)
    # A constant column stays constant, not zero: a model without biases needs it.
    standard = np.divide(centred, spread, out=np.ones_like(centred), where=spread > 0)
    return standard.astype(np.float32)


def dense(matrix: Matrix) -> Array:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def _unit_rows(features: sp.csr_array, known: sp.csr_array) -> sp.csr_array:
    peaks = abs(known).max(axis=0).toarray().ravel()
    if peaks.any() and peaks.max() > UNEQUAL_UNITS * np.median(peaks[peaks > 0]):
        features = features @ sp.diags_array(1 / np.where(peaks > 0, peaks, 1))
    sums = abs(features).sum(axis=1)
    unit = sp.csr_array(
        sp.diags_array(1 / np.where(sums > 0, sums, 1)) @ features, dtype=np.float32
    )
    unit.sort_indices()
    return unit
