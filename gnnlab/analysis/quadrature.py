"""Estimate a large symmetric matrix's eigenvalue density from a few products with it."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import eigh_tridiagonal

from gnnlab.graphs.graph import Array


def random_probes(size: int, count: int) -> Array:
    return np.random.default_rng(0).choice([-1.0, 1.0], size=(size, count))


def lanczos_quadrature(
    multiply: Callable[[Array], Array], vectors: Array, steps: int
) -> tuple[Array, Array]:
    """Points and weights with Σ wᵢ f(θᵢ) ≈ Σ vᵀ f(M) v over the columns v of `vectors`."""
    energies = np.einsum("ij,ij->j", vectors, vectors)
    current = vectors[:, energies > 0] / np.sqrt(energies[energies > 0])
    previous, length = np.zeros_like(current), np.zeros(current.shape[1])
    diagonal, beside = [], []
    for _ in range(steps):
        following = multiply(current) - length * previous
        diagonal.append(np.einsum("ij,ij->j", following, current))
        following -= diagonal[-1] * current
        length = np.sqrt(np.einsum("ij,ij->j", following, following))
        length[length < 1e-10] = 0  # this vector's subspace is exhausted
        beside.append(length)
        previous, current = current, following / np.where(length > 0, length, np.inf)
    points, weights = [np.empty(0)], [np.empty(0)]
    for column, energy in enumerate(energies[energies > 0]):
        values, basis = eigh_tridiagonal(
            np.array(diagonal)[:, column], np.array(beside)[:-1, column]
        )
        points.append(values)
        weights.append(energy * basis[0] ** 2)
    return np.concatenate(points), np.concatenate(weights)
