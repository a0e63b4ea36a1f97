"""A graph at a glance."""

import numpy as np

from gnnlab.figures import style
from gnnlab.figures.drawing import Drawing
from gnnlab.figures.nodes import class_name
from gnnlab.figures.style import Figure, axis, class_colour, class_symbol, literal
from gnnlab.graphs.graph import Array, Graph

MOST_NAMED_CLASSES = 12


def graph_figure(graph: Graph, positions: Array) -> Figure:
    drawing, labels = Drawing(graph, positions, graph.drawn), graph.labels[graph.drawn]
    marker = {"color": list(map(class_colour, labels)), "symbol": list(map(class_symbol, labels))}
    largest = np.bincount(graph.components).max() / graph.num_nodes
    caption = f"The largest component holds {largest:.0%} of the nodes."
    if np.isfinite(graph.homophily):
        caption += f" {graph.homophily:.0%} of the edges stay within a class."
    return style.figure(
        [drawing.edges(1), drawing.dots(1, marker)],
        caption + drawing.note(),
        height=440,
        margin=dict.fromkeys("lrtb", 2),
        dragmode="zoom",
        **drawing.panel(1, (0, 1)),
    )


def degrees_figure(graph: Graph) -> Figure:
    degrees, counts = np.unique(graph.degrees, return_counts=True)
    dots = {"type": "scatter", "mode": "markers", "x": np.maximum(degrees, 0.5), "y": counts}
    dots |= {"text": degrees, "hovertemplate": "degree %{text}: %{y} nodes<extra></extra>"}
    ticks = [
        tick for tick in (0, 1, 3, 10, 30, 100, 300, 1_000, 10_000) if tick <= 3 * degrees.max()
    ]
    return style.figure(
        [{**dots, "marker": {"color": style.BLUE, "size": 6}}],
        f"The median degree is {np.median(graph.degrees):g}, and the highest {degrees.max():,}.",
        height=190,
        margin={"l": 44, "r": 8, "t": 6, "b": 36},
        xaxis=axis(
            "degree", type="log", tickvals=np.maximum(ticks, 0.5), ticktext=list(map(str, ticks))
        ),
        yaxis=axis("nodes", type="log", dtick=1, range=[-0.2, np.log10(counts.max()) + 0.25]),
    )


def classes_figure(graph: Graph) -> Figure:
    labels, counts = np.unique(graph.labels, return_counts=True)
    names = [literal(class_name(graph, label)[:24]) for label in labels]
    bars = {"type": "bar", "orientation": "h", "y": np.arange(len(labels)), "x": counts}
    bars |= {
        "marker": {"color": list(map(class_colour, labels))},
        "hovertext": names,
        "hoverinfo": "text+x",
    }
    train, val, test = map(len, graph.split)
    return style.figure(
        [bars],
        f"The split has {train:,} training, {val:,} validation and {test:,} test nodes.",
        height=205,
        margin={"l": 8, "r": 8, "t": 4, "b": 36},
        xaxis=axis("nodes"),
        yaxis=axis(
            tickvals=bars["y"],
            ticktext=names,
            autorange="reversed",
            showgrid=False,
            visible=len(names) <= MOST_NAMED_CLASSES,
        ),
    )
