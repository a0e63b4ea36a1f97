"""What sampling saves and what it costs, for one node's two-layer field."""

from dataclasses import dataclass

import numpy as np
import torch

from gnnlab.analysis.influence import hops_from, surroundings
from gnnlab.graphs.features import scaled
from gnnlab.graphs.graph import Array, Graph
from gnnlab.settings import SAMPLERS
from gnnlab.training.samplers import sample_batch

SIZES = (1, 2, 4, 8, 16, 32)
LAYERS = 2
DRAWS = 24
ROUNDING = 1e-10  # of a squared length
_WIDTH = 16


@dataclass(frozen=True)
class Draws:
    """One sampler's, with one row for each of SIZES."""

    example: Array  # which of the drawn nodes one draw touched
    touched: Array  # on average
    variance: Array  # of the estimate of (Â² X)[node], over its squared length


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
    x = scaled(graph.features)
    x = (x @ rng.standard_normal((x.shape[1], _WIDTH))).astype(np.float32)  # keeps lengths
    exact = (graph.a_hat[[node]] @ graph.a_hat @ x).ravel()
    usual = float(np.mean(np.sum(x**2, axis=1))) or 1.0
    is_zero = bool(exact @ exact < ROUNDING * usual)
    hops = hops_from(graph, [node])
    drawn = surroundings(graph, hops)
    by_sampler = {}
    for sampler in SAMPLERS:
        rows = []
        for size in SIZES:
            history: list[Array] = []
            draws = [estimate(sampler, graph, x, node, size, rng, history) for _ in range(DRAWS)]
            error = np.mean([np.sum((value - exact) ** 2) for value, _ in draws])
            error /= usual if is_zero else exact @ exact
            error = error if error > ROUNDING else 0.0
            rows.append((np.isin(drawn, draws[0][1]), np.mean([len(n) for _, n in draws]), error))
        by_sampler[sampler] = Draws(*map(np.array, zip(*rows, strict=True)))
    within = hops[0] <= LAYERS
    return SamplingStudy(drawn, within[drawn], int(within.sum()), by_sampler, is_zero)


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
