"""Receptive fields on the drawn graph."""

from itertools import count
from typing import Any

import numpy as np

from gnnlab.analysis.diffusion import degree_groups
from gnnlab.analysis.filters import WALKS
from gnnlab.analysis.influence import HOPS, Band, Fields
from gnnlab.errors import counted
from gnnlab.figures import style
from gnnlab.figures.drawing import Drawing
from gnnlab.figures.nodes import node_name
from gnnlab.figures.style import GREY, Figure, Trace, axis, heading, line, literal, model_colour, on
from gnnlab.graphs.graph import Array, Graph
from gnnlab.inspection.attribution import Influence
from gnnlab.training.plan import Plan

FIRST_HOP = 3
NODE_COLOURS = (style.BLUE, style.GREEN)
_WALK_COLOURS = dict(zip(WALKS, (style.RED, style.ORANGE, style.GREEN, style.PINK), strict=True))
_TITLES = ("Reach of", "Influence on")
_REACH, _INFLUENCE, _CURVES = (0, 0.33), (0.34, 0.67), (0.73, 1)
_ROWS = ((0.52, 0.96), (0, 0.44))


def fields_figure(
    graph: Graph,
    positions: Array,
    chosen: tuple[int, int],
    walk: str,
    fields: Fields,
    band: Band,
) -> Figure:
    """One row per node. A click reports a position, plus the node count in the lower row."""
    drawing = Drawing(graph, positions, fields.nodes)
    traces: list[Trace] = []
    layout: dict[str, Any] = {}
    whole, size = ("copy", graph.copies.size) if graph.copies else ("graph", graph.num_nodes)
    titles = [heading(f"Share of the {whole} reached", _CURVES, _ROWS[0][1])]
    titles.append(heading("Overlap of the two influences", _CURVES, _ROWS[1][1]))
    for row, node in enumerate(chosen):
        who = f"node {literal(node_name(graph, node)[:20])} (degree {graph.degrees[node]})"
        for panel, domain, what in zip(count(2 * row + 1), (_REACH, _INFLUENCE), _TITLES):
            traces += drawing.around(node, NODE_COLOURS[row], panel, {}, row * graph.num_nodes)
            layout |= drawing.panel(panel, domain, _ROWS[row])
            titles.append(heading(f"{what} {who}", domain, _ROWS[row][1], color=NODE_COLOURS[row]))
    x, coverage = style.above_zero(fields.hops), fields.reached / size
    low, _, high = band.percentiles * graph.num_nodes / size
    traces.append(style.band(style.above_zero(HOPS), low, high, GREY, **on(5)))
    for shares, colour in zip(coverage, NODE_COLOURS, strict=True):
        traces.append(line(x, shares, "", colour, showlegend=False, hoverinfo="y", **on(5)))
    for name, overlaps in fields.overlap.items():
        dash = "solid" if name == walk else "dot"
        traces += [line(x, overlaps, name, _WALK_COLOURS[name], dash, hoverinfo="y+name", **on(6))]
    span = {"domain": list(_CURVES), "range": np.log10(x[[0, -1]])}
    hops = style.log_axis("", [0, 1, 2, 4, 8, 16, 32, 64, 256, 1024], **span)
    layout |= style.axes(5, hops, axis(domain=[0.55, _ROWS[0][1]], **style.PERCENT))
    layout |= style.axes(
        6, hops | axis("hops k"), axis(domain=[0.02, _ROWS[1][1]], **style.PERCENT)
    )
    layout["legend"] = {"x": _CURVES[0], "y": _ROWS[1][1], "yanchor": "top", "bgcolor": style.CLEAR}
    base = style.figure(
        traces, "", 490, (2, 10, 4, 30), meta=style.WIDE, annotations=titles, **layout
    )
    sampled = band.counted < graph.num_nodes
    others = f"{band.counted} sampled nodes" if sampled else "all nodes"
    frames = []
    for step, k in enumerate(fields.hops):
        changes: dict[int, Trace] = {}
        for row, colour in enumerate(NODE_COLOURS):
            changes[6 * row + 1] = {"marker": drawing.lit(fields.distances[row] <= k, colour)}
            changes[6 * row + 4] = {"marker": drawing.heat(fields.influence[row, step])}
            changes[13 + row] = {"y": coverage[row, : step + 1]}  # the rest is to predict
        first, second = (f"{n:,} ({style.part(n / size, 1)})" for n in fields.reached[:, step])
        text = (
            f"At k = {k} they reach {first} and {second} of the {whole}'s {size:,} nodes (grey: "
            f"the middle 80% of {others}). Their influence overlaps by "
            f"{style.part(fields.overlap[walk][step])}: {WALKS[walk]}; purple is strongest, on a "
            f"log scale.{drawing.note()}"
        )
        marks = [style.rule(x[step], panel) for panel in (5, 6)]
        frames.append(style.frame(k, changes, text, shapes=marks))
    return style.with_frames(base, frames, "k =", start=FIRST_HOP)


