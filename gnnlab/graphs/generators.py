"""Graphs made on demand. The same arguments always give the same graph."""

from string import ascii_uppercase

import numpy as np

from gnnlab.graphs.graph import Array, Graph, no_features, numbered, simple_edges
from gnnlab.graphs.splits import draw_split

NUM_FEATURES = 16
CLASS_SIGNAL = 1.3  # length of a class's mean, against unit noise: features alone do not suffice
BLOCKS = 4
BLOCK_DEGREE = 8
BELL_DEGREE = 30


def karate() -> Graph:
    """Zachary's karate club, unweighted."""
    import networkx as nx

    club = nx.karate_club_graph()
    labels = np.array([side == "Officer" for _, side in club.nodes(data="club")], dtype=np.int64)
    return Graph(
        name="karate",
        edges=simple_edges(np.array(club.edges), len(club)),
        features=no_features(len(club)),
        labels=labels,
        class_names=("Mr. Hi", "Officer"),
        node_names=numbered(len(club)),
        split=draw_split(labels),
        credit="Zachary 1977, as shipped with NetworkX.",
    )


def block_model(size: int, homophily: float) -> Graph:
    """Four equal classes; an edge stays within its class with probability `homophily`."""
    rng = np.random.default_rng(0)
    blocks = min(BLOCKS, size // 2 + 1)
    labels = np.arange(size) * blocks // size
    starts = np.searchsorted(labels, np.arange(blocks + 1))
    sources = rng.integers(size, size=size * BLOCK_DEGREE // 2)
    leaves = rng.random(len(sources)) >= homophily
    block = (labels[sources] + leaves * rng.integers(1, blocks, size=len(sources))) % blocks
    targets = starts[block] + (rng.random(len(sources)) * np.diff(starts)[block]).astype(int)
    return _with_features("sbm", np.column_stack([sources, targets]), labels)


def barbell(size: int, bridge: int) -> Graph:
    """Two cliques joined by `bridge` edges. Large bells are dense random graphs instead."""
    rng = np.random.default_rng(0)
    left = size // 2
    right = size - left
    crossings = rng.choice(left * right, size=min(bridge, left * right), replace=False)
    pairs = [_bell(left, rng), left + _bell(right, rng)]
    pairs.append(np.column_stack([crossings // right, left + crossings % right]))
    return _with_features("barbell", np.concatenate(pairs), (np.arange(size) >= left).astype(int))


def core_tree(size: int) -> Graph:
    """A dense core of four communities, with thin trees hanging from a few of its nodes."""
    rng = np.random.default_rng(0)
    core_size = max(3, size * 3 // 5)
    core = block_model(core_size, homophily=0.8)
    ring = np.column_stack([np.arange(core_size - 1), np.arange(1, core_size)])
    fringe = np.arange(core_size, size)
    # Each tree has twelve nodes: a stalk of four, then a binary crown.
    place = (fringe - core_size) % 12
    parent_place = np.where(place < 4, place - 1, 3 + (place - 4) // 2)
    roots = rng.integers(core_size, size=len(fringe))[fringe - core_size - place]
    parents = np.where(place == 0, roots, fringe - place + parent_place)
    pairs = np.concatenate([core.edges, ring, np.column_stack([fringe, parents])])
    return _with_features("core-tree", pairs, np.concatenate([core.labels, core.labels[roots]]))


def grid(size: int) -> Graph:
    """A square lattice, which is bipartite, with its quadrants as classes."""
    width = int(np.ceil(np.sqrt(size)))
    nodes = np.arange(size)
    row, column = np.divmod(nodes, width)
    across = nodes[(column < width - 1) & (nodes + 1 < size)]
    down = nodes[nodes + width < size]
    pairs = np.concatenate(
        [np.column_stack([across, across + 1]), np.column_stack([down, down + width])]
    )
    quadrant = 2 * (2 * row > row.max()) + (2 * column >= width)
    positions = np.column_stack([column, row.max() - row]) / (width - 1) * 2 - 1
    return _with_features("grid", pairs, np.unique(quadrant, return_inverse=True)[1], positions)


def _bell(size: int, rng: np.random.Generator) -> Array:
    if size <= 2 * BELL_DEGREE:
        return np.column_stack(np.triu_indices(size, 1))
    sources = np.repeat(np.arange(size), BELL_DEGREE // 3)
    return np.column_stack([sources, rng.integers(size, size=len(sources))])


def _with_features(name: str, pairs: Array, labels: Array, positions: Array | None = None) -> Graph:
    features = np.random.default_rng(1).standard_normal((len(labels), NUM_FEATURES), np.float32)
    features[np.arange(len(labels)), labels] += CLASS_SIGNAL
    return Graph(
        name=name,
        edges=simple_edges(pairs, len(labels)),
        features=features,
        labels=labels.astype(np.int64),
        class_names=tuple(f"Class {letter}" for letter in ascii_uppercase[: labels.max() + 1]),
        node_names=numbered(len(labels)),
        split=draw_split(labels),
        credit="Generated. A node's features are its class's mean plus Gaussian noise.",
        positions=positions,
    )
