"""Stand-in classes for a graph without labels."""

import numpy as np

from gnnlab.graphs.graph import UNLABELLED, Array

MOST_COMMUNITIES = 10


def detect_communities(edges: Array, num_nodes: int) -> tuple[Array, tuple[str, ...]]:
    """The largest Louvain communities as classes; nodes of the others stay unlabelled."""
    import networkx as nx

    graph = nx.empty_graph(num_nodes)
    graph.add_edges_from(edges.tolist())
    found = nx.community.louvain_communities(graph, seed=0, threshold=1e-3)
    largest = sorted((c for c in found if len(c) > 1), key=lambda c: (-len(c), min(c)))
    labels = np.full(num_nodes, UNLABELLED)
    for number, members in enumerate(largest[:MOST_COMMUNITIES]):
        labels[list(members)] = number
    return labels, tuple(f"Detected community {n + 1}" for n in range(labels.max() + 1))
