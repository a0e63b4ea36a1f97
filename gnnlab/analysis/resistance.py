"""How well two nodes are connected: by all paths at once, and by walks of each length."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import cg, spsolve

from gnnlab.analysis.influence import located
from gnnlab.graphs.graph import Array, Graph

MOST_FACTORISED = 3_000  # independent cycles, which are what fills a factorisation in


def resistance(graph: Any, u: int | str, v: int | str) -> float:
    """The effective resistance between two nodes, with each edge as one ohm.

    Each is a position, or an id as text. It is infinite across components.
    """
    graph, [u, v] = located(graph, u=u, v=v)
    if u == v or graph.components[u] != graph.components[v]:
        return 0.0 if u == v else float("inf")
    nodes = np.flatnonzero(graph.components == graph.components[u])
    whole, ungrounded = sp.csr_array(laplacian(graph.adjacency[nodes][:, nodes])), nodes != v
    system, current = whole[ungrounded][:, ungrounded], (nodes[ungrounded] == u).astype(float)
    if graph.degrees[nodes].sum() / 2 - len(nodes) <= MOST_FACTORISED:
        return float(spsolve(system.tocsc(), current) @ current)
    voltages, _ = cg(system, current, rtol=1e-8, M=sp.diags_array(1 / system.diagonal()))
    return float(voltages @ current)


def sensitivity(graph: Graph, source: int, steps: int, at: Array) -> Array:
    """(steps + 1, at): (Âᵏ)ᵤᵥ for v = `source`, at some nodes u, from k = 0."""
    x, rows = (np.arange(graph.num_nodes) == source).astype(float), []
    for _ in range(steps + 1):
        rows.append(x[at])
        x = graph.a_hat @ x
    return np.array(rows)
