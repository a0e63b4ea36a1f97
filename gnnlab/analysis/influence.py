"""Receptive fields: which nodes can reach a node, and how much each of them counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse.csgraph import shortest_path

from gnnlab.analysis.diffusion import STEPS, also
from gnnlab.analysis.filters import WALKS, hop_weights
from gnnlab.errors import InputError
from gnnlab.graphs.graph import MOST_DRAWN, Array, Graph, per_graph
from gnnlab.graphs.loading import load_graph

HOPS = (*range(13), 16, 24, 32, 48, 64)
MOST_STEPS = 100_000
MOST_WALKED = 50_000_000  # nodes × steps
NEAR_EACH_NODE = 800  # in a sampled drawing, a chosen node's surroundings are complete


@dataclass(frozen=True)
class Fields:
    """Arrays by hop have one row for each of `hops`."""

    hops: list[int]
    nodes: Array  # the drawn ones
    distances: Array  # (chosen, drawn), in hops; infinite where there is no path
    influence: Array  # (chosen, hops, drawn)
    reached: Array  # (chosen, hops): how many nodes
    half_covered_at: list[int]  # the first k at which each reaches half of its component
    overlap: dict[str, Array]  # of the two influence distributions, by walk and hop


def influence(graph: Any, node: int | str, k: int) -> Array:
    """Where a k-step walk from a node ends, self-loops included, in the order of `node_names`.

    `node` is a position, or an id as text.
    """
    graph, [node] = located(graph, node=node)
    if not (isinstance(k, int | np.integer) and 0 <= k <= MOST_STEPS):
        raise InputError(f"k must be a whole number from 0 to {MOST_STEPS:,}, not {k!r}.")
    where = (np.arange(graph.num_nodes) == node).astype(float)
    for _ in range(k):
        where = _step(graph, where)
    return where


def located(source: Any, **nodes: object) -> tuple[Graph, list[int]]:
    """The graph, and each node's position in it."""
    graph, is_order_known = load_graph(source), isinstance(source, Graph)
    return graph, [_position(graph, name, one, is_order_known) for name, one in nodes.items()]


def _position(graph: Graph, name: str, node: object, is_order_known: bool) -> int:
    ids = graph.node_names
    if isinstance(node, str) and node in ids:
        return int(np.argmax(ids == node))
    if not (isinstance(node, int | np.integer) and 0 <= node < graph.num_nodes):
        raise InputError(
            f"{name} must be a position from 0 to {graph.num_nodes - 1}, or a node's id as text, "
            f"not {node!r}."
        )
    if not is_order_known and ids[node] != str(node) and str(node) in ids:
        raise InputError(
            f'The node at position {node} has the id {ids[node]}. Write "{node}" or "{ids[node]}", '
            "to say which you mean."
        )
    return int(node)


def walks(graph: Graph, node: int, k: int, kind: type = float) -> Array:
    """(k + 1, n): the walk's distribution after each step."""
    rows: Array = np.empty((k + 1, graph.num_nodes), kind)
    where = influence(graph, node, 0)
    for row in rows:
        row[:], where = where, _step(graph, where)
    return rows


def overlap(first: Array, second: Array) -> Array:
    """The probability that two distributions share: 0 if disjoint, 1 if equal."""
    return np.minimum(first, second).sum(axis=-1)


def hops_from(graph: Graph, nodes: list[int] | Array) -> Array:
    return shortest_path(graph.adjacency, method="D", indices=nodes)


@per_graph
def hub(graph: Graph) -> int:
    return int(graph.degrees.argmax())


@per_graph
def fringe(graph: Graph) -> int:
    """The node farthest from the hub, within its component."""
    hops = hops_from(graph, [hub(graph)])[0]
    return int(np.where(np.isfinite(hops), hops, -1).argmax())


def surroundings(graph: Graph, distances: Array) -> Array:
    """The nodes to draw around some chosen ones, given the distances from each of those."""
    if (copies := graph.copies) is not None:  # a chosen node's copy takes the place of its twin
        chosen = set(distances.argmin(axis=1) // copies.size)
        free = set(range(copies.shown)) - {copy % copies.shown for copy in chosen}
        return np.flatnonzero(np.isin(np.arange(graph.num_nodes) // copies.size, [*chosen, *free]))
    if graph.num_nodes <= MOST_DRAWN:
        return graph.drawn
    near = np.argsort(distances, axis=1, kind="stable")[:, :NEAR_EACH_NODE]
    return np.union1d(near, graph.drawn[::2])


def receptive_fields(
    graph: Graph, chosen: tuple[int, int], walk: str, alpha: float, hops: Sequence[int] = HOPS
) -> Fields:
    """The steps at which each node reaches half of its component, and all of it, join `hops`."""
    distances = hops_from(graph, list(chosen))
    drawn, finite = surroundings(graph, distances), [d[np.isfinite(d)] for d in distances]
    halves = [int(np.quantile(d, 0.5, method="inverted_cdf")) for d in finite]
    most = min(STEPS[-1], MOST_WALKED // graph.num_nodes)
    hops = [k for k in also(hops, *halves, *(int(d.max()) for d in finite)) if k <= most]
    first, second = (walks(graph, node, hops[-1], np.float32) for node in chosen)
    overlaps = {}
    for name in WALKS:
        rows = [np.pad(hop_weights(name, k, alpha), (0, hops[-1] - k)) for k in hops]
        pair = np.array(rows, dtype=np.float32) @ first, np.array(rows, dtype=np.float32) @ second
        overlaps[name] = overlap(*pair)
        if name == walk:
            shown = np.array([one[:, drawn] for one in pair])
    reached = _reached(distances, hops)
    return Fields(hops, drawn, distances[:, drawn], shown, reached, halves, overlaps)


@dataclass(frozen=True)
class Band:
    percentiles: Array  # the 10th, 50th and 90th of coverage, by hop
    counted: int  # nodes: all of them, or a sample


def coverage_band(graph: Graph) -> Band:
    count = int(np.clip(2_000_000 // (graph.num_nodes + 2 * graph.num_edges), 24, 1_000))
    nodes = np.random.default_rng(0).permutation(graph.num_nodes)[:count]
    shares = np.quantile(
        _reached(hops_from(graph, nodes), HOPS) / graph.num_nodes, [0.1, 0.5, 0.9], axis=0
    )
    return Band(shares, len(nodes))


def _reached(distances: Array, hops: Sequence[int]) -> Array:
    return np.column_stack([(distances <= k).sum(axis=1) for k in hops])


def _step(graph: Graph, where: Array) -> Array:
    leaving = where / (graph.degrees + 1)
    return graph.adjacency @ leaving + leaving
