"""Stand-in classes for a graph without labels."""

from dataclasses import replace

import numpy as np

from gnnlab.errors import InputError
from gnnlab.graphs.graph import UNLABELLED, Array, Graph
from gnnlab.graphs.splits import draw_split

COMMUNITIES = "communities"  # as a `label`
MOST_COMMUNITIES = 10
LOUVAIN_UP_TO = 100_000  # edges; label propagation is cruder, and far quicker


def with_communities(graph: Graph) -> Graph:
    labels, names = _detect(graph.edges, graph.num_nodes)
    if len(names) < 2:
        cause = "form one community" if graph.num_edges else "are none, so there are no communities"
        raise InputError(f"This graph's edges {cause} to tell apart.")
    notes = [*graph.notes, "The classes are communities detected from the edges, not true labels."]
    split = draw_split(labels, notes)
    return replace(
        graph,
        labels=labels,
        copies=None,
        positions=None if graph.copies else graph.positions,
        class_names=names,
        split=split,
        reading=graph.reading._replace(label=None, question=""),
        notes=tuple(notes),
        origin={**graph.origin, "label": COMMUNITIES} if graph.origin else {},
    )


def _detect(edges: Array, num_nodes: int) -> tuple[Array, tuple[str, ...]]:
    """The largest communities as classes; nodes of the others stay unlabelled."""
    import networkx as nx

    graph = nx.empty_graph(num_nodes)
    graph.add_edges_from(edges.tolist())
    if len(edges) <= LOUVAIN_UP_TO:
        found = nx.community.louvain_communities(graph, seed=0, threshold=1e-3)
    else:
        found = nx.community.fast_label_propagation_communities(graph, seed=0)
    largest = sorted((c for c in found if len(c) > 1), key=lambda c: (-len(c), min(c)))
    labels = np.full(num_nodes, UNLABELLED)
    for number, members in enumerate(largest[:MOST_COMMUNITIES]):
        labels[list(members)] = number
    return labels, tuple(f"Detected community {n + 1}" for n in range(labels.max() + 1))
