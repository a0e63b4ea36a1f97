"""Positions for drawing a graph: each component on its own, then packed together."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

from gnnlab.graphs.graph import Array, Graph, normalised

PIVOTS = 24
MOST_BY_STRESS = 400
MOST_BY_TREE = 6_000
MOST_BY_TSNE = 25_000
MOST_LAID_OUT = 60  # further, smaller components are drawn as rings
ROOM = 1.5  # the area that crowded nodes gain in all, where the canvas has 4
REACH, CELLS = 2.0, 96  # the grid on which their forces are summed


def layout(graph: Graph) -> Array:
    """(n, 2) positions within about [-1, 1], with the largest component on the left."""
    if graph.positions is not None:
        return graph.positions
    sizes = np.bincount(graph.components)
    by_component = np.argsort(graph.components, kind="stable")
    starts = np.concatenate([[0], np.cumsum(sizes)])
    place = np.empty(graph.num_nodes)
    place[by_component] = np.arange(graph.num_nodes) - np.repeat(starts[:-1], sizes)
    size = sizes[graph.components]
    angle = 2 * np.pi * place / size
    local = np.column_stack([np.cos(angle), np.sin(angle)]) * (size > 1)[:, None]
    by_size = np.argsort(-sizes, kind="stable")
    for component in by_size[:MOST_LAID_OUT]:
        if sizes[component] > 3:
            nodes = by_component[starts[component] : starts[component + 1]]
            local[nodes] = _connected_layout(graph.adjacency[nodes][:, nodes])
    radii = np.sqrt(sizes / sizes.max())
    centres = np.empty((len(sizes), 2))
    centres[by_size] = _pack(radii[by_size])
    shrink = np.where(sizes == sizes.max(), 0.97, 0.6) * radii
    return fitted(centres[graph.components] + local * shrink[graph.components, None])


def _pack(radii: Array) -> Array:
    """Centres for squares of falling size, stacked in columns as tall as the packing is wide."""
    height = max(2.0, 1.6 * float(np.sqrt(np.sum(radii**2))))
    centres = np.empty((len(radii), 2))
    left, used, width = 0.0, 0.0, 2 * radii[0]
    for index, radius in enumerate(radii):
        if used + 2 * radius > height + 1e-9:
            left, used, width = left + width, 0.0, 2 * radius
        centres[index] = left + width / 2, -used - radius
        used += 2 * radius
    return centres


def _connected_layout(adjacency: sp.csr_array) -> Array:
    size = adjacency.shape[0]
    rng = np.random.default_rng(0)
    start = _pivot_mds(adjacency, rng) + rng.normal(scale=0.01, size=(size, 2))
    if size <= MOST_BY_STRESS:
        return fitted(_lower_stress(shortest_path(adjacency, unweighted=True), start))
    placed = fitted(_graph_tsne(adjacency, start) if size <= MOST_BY_TSNE else start)
    return fitted(_with_room(placed, rng))


def _pivot_mds(adjacency: sp.csr_array, rng: np.random.Generator) -> Array:
    """Classical scaling of the distances to a few nodes (Brandes and Pich 2006)."""
    pivots = rng.permutation(adjacency.shape[0])[:PIVOTS]
    squared = shortest_path(adjacency, method="D", indices=pivots).T ** 2
    squared -= squared.mean(axis=0)
    squared -= squared.mean(axis=1, keepdims=True)
    return fitted(squared @ np.linalg.eigh(squared.T @ squared)[1][:, :-3:-1])


def _lower_stress(hops: Array, positions: Array) -> Array:
    """Stress majorisation: distances on paper approach distances in hops."""
    weights = np.divide(1, hops**2, out=np.zeros_like(hops), where=hops > 0)
    solve = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / len(hops))
    for _ in range(80):
        pull = weights * hops / np.maximum(cdist(positions, positions), 1e-9)
        positions = solve @ (pull.sum(axis=1, keepdims=True) * positions - pull @ positions)
    return positions


def _graph_tsne(adjacency: sp.csr_array, start: Array) -> Array:
    """t-SNE with the edges as its neighbours, which pulls communities apart."""
    from openTSNE import TSNEEmbedding
    from openTSNE.affinity import PrecomputedAffinities

    walk = normalised(adjacency, random_walk=True)
    embedding = TSNEEmbedding(
        start * 1e-2,
        PrecomputedAffinities(sp.csr_matrix(walk + walk.T)),
        negative_gradient_method="bh" if len(start) <= MOST_BY_TREE else "fft",
        theta=1.0,
        random_state=0,
    )
    embedding.optimize(60, exaggeration=8, inplace=True)
    embedding.optimize(70, exaggeration=2, inplace=True)
    return np.array(embedding)


def _with_room(positions: Array, rng: np.random.Generator) -> Array:
    """Both methods shrink a dense community to a dot, so the nodes then push one another apart.

    Under a force of 1/distance, a group gains an area in proportion to its size.
    """
    from scipy.ndimage import map_coordinates

    cell = 2 * REACH / CELLS
    offsets = np.fft.fftfreq(2 * CELLS) * 2 * CELLS * cell
    between = offsets[:, None] + 1j * offsets
    force = np.fft.fft2(between / np.maximum(np.abs(between), cell) ** 2)
    positions = positions + rng.normal(scale=cell / 5, size=positions.shape)
    for gain in np.diff(np.geomspace(cell**2, ROOM, 16)):
        places = (positions.T + REACH) / cell
        counts = np.histogramdd(places.T + 0.5, [np.arange(2 * CELLS + 1)] * 2)[0]
        pushes = np.fft.ifft2(np.fft.fft2(counts / len(positions)) * force)
        push = map_coordinates(pushes, places, order=1)
        positions += gain / (2 * np.pi) * np.column_stack([push.real, push.imag])
    return positions


def fitted(positions: Array) -> Array:
    """Scaled into [-1, 1], for a picture whose scale means nothing."""
    centred = positions - (positions.max(axis=0) + positions.min(axis=0)) / 2
    return centred / (np.abs(centred).max() or 1.0)
