"""Two pictures of the same embeddings: t-SNE, which ignores scale, and one that keeps it."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.linalg import orthogonal_procrustes

from gnnlab.analysis.rows import as_matrix, rescaled, unit_rows
from gnnlab.errors import InputError
from gnnlab.graphs.features import dense
from gnnlab.graphs.graph import Array, Matrix

PERPLEXITY = 15
TSNE_WIDTH = 64  # wider input is first reduced by PCA
EXACT_PCA_WIDTH = 256
FEWEST_FOR_TSNE = 5
EXACT_NEIGHBOURS_UP_TO = 20_000
BARNES_HUT_UP_TO = 2_000
# Beyond that, this grid takes half the time, and keeps neighbours nearly as well.
COARSE_GRID = {"n_interpolation_points": 2, "min_num_intervals": 10, "ints_in_interval": 2}
ROUNDING_ULPS = 4


def tsne(x: Any, start: Array | None = None) -> Array:
    """An (n, 2) t-SNE of any finite x. Equal rows land on one point; if all are, that is (0, 0).

    With `start`, an earlier picture of the same nodes, it continues from there.
    """
    x = as_matrix(x)
    if start is not None and (start := dense(as_matrix(start))).shape != (x.shape[0], 2):
        raise InputError(f"start must have shape ({x.shape[0]}, 2), not {start.shape}.")
    rounding = ROUNDING_ULPS * np.finfo(x.dtype).eps
    x, _ = rescaled(x)
    if (dense(x.max(axis=0)) - dense(x.min(axis=0))).max() <= rounding:
        return np.zeros((x.shape[0], 2))
    points = principal_components(x, TSNE_WIDTH)
    points = np.round(points / np.abs(points).max(), 7).astype(np.float32) + 0.0
    as_bytes = np.ascontiguousarray(points).view(f"V{points.shape[1] * 4}").ravel()
    _, first, inverse = np.unique(as_bytes, return_index=True, return_inverse=True)
    if len(first) < FEWEST_FOR_TSNE:
        return points[:, :2].astype(np.float64)
    if start is not None and np.ptp(start[first], axis=0).any():
        return _embed(points[first], start[first])[inverse]
    return _embed(points[first], None)[inverse]


def true_scale(x: Matrix, like: Array | None = None) -> Array:
    """The two main axes of the unit-length rows, in [-1, 1] and never rescaled.

    The cloud shrinks as the rows become parallel. It is turned to resemble `like`.
    """
    points = principal_components(unit_rows(x), 2)
    if like is not None:
        points = aligned(points, like)
    overhang = np.maximum(points.max(axis=0) - 1, 0) + np.minimum(points.min(axis=0) + 1, 0)
    return (points - overhang).astype(np.float32)


def aligned(points: Array, like: Array) -> Array:
    """`points` rotated or mirrored, but not scaled, to lie closest to `like`."""
    return points @ orthogonal_procrustes(points, like - like.mean(axis=0))[0]


def principal_components(x: Matrix, count: int) -> Array:
    """Centred scores on the first `count` principal axes, padded to at least two columns."""
    centred = x if sp.issparse(x) else x - x.mean(axis=0)
    if x.shape[1] > EXACT_PCA_WIDTH:  # scikit-learn is slow to import, so only where it pays
        from sklearn.utils.extmath import randomized_svd

        left, sizes, _ = randomized_svd(centred, count + 8, n_iter=4, random_state=0)
        centred = left * sizes
    centred = dense(centred) - dense(centred).mean(axis=0)
    scores = centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :count]
    scores = scores * np.where((scores**3).sum(axis=0) < 0, -1, 1)
    return np.pad(scores, ((0, 0), (0, max(2 - scores.shape[1], 0))))


def _embed(points: Array, start: Array | None) -> Array:
    from openTSNE import TSNEEmbedding
    from openTSNE.affinity import PerplexityBasedNN

    size = len(points)
    affinities = PerplexityBasedNN(
        points,
        perplexity=min(PERPLEXITY, (size - 1) / 3),
        method="exact" if size <= EXACT_NEIGHBOURS_UP_TO else "annoy",
        random_state=0,
    )
    if start is None:
        first, gathering, spreading = points[:, :2] / points[:, 0].std() * 1e-2, 25, 85
    else:  # shrunk, so that nodes can still cross the picture to reach new neighbours
        centred = start - start.mean(axis=0)
        first, gathering, spreading = centred / centred.std(), 15, 45
    # Points on a line would never leave it, and coinciding ones stall the tree.
    jitter = np.random.default_rng(0).normal(scale=1e-3 * first.std(), size=first.shape)
    embedding = TSNEEmbedding(
        first + jitter,
        affinities,
        negative_gradient_method="bh" if size <= BARNES_HUT_UP_TO else "fft",
        theta=1.0,
        random_state=0,
        **COARSE_GRID,
    )
    embedding.optimize(gathering, exaggeration=12, inplace=True)
    embedding.optimize(spreading, inplace=True)
    return np.array(embedding)
