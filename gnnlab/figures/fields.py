"""Receptive fields on the drawn graph."""

from typing import Any

import numpy as np

from gnnlab.analysis.diffusion import degree_groups
from gnnlab.analysis.filters import WALKS
from gnnlab.analysis.influence import HOPS, Fields
from gnnlab.figures import style
from gnnlab.figures.drawing import Drawing
from gnnlab.figures.nodes import node_name
from gnnlab.figures.style import GREY, Figure, Trace, axis, heading, line, literal, model_colour, on
from gnnlab.graphs.graph import Array, Graph

NODE_COLOURS = (style.BLUE, style.GREEN)
_WALK_COLOURS = {
    "plain": style.RED,
    "lazy": style.ORANGE,
    "teleport": style.GREEN,
    "mixture": style.PINK,
}
_REACH, _INFLUENCE, _CURVES = (0, 0.33), (0.34, 0.67), (0.73, 1)
_ROWS = ((0.52, 0.96), (0, 0.44))


def fields_figure(
    graph: Graph,
    positions: Array,
    chosen: tuple[int, int],
    walk: str,
    fields: Fields,
    band: dict[str, Array],
) -> Figure:
    """One row per node. A click reports a position, plus the node count in the lower row."""
    drawing = Drawing(graph, positions, fields.nodes)
    traces: list[Trace] = []
    layout: dict[str, Any] = {}
    titles = [heading("Share of the graph reached", _CURVES, _ROWS[0][1])]
    titles.append(heading("Overlap of the two influences", _CURVES, _ROWS[1][1]))
    for row, node in enumerate(chosen):
        who = f"node {literal(node_name(graph, node)[:20])} (degree {graph.degrees[node]})"
        for panel, domain, what in (
            (2 * row + 1, _REACH, "Reach of"),
            (2 * row + 2, _INFLUENCE, "Influence on"),
        ):
            dots = drawing.dots(panel, {}, click_offset=row * graph.num_nodes)
            traces += [drawing.edges(panel), dots, drawing.ring(panel, node, NODE_COLOURS[row])]
            layout |= drawing.panel(panel, domain, _ROWS[row])
            titles.append(heading(f"{what} {who}", domain, _ROWS[row][1], color=NODE_COLOURS[row]))
    x = np.array(HOPS) + 1  # so that k = 0 fits on the log scale
    low, _, high = band["percentiles"]
    traces.append(style.band(x, low, high, GREY, **on(5)))
    for row in (0, 1):
        traces.append(
            line(
                x,
                fields.coverage[row],
                "",
                NODE_COLOURS[row],
                showlegend=False,
                hoverinfo="y",
                **on(5),
            )
        )
    for name, overlaps in fields.overlap.items():
        dash = "solid" if name == walk else "dot"
        traces.append(
            line(x, overlaps, name, _WALK_COLOURS[name], dash, hoverinfo="y+name", **on(6))
        )
    ticks = [0, 1, 2, 4, 8, 16, 32, 64]
    hops: dict[str, Any] = {
        "type": "log",
        "tickvals": np.add(ticks, 1),
        "ticktext": list(map(str, ticks)),
    }
    hops |= {"domain": list(_CURVES), "range": [0, np.log10(x[-1])]}
    layout |= style.axes(5, axis(**hops), axis(domain=[0.55, _ROWS[0][1]], **style.PERCENT))
    layout |= style.axes(
        6, axis("hops k", **hops), axis(domain=[0.02, _ROWS[1][1]], **style.PERCENT)
    )
    base = style.figure(
        traces,
        height=490,
        meta=style.WIDE,
        margin={"l": 2, "r": 10, "t": 4, "b": 30},
        annotations=titles,
        legend={"x": _CURVES[0], "y": _ROWS[1][1], "yanchor": "top", "bgcolor": "rgba(0,0,0,0)"},
        **layout,
    )
    sampled = int(band["nodes"]) < graph.num_nodes
    others = f"{int(band['nodes'])} sampled nodes" if sampled else "all nodes"
    frames = []
    for step, k in enumerate(HOPS):
        changes: dict[int, Trace] = {}
        for row in (0, 1):
            changes[6 * row + 1] = {
                "marker": drawing.lit(fields.distances[row] <= k, NODE_COLOURS[row])
            }
            changes[6 * row + 4] = {"marker": drawing.heat(fields.influence[row, step])}
            changes[13 + row] = {"y": fields.coverage[row, : step + 1]}  # the rest is to predict
        first, second = fields.coverage[:, step]
        text = (
            f"At k = {k} they reach {first:.1%} and {second:.1%} of the graph (grey: the middle "
            "80% of "
            f"{others}). Their influence overlaps by {fields.overlap[walk][step]:.0%}: "
            f"{WALKS[walk]}; purple is strongest, on a log scale.{drawing.note()}"
        )
        now = {
            "type": "line",
            "x0": k + 1,
            "x1": k + 1,
            "y0": 0,
            "y1": 1,
            "line": {"color": GREY, "width": 1},
        }
        marks = [now | {"xref": f"x{panel}", "yref": f"y{panel}"} for panel in (5, 6)]
        frames.append(style.frame(k, changes, text, shapes=marks))
    return style.with_frames(base, frames, "k =", start=3)


