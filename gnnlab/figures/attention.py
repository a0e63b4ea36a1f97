"""Attention on one node's edges."""

import numpy as np

from gnnlab.figures import style
from gnnlab.figures.nodes import class_key, class_name, node_name
from gnnlab.figures.run_panel import Shown, about
from gnnlab.figures.style import Figure, Trace, literal
from gnnlab.graphs.graph import UNLABELLED
from gnnlab.inspection.attribution import Attended

MOST_NEIGHBOURS = 24


def attention_figure(run: Shown, node: int, found: Attended) -> Figure:
    graph, model = run.graph, run.plan.model.name
    sources, weights = found.sources, found.weights
    labels = np.append(graph.labels, UNLABELLED)
    sources = np.minimum(sources, graph.num_nodes)  # the virtual node, if it has one
    others = np.flatnonzero(sources != node)
    shown = others[np.argsort(-weights[:, others].mean(axis=0), kind="stable")[:MOST_NEIGHBOURS]]
    shown = shown[np.argsort(labels[sources[shown]], kind="stable")]
    angles = 2 * np.pi * np.arange(len(shown)) / max(len(shown), 1)
    x, y = 0.8 * np.sin(angles), 0.8 * np.cos(angles)
    spokes: list[Trace] = [
        style.line([0, across], [0, up], "", style.model_colour(model), hoverinfo="skip")
        for across, up in zip(x, y, strict=True)
    ]
    members = [*sources[shown], node]
    colours = [style.class_colour(labels[n]) for n in members]
    dots = style.dots([*x, 0], [*y, 0], colours, 15, hoverinfo="text")
    dots["hovertext"] = [
        literal(f"Node {node_name(graph, n)} · {class_name(graph, labels[n])}")
        if n < graph.num_nodes
        else "The virtual node"
        for n in members
    ]
    shares = {"type": "scatter", "mode": "text", "x": 1.28 * x, "y": 1.2 * y, "hoverinfo": "skip"}
    cut = ""
    if len(shown) < len(others):
        cut = f" Of {len(others)} edges, the {len(shown)} strongest over all layers are drawn."
    frames = []
    for layer, (row, peaks) in enumerate(zip(weights, found.peaks, strict=True), 1):
        changes: dict[int, Trace] = {
            index: {"line": {"width": 0.3 + 7 * float(weight / row.max())}}
            for index, weight in enumerate(row[shown])
        }
        changes[len(spokes) + 1] = {"text": [f"{weight:.1%}" for weight in row[shown]]}
        most, peak = (f"{one[others].max(initial=0):.1%}" for one in (row, peaks))
        least = f"{row[others].min():.1%}" if len(others) else most
        text = (
            f"Node {node_name(graph, node)} pays each neighbour "
            f"{' to '.join(dict.fromkeys((least, most)))} of its attention, and itself "
            f"{row[sources == node].sum():.1%}; equal shares would be {1 / len(sources):.1%}."
        )
        if peak != most:
            text += f" These are means over its heads, of which one pays up to {peak}."
        frames.append(style.frame(layer, changes, text + cut))
    layout = style.square(1, (0, 1), reach=(1.3, 1.06)) | {
        "showlegend": False,
        "meta": about([run]) | {"classes": class_key(graph)},
    }
    base = style.figure([*spokes, dots, shares], "", 330, [4] * 4, **layout)
    return style.with_frames(base, frames, "layer")
