"""A graph at a glance."""

import numpy as np

from gnnlab.figures import style
from gnnlab.figures.drawing import Drawing
from gnnlab.figures.nodes import class_key, class_name
from gnnlab.figures.style import Figure, axis, class_colour, class_symbol, literal
from gnnlab.graphs.graph import UNLABELLED, Array, Graph

MOST_NAMED_CLASSES = 12


def graph_figure(graph: Graph, positions: Array) -> Figure:
    drawing, labels = Drawing(graph, positions, graph.on_paper), graph.labels[graph.on_paper]
    if copies := graph.copies:  # a source has the colour of the class that it shows
        own = labels[graph.on_paper // copies.size * copies.size]
        labels = np.where(copies.is_source(graph.on_paper), own, labels)
    marker: Figure = {
        "color": list(map(class_colour, labels)),
        "symbol": list(map(class_symbol, labels)),
    }
    largest = np.bincount(graph.components).max() / graph.num_nodes
    caption = f"The largest component holds {style.part(largest)} of the nodes."
    if np.isfinite(graph.homophily):
        among = " between labelled nodes" if UNLABELLED in graph.labels else ""
        caption += f" {style.part(graph.homophily)} of the edges{among} stay within a class."
    if copies:
        caption = "The class of each labelled node shows only in the features of its sources."
        marker["size"] = np.where(graph.on_paper % copies.size, drawing.size, 26)
    traces, layout = [drawing.edges(1), drawing.dots(1, marker)], drawing.panel(1, (0, 1))
    layout |= {"dragmode": "zoom", "meta": {"classes": class_key(graph)}}
    return style.figure(traces, caption + drawing.note(), 440, [2] * 4, **layout)


def degrees_figure(graph: Graph) -> Figure:
    degrees, counts = np.unique(graph.degrees, return_counts=True)
    dots = style.dots(style.above_zero(degrees), counts, style.BLUE, 6, text=degrees)
    round_degrees = (0, 1, 3, 10, 30, 100, 300, 1_000, 10_000)
    ticks = [n for n in round_degrees if degrees[0] <= n <= degrees[-1]]
    if len(ticks) < 3:
        ticks = sorted({degrees[0], degrees[len(degrees) // 2], degrees[-1]})
    return style.figure(
        [dots | {"hovertemplate": "degree %{text}: %{y} nodes<extra></extra>"}],
        f"The median degree is {np.median(graph.degrees):g}, and the highest {degrees.max():,}.",
        height=190,
        margin=(44, 8, 6, 36),
        xaxis=style.log_axis("degree", ticks),
        yaxis=axis("nodes", type="log", dtick=1, range=[-0.2, np.log10(counts.max()) + 0.25]),
    )


def classes_figure(graph: Graph) -> Figure:
    labels, counts = np.unique(graph.labels, return_counts=True)
    names = [literal(class_name(graph, label)[:24]) for label in labels]
    bars = style.bars(counts, np.arange(len(labels)), list(map(class_colour, labels)))
    bars |= {"orientation": "h", "hovertext": names, "hoverinfo": "text+x"}
    train, val, test = map(len, graph.split)
    caption = f"The split has {train:,} training, {val:,} validation and {test:,} test nodes."
    y_axis = axis(tickvals=bars["y"], ticktext=names, autorange="reversed", showgrid=False)
    y_axis["visible"] = len(names) <= MOST_NAMED_CLASSES
    return style.figure([bars], caption, 205, (8, 8, 4, 36), xaxis=axis("nodes"), yaxis=y_axis)