def jacobian_figure(
    graph: Graph, positions: Array, node: int, title: str, found: dict[str, Array]
) -> Figure:
    drawing = Drawing(graph, positions, found["nodes"])
    traces: list[Trace] = []
    layout: dict[str, Any] = {}
    domains = style.columns(2)
    for panel, name in enumerate(("theory", "measured"), 1):
        dots = drawing.dots(panel, drawing.heat(found[name]))
        traces += [drawing.edges(panel), dots, drawing.ring(panel, node, NODE_COLOURS[0])]
        layout |= drawing.panel(panel, domains[panel - 1])
    caption = f"The measured influence overlaps the theory by {float(found['overlap']):.0%}."
    if not found["measured"].any():
        caption = "No node has any influence: every path to this one passes a dead ReLU."
    return style.figure(
        traces,
        caption + drawing.note(),
        height=360,
        meta=style.WIDE,
        margin={"l": 2, "r": 2, "t": 28, "b": 2},
        annotations=[
            heading("Theory: the walk, with Â's degree factors", domains[0]),
            heading(f"Measured: the trained {title}'s Jacobian", domains[1]),
        ],
        **layout,
    )


def layer_use_figure(graph: Graph, positions: Array, model: str, mean_layer: Array) -> Figure:
    drawing = Drawing(graph, positions, graph.drawn)
    marker = {"color": style.short(mean_layer[graph.drawn], 2), "colorscale": style.HEAT}
    marker["colorbar"] = {"thickness": 10, "x": 0.52, "outlinewidth": 0, "title": {"text": "layer"}}
    groups = degree_groups(graph.degrees)
    names, means = [name for name, _ in groups], [mean_layer[mask].mean() for _, mask in groups]
    spread = {
        "type": "data",
        "array": [mean_layer[mask].std() for _, mask in groups],
        "color": GREY,
    }
    bars = {"type": "bar", "x": names, "y": means, "error_y": spread, "showlegend": False} | on(2)
    return style.figure(
        [
            drawing.edges(1),
            drawing.dots(1, marker),
            bars | {"marker": {"color": model_colour(model)}},
        ],
        f"On average, nodes of degree {names[0]} draw on layer {means[0]:.2f}, and nodes of degree "
        f"{names[-1]} on layer {means[-1]:.2f}. Whiskers are one standard "
        f"deviation.{drawing.note()}",
        height=360,
        meta=style.WIDE,
        margin={"l": 2, "r": 8, "t": 10, "b": 40},
        **drawing.panel(1, (0, 0.52)),
        **style.axes(
            2, axis("degree", type="category", domain=[0.68, 1]), axis("mean layer drawn on")
        ),
    )
