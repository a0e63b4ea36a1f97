"""Repeated propagation with no weights: the operator, and the limit that it tends to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from gnnlab.graphs.graph import Array, Graph, fixed_vectors, normalised

# k from 0 past 1,000, evenly on a log scale, and odd and even in turn so that a flipping shows.
STEPS = (*range(9), 11, 16, 23, 32, 45, 64, 91, 128, 181, 256, 363, 512, 725, 1024)


def also(steps: Sequence[int], *more: int | None) -> tuple[int, ...]:
    return tuple(sorted({*steps, *(k for k in more if k is not None)}))


@dataclass(frozen=True)
class Variant:
    self_loops: bool = True
    random_walk: bool = False
    largest_only: bool = False


class Diffusion:
    """D^(-1) A is D^(-1/2) A D^(-1/2) in other coordinates, so only the symmetric one is built."""

    def __init__(self, graph: Graph, variant: Variant = Variant()) -> None:
        largest = graph.components == np.bincount(graph.components).argmax()
        self.nodes = np.flatnonzero(largest) if variant.largest_only else np.arange(len(largest))
        self.components = np.unique(graph.components[self.nodes], return_inverse=True)[1]
        self.degrees = graph.degrees[self.nodes]
        # An isolated node keeps its loop in any case: it has nothing else to average.
        loops = (variant.self_loops | (self.degrees == 0)).astype(float)
        adjacency = sp.csr_array(graph.adjacency[self.nodes][:, self.nodes] + sp.diags_array(loops))
        adjacency.eliminate_zeros()
        self.matrix = normalised(adjacency)
        self.root_degrees = np.sqrt(self.degrees + loops)
        # Multiply a signal by this before using `matrix`, and divide by it afterwards.
        self.coordinates = self.root_degrees if variant.random_walk else np.ones(len(self.nodes))

    @cached_property
    def fixed(self) -> sp.csr_array:
        return fixed_vectors(self.components, self.root_degrees**2)

    def limit(self, x: Array) -> Array:
        """The part of x that propagation keeps for ever."""
        return self.fixed @ (self.fixed.T @ x)

    def flipping(self, x: Array) -> Array:
        """The part of x that changes sign at every step for ever, on a bipartite component."""
        # Taken twice over, with each edge crossing between the copies, such a component splits.
        doubled = sp.block_array([[None, self.matrix], [self.matrix, None]])
        first, second = np.split(connected_components(doubled, directed=False)[1], 2)
        sides = np.sign(first - second)[:, None]
        return sides * self.limit(sides * x)

    def fading(self, x: Array) -> Array:
        """One step, without the part that is kept for ever."""
        return self.matrix @ x - self.limit(x)


def half_life(rate: float) -> float:
    """The steps in which rateᵏ halves."""
    if rate >= 1 - 1e-12:
        return np.inf
    return float(np.log(0.5) / np.log(rate)) if rate > 1e-12 else 0.0


def degree_groups(degrees: Array) -> list[tuple[str, Array]]:
    """Up to four named ranges of degree, each with a mask of its nodes."""
    cuts = np.unique(np.quantile(degrees, [0.2, 0.6, 0.9], method="lower"))
    group = np.searchsorted(cuts, degrees)
    masks = [group == index for index in np.unique(group)]
    spans = [(degrees[mask].min(), degrees[mask].max()) for mask in masks]
    names = [f"{low}" if low == high else f"{low}–{high}" for low, high in spans]
    return list(zip(names, masks, strict=True))


@dataclass(frozen=True)
class Powers:
    steps: Array
    nodes: Array
    matrices: Array


def propagated_matrices(graph: Graph, variant: Variant, steps: Sequence[int] = STEPS) -> Powers:
    """Â^k itself at each k, with the nodes ordered by class. For small graphs."""
    diffusion = Diffusion(graph, variant)
    order = np.argsort(graph.labels[diffusion.nodes], kind="stable")
    scale = diffusion.coordinates[order]
    step = diffusion.matrix.toarray()[np.ix_(order, order)] * scale / scale[:, None]
    powers = np.array([np.linalg.matrix_power(step, k) for k in steps])
    powers[powers > 0] += np.finfo(np.float32).tiny  # so that none is rounded to zero
    return Powers(np.array(steps), diffusion.nodes[order], powers.astype(np.float32))
