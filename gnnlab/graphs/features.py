"""Features on a scale that trains well."""

import numpy as np
import scipy.sparse as sp

from gnnlab.graphs.graph import Array, Matrix

SPARSE_BELOW = 0.25
UNEQUAL_UNITS = 100.0
# Among words, a measurement fills this share of the rows, or has this many times a usual
# column's values and sum.
MEASURED_ROWS, HEAVY = 2 / 3, 10
FEWEST_WORDS = 50  # fewer columns of amounts are no vocabulary
RAREST_AMOUNT = 0.01  # of the rows; a rarer one is a word that happens to be repeated
FEWEST_DIMENSIONS = 9  # fewer measurements are no embedding, and each has its own unit
RAREST_FLAG = 0.3  # the least spread by which a column of 0 and 1 is divided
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
    ones, usual = (known == 1).sum(axis=0), weights / np.maximum(filled, 1)
    is_amount = ones < filled / 2
    is_large = (usual > HEAVY * _median(usual)) & (weights > HEAVY * _median(weights))
    if is_amount.sum() < FEWEST_WORDS:
        is_large |= is_amount & (filled > RAREST_AMOUNT * known.shape[0])
    return (is_large | (filled > MEASURED_ROWS * known.shape[0])) & (ones < filled)


def _median(sizes: Array) -> float:
    """Of those above zero."""
    return float(np.median(sizes[sizes > 0])) if sizes.any() else 0.0


def _sizes_among_words(spreads: Array, words: sp.csr_array, unit: sp.csr_array) -> Array:
    """One word each, or half a row together: an age would swamp its row."""
    if not words.count_nonzero():
        return np.ones_like(spreads)
    word, row = _median(abs(unit.data)), _median(sp.linalg.norm(unit, axis=1))
    most = max(word, row / 2 / np.sqrt(len(spreads)))
    if len(spreads) < FEWEST_DIMENSIONS:
        return np.full_like(spreads, most)
    return np.minimum(spreads * word / _median(abs(words.data)), most)


def _standardised(features: Array, rows: Array | slice) -> Array:
    x, known = features.astype(np.float64), features[rows]
    sample = known[:: 1 + len(known) // SAMPLE].astype(np.float64)
    low, median, high = np.percentile(sample, [25, 50, 75], axis=0)
    step = high - low
    for column in np.flatnonzero(step == 0):  # mostly one value: any others are its tail
        if (away := abs(sample[:, column] - median[column])).any():
            step[column] = np.percentile(away[away > 0], 25)
    # A long tail, or one 99999, would leave all other values of its column nearly equal.
    reach = np.maximum(known.max(axis=0) - median, median - known.min(axis=0))
    far = (step > 0) & (reach > np.where(high > low, FAR_OUT, 1) * step)
    x[:, far] = np.arcsinh((x[:, far] - median[far]) / step[far])
    spread = x[rows].std(axis=0)
    is_flag = (spread > 0) & ((known == 0) | (known == 1)).all(axis=0)
    spread[is_flag] = np.maximum(spread[is_flag], RAREST_FLAG)
    x -= x[rows].mean(axis=0)
    # A constant column stays constant, not zero: a model without biases needs it.
    return np.divide(x, spread, out=np.ones_like(x), where=spread > 0).astype(np.float32)


def _unit_rows(words: sp.csr_array, rows: Array | slice) -> sp.csr_array:
    peaks = abs(words[rows]).max(axis=0).toarray().ravel() if words.shape[1] else np.zeros(0)
    if (peaks > UNEQUAL_UNITS * _median(peaks)).any():
        words = words @ sp.diags_array(1 / np.where(peaks > 0, peaks, 1))
    sums = abs(words).sum(axis=1)
    return sp.csr_array(sp.diags_array(1 / np.where(sums > 0, sums, 1)) @ words)
