"""Nodes as points, coloured by class."""

import numpy as np

from gnnlab.figures.style import (
    QUIET,
    SYMBOLS,
    Trace,
    class_colour,
    class_symbol,
    literal,
    on,
    short,
)
from gnnlab.graphs.graph import UNLABELLED, Array, Graph, per_graph


def class_name(graph: Graph, label: int) -> str:
    return "unlabelled" if label < 0 else graph.class_names[label]


def class_key(graph: Graph) -> list[tuple[str, str, str]]:
    """The legend: a glyph, a colour and a name for each class."""
    labels = [*range(graph.num_classes), *([UNLABELLED] if UNLABELLED in graph.labels else [])]
    return [(SYMBOLS[class_symbol(c)], class_colour(c), class_name(graph, c)) for c in labels]


def node_name(graph: Graph, node: int) -> str:
    return str((graph.node_names if graph.display_names is None else graph.display_names)[node])


@per_graph
def drawn_names(graph: Graph) -> Array:
    return np.array([literal(node_name(graph, node)) for node in graph.drawn], dtype=object)


def by_class(labels: Array) -> list[tuple[int, Array]]:
    """Each class's members, largest first, so that the small classes are drawn on top."""
    groups = [(int(label), np.flatnonzero(labels == label)) for label in np.unique(labels)]
    return sorted(groups, key=lambda group: -len(group[1]))


def marker_size(count: int) -> float:
    return float(np.clip(150 / np.sqrt(count), 3.6, 12))


def positions_by_class(labels: Array, points: Array) -> list[Trace]:
    return [
        {"type": "scattergl", "x": short(points[rows, 0]), "y": short(points[rows, 1])}
        for _, rows in by_class(labels)
    ]


def cloud(labels: Array, points: Array, panel: int, size: float) -> list[Trace]:
    """One trace per class."""
    traces = positions_by_class(labels, points)
    for (label, _), trace in zip(by_class(labels), traces, strict=True):
        marker = {"color": class_colour(label), "symbol": class_symbol(label), "size": size}
        trace |= on(panel) | QUIET | {"mode": "markers", "marker": marker | {"opacity": 0.85}}
    return traces


def named_cloud(
    graph: Graph, points: Array, predictions: Array, panel: int, size: float | None = None
) -> list[Trace]:
    """The drawn nodes. Hovering names the node, its class and its prediction."""
    labels = graph.labels[graph.drawn]
    predicted = np.array([literal(name) for name in graph.class_names], dtype=object)[predictions]
    traces = cloud(labels, points, panel, size or marker_size(len(labels)))
    for trace, (label, rows) in zip(traces, by_class(labels), strict=True):
        name = literal(class_name(graph, label))
        del trace["hoverinfo"]
        trace |= {"name": name, "text": drawn_names(graph)[rows], "customdata": predicted[rows]}
        trace["hovertemplate"] = (
            f"<b>Node %{{text}}</b><br>class: {name}<br>predicted: %{{customdata}}<extra></extra>"
        )
    return traces


def sample_note(graph: Graph) -> str:
    if len(graph.drawn) == graph.num_nodes:
        return ""
    if graph.copies:
        return f" Showing the {len(graph.drawn)} labelled nodes."
    return f" Showing a sample of {len(graph.drawn):,} of {graph.num_nodes:,} nodes."
