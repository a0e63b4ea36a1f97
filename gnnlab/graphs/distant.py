"""Tasks that need distance: many copies of a small graph, each with one labelled node.

Nothing near that node shows its class. Only the features of its far sources do.
"""

from string import ascii_uppercase

import numpy as np

from gnnlab.graphs.graph import UNLABELLED, Array, Copies, Graph, Split, numbered, simple_edges

CLASSES = 4
CHAINS, CHAIN_NOISE = 400, 0.03
PAIRS, CLIQUE, CLIQUE_NOISE = 200, 10, 0.3


def chains(distance: int) -> Graph:
    """Paths, each with its labelled node at one end and its source at the other."""
    steps = np.arange(distance + 1)
    copies, shape = Copies(distance + 1, sources=1, shown=4), np.linspace(-1, 1, distance + 1)
    places = [np.column_stack([shape, 0 * shape + y]) for y in np.linspace(0.5, -0.5, copies.shown)]
    edges = np.column_stack([steps[:-1], steps[1:]])
    return _copied(edges, CHAINS, copies, CHAIN_NOISE, np.concatenate(places))


def bottleneck(bridge: int) -> Graph:
    """Pairs of cliques. The labelled node is in one, and every node of the other is a source.

    No bridge ends at a copy's first or last node, so those two are three hops apart.
    """
    clique, free = np.column_stack(np.triu_indices(CLIQUE, 1)), CLIQUE - 1
    turn, near = np.divmod(np.arange(min(bridge, free**2)), free)
    bridges = np.column_stack([free - near, CLIQUE + (near + turn) % free])
    # Around a circle: the first node outermost, and the ends of the first bridges innermost.
    slots = np.array([0, 1, -1, 2, -2, 3, -3, 4, -4, 5]) * 2 * np.pi / CLIQUE
    left = 0.3 * np.column_stack([-np.cos(slots), np.sin(slots)]) - [0.62, 0]
    pair = np.concatenate([left, left[::-1] * [-1, 1]])
    places = np.concatenate([pair + np.array([0, y]) for y in (0.36, -0.36)])
    edges = np.concatenate([clique, CLIQUE + clique, bridges])
    return _copied(edges, PAIRS, Copies(2 * CLIQUE, sources=CLIQUE, shown=2), CLIQUE_NOISE, places)


def _copied(edges: Array, count: int, copies: Copies, noise: float, places: Array) -> Graph:
    rng, size = np.random.default_rng(0), count * copies.size
    firsts, classes = np.arange(0, size, copies.size), np.arange(count) % CLASSES
    features = noise * rng.standard_normal((count, copies.size, CLASSES), np.float32)
    features[np.arange(count), -copies.sources :, classes] += 1
    labels = np.full(size, UNLABELLED)
    labels[firsts] = classes
    return Graph(
        name="",
        edges=simple_edges(edges + firsts[:, None, None], size),
        features=features.reshape(size, CLASSES),
        labels=labels,
        class_names=tuple(f"Class {letter}" for letter in ascii_uppercase[:CLASSES]),
        node_names=numbered(size),
        split=Split(*np.split(firsts, [2 * count // 5, 3 * count // 5])),
        credit="Generated. Features are Gaussian noise; at a source, the one-hot class is added.",
        positions=np.resize(places, (size, 2)),
        copies=copies,
    )
