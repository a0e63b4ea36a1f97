"""Features on a scale that trains well."""

import numpy as np
import scipy.sparse as sp

from gnnlab.graphs.graph import Array, Matrix

SPARSE_BELOW = 0.25
UNEQUAL_UNITS = 100.0
# Among words, a measurement fills this share of the rows. Or it holds this share of all their
# weight, and this many times a usual column's.
MEASURED_ROWS, MEASURED_WEIGHT, HEAVY = 2 / 3, 0.2, 10
FAR_OUT = 40.0  # interquartile ranges from the median
SAMPLE = 5_000  # rows, for the quartiles
FEWEST_COLUMNS = 4


def scaled(features: Matrix, fit_on: Array | None = None) -> Matrix:
    """Mostly-zero features (words) get rows that sum to one; others unit variance.

    Without features, each node gets a one-hot identity. All statistics come from the rows
    `fit_on`, so that hidden nodes leak nothing.
    """
    if features.shape[1] == 0:
        return sp.eye_array(features.shape[0], dtype=np.float32, format="csr")
    rows = slice(None) if fit_on is None else fit_on
    known = features[rows]
    if (known != 0).sum() >= SPARSE_BELOW * known.shape[0] * known.shape[1]:
        return _standardised(dense(features), rows)
    features = sp.csr_array(features, dtype=np.float64)
    is_measured = _are_measurements(features[rows])
    result = _unit_rows(words := features[:, ~is_measured], rows)
    if is_measured.any():
        numbers = dense(features[:, is_measured])
        sizes = _sizes_among_words(numbers[rows].std(axis=0), words[rows], result[rows])
        measured = sp.csr_array(sizes * _standardised(numbers, rows))
        result = sp.hstack([result, measured], format="csr")
        result = result[:, np.argsort(np.argsort(is_measured, kind="stable"))]
    result.sort_indices()
    return sp.csr_array(result, dtype=np.float32)


def with_constant(x: Matrix) -> Matrix:
    """A column of ones beside a few others: without biases, a model sees only a row's direction."""
    if x.shape[1] >= FEWEST_COLUMNS:
        return x
    return np.column_stack([dense(x), np.ones(x.shape[0], np.float32)])


def dense(matrix: Matrix) -> Array:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def _are_measurements(known: sp.csr_array) -> Array:
    filled, weights = (known != 0).sum(axis=0), abs(known).sum(axis=0)
    is_large = filled > MEASURED_ROWS * known.shape[0]
    is_large |= weights > max(MEASURED_WEIGHT * weights.sum(), HEAVY * np.median(weights))
    return is_large & ((known == 1).sum(axis=0) < filled)


def _sizes_among_words(spreads: Array, words: sp.csr_array, unit: sp.csr_array) -> Array:
    """As given, but at most one word each or half a row together: an age would swamp its row."""
    if not words.count_nonzero():
        return np.ones_like(spreads)
    lengths = sp.linalg.norm(unit, axis=1)
    word, row = np.median(abs(unit.data)), np.median(lengths[lengths > 0])
    as_given = spreads * word / np.median(abs(words.data[words.data != 0]))
    return np.minimum(as_given, max(word, row / 2 / np.sqrt(len(spreads))))


def _standardised(features: Array, rows: Array | slice) -> Array:
    x, known = features.astype(np.float64), features[rows]
    sample = known[:: 1 + len(known) // SAMPLE].astype(np.float64)
    low, median, high = np.percentile(sample, [25, 50, 75], axis=0)
    # A long tail, or one 99999, would leave all other values of its column nearly equal.
    reach = np.maximum(known.max(axis=0) - median, median - known.min(axis=0))
    far = (high > low) & (reach > FAR_OUT * (high - low))
    x[:, far] = np.arcsinh((x[:, far] - median[far]) / (high - low)[far])
    spread = x[rows].std(axis=0)
    spread[(spread > 0) & ((known == 0) | (known == 1)).all(axis=0)] = 0.5  # rare or not
    x -= x[rows].mean(axis=0)
    # A constant column stays constant, not zero: a model without biases needs it.
    return np.divide(x, spread, out=np.ones_like(x), where=spread > 0).astype(np.float32)


def _unit_rows(words: sp.csr_array, rows: Array | slice) -> sp.csr_array:
    peaks = abs(words[rows]).max(axis=0).toarray().ravel() if words.shape[1] else np.zeros(0)
    if peaks.any() and peaks.max() > UNEQUAL_UNITS * np.median(peaks[peaks > 0]):
        words = words @ sp.diags_array(1 / np.where(peaks > 0, peaks, 1))
    sums = abs(words).sum(axis=1)
    return sp.csr_array(sp.diags_array(1 / np.where(sums > 0, sums, 1)) @ words)