def reach_question(
    graph: Graph, positions: Array, chosen: tuple[int, int], walk: str, fields: Fields, band: Band
) -> tuple[str, str]:
    (first, second), names = fields.half_covered_at, [node_name(graph, node) for node in chosen]
    hops = counted(first, "hop")
    question = f"Node {names[0]} reaches half of its component in {hops}. And node {names[1]}?"
    return question, f"It needs {second}."


def jacobian_figure(
    graph: Graph, positions: Array, node: int, plan: Plan, found: Influence
) -> Figure:
    drawing = Drawing(graph, positions, found.nodes)
    traces: list[Trace] = []
    layout: dict[str, Any] = {}
    domains = style.columns(2)
    for panel, name in enumerate(("theory", "measured"), 1):
        traces += drawing.around(node, NODE_COLOURS[0], panel, drawing.heat(getattr(found, name)))
        layout |= drawing.panel(panel, domains[panel - 1])
    depth = plan.settings.depth
    caption = (
        f"At depth {depth}, the measured influence overlaps the theory by {found.overlap:.0%}."
    )
    if not found.measured.any():
        caption = "No node has any influence: every path to this one passes a dead ReLU."
    layout["annotations"] = [
        heading(
            f"Theory: {counted(depth, 'step')} of the walk, with Â's degree factors", domains[0]
        ),
        heading(
            f"Measured: the Jacobian of a trained {plan.model.title}, depth {depth}", domains[1]
        ),
    ]
    return style.figure(
        traces, caption + drawing.note(), 360, (2, 2, 28, 2), meta=style.WIDE, **layout
    )


def layer_use_figure(graph: Graph, positions: Array, plan: Plan, mean_layer: Array) -> Figure:
    drawing = Drawing(graph, positions, graph.on_paper)
    marker = {"color": style.short(mean_layer[graph.on_paper], 2), "colorscale": style.HEAT}
    marker["colorbar"] = {"thickness": 10, "x": 0.52, "outlinewidth": 0, "title": {"text": "layer"}}
    groups = degree_groups(graph.degrees)
    names, means = [name for name, _ in groups], [mean_layer[mask].mean() for _, mask in groups]
    spread = {
        "type": "data",
        "array": [mean_layer[mask].std() for _, mask in groups],
        "color": GREY,
    }
    bars = style.bars(
        names, means, model_colour(plan.model.name), error_y=spread, showlegend=False, **on(2)
    )
    return style.figure(
        [drawing.edges(1), drawing.dots(1, marker), bars],
        f"In a {plan.model.title} of depth {plan.settings.depth}, "
        f"on average, nodes of degree {names[0]} draw on layer {means[0]:.2f}, and nodes of degree "
        f"{names[-1]} on layer {means[-1]:.2f}. Whiskers are one standard "
        f"deviation.{drawing.note()}",
        height=360,
        meta=style.WIDE,
        margin=(2, 8, 10, 40),
        **drawing.panel(1, (0, 0.52)),
        **style.axes(
            2, axis("degree", type="category", domain=[0.68, 1]), axis("mean layer drawn on")
        ),
    )
