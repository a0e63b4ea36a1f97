"""What sampling saves and what it costs, for one node's two-layer field."""

from dataclasses import dataclass

import numpy as np
import torch

from gnnlab.analysis.influence import hops_from, surroundings
from gnnlab.analysis.rows import row_lengths
from gnnlab.graphs.features import dense, scaled
from gnnlab.graphs.graph import Array, Graph, Matrix
from gnnlab.settings import SAMPLERS
from gnnlab.training.samplers import sample_batch

SIZES = (1, 2, 4, 8, 16, 32)
LAYERS = 2
DRAWS = 24
ROUNDING = 1e-10  # of a squared length
_WIDTH = 256


@dataclass(frozen=True)
class Draws:
    """One sampler's, with one row for each of SIZES."""

    example: Array  # which of the drawn nodes one draw touched
    touched: Array  # on average
    # Squared errors of (Â² X)[node], over its squared length. Their mean rests on rare draws.
    median: Array
    worst: Array


@dataclass(frozen=True)
class SamplingStudy:
    nodes: Array  # the drawn ones
    full: Array  # which of them the full field holds
    full_size: int
    by_sampler: dict[str, Draws]
    is_zero: bool  # the exact value; then an error is over the rows' mean squared length


def sampling_study(graph: Graph, node: int) -> SamplingStudy:
    """VR-GCN starts with an empty history, which catches up over the draws."""
    rng = np.random.default_rng(0)
    hops, features = hops_from(graph, [node]), scaled(graph.features)
    within = hops[0] <= LAYERS
    x = _narrowed(features, within, rng)
    exact = (graph.a_hat[[node]] @ graph.a_hat).astype(np.float32).dot(x).ravel()
    usual = float(np.mean(row_lengths(features) ** 2)) or 1.0
    is_zero = bool(exact @ exact < ROUNDING * usual)
    drawn = surroundings(graph, hops)
    by_sampler = {}
    for sampler in SAMPLERS:
        rows = []
        for size in SIZES:
            history: list[Array] = []
            draws = [estimate(sampler, graph, x, node, size, rng, history) for _ in range(DRAWS)]
            errors = np.array([np.sum((value - exact) ** 2) for value, _ in draws])
            errors /= usual if is_zero else exact @ exact
            errors[errors < ROUNDING] = 0
            example, touched = np.isin(drawn, draws[0][1]), np.mean([len(n) for _, n in draws])
            rows.append((example, touched, np.median(errors), errors.max()))
        by_sampler[sampler] = Draws(*map(np.array, zip(*rows, strict=True)))
    return SamplingStudy(drawn, within[drawn], int(within.sum()), by_sampler, is_zero)


def _narrowed(features: Matrix, within: Array, rng: np.random.Generator) -> Array:
    """The rows that a draw can read, and zeros. A random projection keeps their lengths."""
    rows = features[np.flatnonzero(within)]
    rows = rows[:, np.flatnonzero(abs(rows).sum(axis=0))]
    if rows.shape[1] > _WIDTH:
        rows = rows @ rng.standard_normal((rows.shape[1], _WIDTH), np.float32) / _WIDTH**0.5
    x = np.zeros((len(within), rows.shape[1] or 1), np.float32)
    x[within, : rows.shape[1]] = dense(rows)
    return x


def estimate(
    sampler: str,
    graph: Graph,
    x: Array,
    node: int,
    size: int,
    rng: np.random.Generator,
    history: list[Array],
) -> tuple[Array, Array]:
    """One draw's estimate of (Â² x)[node], and the nodes that it touched."""
    nodes, adj = sample_batch(sampler, graph, np.array([node]), LAYERS, rng, history, size)
    h = torch.from_numpy(x[nodes])
    for _ in range(LAYERS):
        h = adj.propagate(h)
    return h.numpy()[np.searchsorted(nodes, node)], nodes
