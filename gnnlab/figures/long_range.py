"""A far signal crossing the graph, and the trade that added edges make."""

import numpy as np

from gnnlab.errors import counted
from gnnlab.experiments.long_range import PERCENTS, SIDE_STEPS, Crossing, Measured, Trade
from gnnlab.figures import style
from gnnlab.figures.drawing import Drawing
from gnnlab.figures.nodes import node_name
from gnnlab.figures.style import BLUE, GREEN, GREY, RED, Figure, axis, heading, line, on
from gnnlab.graphs.graph import Array, Graph
from gnnlab.training.naming import run_heading
from gnnlab.training.plan import Plan

_GRAPH, _CURVE, _BARS = (0, 0.44), (0.5, 0.78), (0.86, 1)
_LEFT, _RIGHT, _UPPER, _LOWER = (0.5, 0.71), (0.79, 1), (0.6, 0.95), (0, 0.36)
_WEAKEST = 1e-12
FIRST_STEP = 4


def crossing_figure(
    graph: Graph,
    positions: Array,
    pair: tuple[int, int],
    found: Crossing,
    plan: Plan | None,
    measured: Measured | None,
) -> Figure:
    """`pair` is the target and the source. A click reports a position."""
    drawing, steps = Drawing(graph, positions, found.nodes), np.arange(len(found.arrived))
    traces, labels = _drawn(drawing, pair, found.added)
    x, colours = style.above_zero(steps), {"arrived": BLUE, "stayed": GREEN}
    for name, title in (("arrived", "at the target: (Âᵏ)ᵤᵥ"), ("stayed", "at the source")):
        traces.append(line(x, getattr(found, name), title, colours[name], **on(2)))
    least = found.arrived[found.arrived > _WEAKEST].min(initial=0.01)
    ticks = style.log_axis("steps k", [0, 1, 2, 4, 8, 16, 64, 256, 1024], domain=list(_CURVE))
    layout = drawing.panel(1, _GRAPH) | {"legend": style.legend_at(_CURVE[0], -0.17, "top")}
    layout |= style.axes(2, ticks, style.powers_axis(range=[np.log10(least) - 0.3, 0.1]))
    labels += [heading("An impulse at the source", _GRAPH), heading("What arrives", _CURVE)]
    about = _connection(graph, pair, found)
    if plan is not None and measured is not None:
        shares = [measured.theory, measured.jacobian]
        bars = style.bars(
            ["theory", "trained"], shares, [GREY, style.model_colour(plan.model.name)]
        )
        traces.append(bars | on(3) | style.QUIET | {"text": list(map(style.rough_percent, shares))})
        traces[-1] |= {"textposition": "outside", "cliponaxis": False}
        top = axis(range=[0, 1.2 * max(*shares, 1e-4)], tickformat="~%", nticks=5)
        layout |= style.axes(3, axis(domain=list(_BARS), type="category"), top)
        labels.append(heading("The source's share", (_BARS[0] - 0.03, 1)))
        about += (
            f" {run_heading(plan)}, trained to {measured.test_accuracy:.0%}: by its Jacobian, the "
            f"source has {style.rough_percent(measured.jacobian)} of all influence on the target; "
            f"by {counted(measured.steps, 'plain step')}, {style.rough_percent(measured.theory)}."
        )
    frames = []
    for k, arrived in enumerate(found.arrived):
        said = (
            f"{arrived:.2g} of the impulse is at the target" if arrived else "nothing has arrived"
        )
        text = f"After {counted(k, 'step')}, {said}. {about}{drawing.note()}"
        marker = drawing.heat(found.values[k], peak=1, decades=5)
        frames.append(style.frame(k, {2: {"marker": marker}}, text, shapes=[style.rule(x[k], 2)]))
    base = style.figure(
        traces, "", 430, (2, 8, 28, 70), meta=style.WIDE, annotations=labels, **layout
    )
    return style.with_frames(base, frames, "k =", start=FIRST_STEP)


def trade_figure(
    graph: Graph, positions: Array, pair: tuple[int, int], depth: int, found: Trade
) -> Figure:
    level = positions - [0, positions[found.nodes, 1].mean()]  # one copy may be all that shows
    drawing = Drawing(graph, level, found.nodes)
    traces, labels = _drawn(drawing, pair, found.added[:0])
    layout = drawing.panel(1, _GRAPH) | {"showlegend": False}
    curves = [
        ("Resistance", found.resistance, RED, _LEFT, _UPPER),
        (f"What arrives in {counted(depth, 'step')}", found.arrived, BLUE, _LEFT, _LOWER),
        ("Spectral gap", found.gap, style.VIOLET, _RIGHT, _UPPER),
    ]
    for panel, (title, values, colour, across, up) in enumerate(curves, 2):
        traces.append(line(PERCENTS, values, title, colour, mode="lines+markers", **on(panel)))
        added = axis("edges added", domain=list(across), ticksuffix="%")
        layout |= style.axes(panel, added, axis(domain=list(up), rangemode="tozero", nticks=4))
        labels.append(heading(title, across, up[1]))
    x = style.above_zero(SIDE_STEPS)
    traces += [line(x, found.sides[0], "", GREY, "dash", **on(5)), line(x, [], "", GREEN, **on(5))]
    steps = style.log_axis("steps k", [0, 1, 4, 16, 64, 256], domain=list(_RIGHT))
    layout |= style.axes(5, steps, axis(domain=list(_LOWER), tickformat=".0%", range=[0.45, 1.03]))
    labels.append(heading("Telling the sides apart", _RIGHT, _LOWER[1]))
    frames, late = [], SIDE_STEPS.index(16)
    for row, percent in enumerate(PERCENTS):
        shown = found.added[: found.counts[row]]
        shown = shown[np.isin(shown, found.nodes).all(axis=1)]
        changes = {1: _new_edges(drawing, shown), len(traces) - 1: {"y": found.sides[row]}}
        text = (
            f"With {counted(found.counts[row], 'edge')} added to this component, the resistance is "
            f"{_change(found.resistance, row)}, what arrives {_change(found.arrived, row)} and the "
            f"gap {_change(found.gap, row)}. The sides are the halves of the slowest pattern. A "
            "noisy feature tells them apart with accuracy "
            f"{_change(found.sides[:, late], row, '.0%')} after 16 steps, and "
            f"{_change(found.sides.max(axis=1), row, '.0%')} at the best k"
            f"{'; the dashed line is without added edges' if row else ''}."
            + ("" if found.arrived[row] else f" The nodes are over {counted(depth, 'hop')} apart.")
        )
        marks = [style.rule(percent, panel) for panel in (2, 3, 4)]
        frames.append(style.frame(percent, changes, text + drawing.note(), shapes=marks))
    base = style.figure(
        traces, "", 450, (2, 8, 6, 40), meta=style.WIDE, annotations=labels, **layout
    )
    return style.with_frames(base, frames, "% more edges:")


def _drawn(
    drawing: Drawing, pair: tuple[int, int], added: Array
) -> tuple[list[Figure], list[Figure]]:
    """The edges, the added edges, the nodes and two rings; and the rings' labels."""
    edges, dots, target = drawing.around(pair[0], BLUE, 1, {"color": GREY})
    source = drawing.around(pair[1], GREEN, 1, {})[-1]
    labels = [drawing.label(pair[0], "target", BLUE), drawing.label(pair[1], "source", GREEN)]
    return [edges, _new_edges(drawing, added), dots, target, source], labels


def _new_edges(drawing: Drawing, added: Array) -> Figure:
    strength = max(min(40 / (len(added) or 1), 1), 0.15)  # many would hide the nodes
    colour = style.translucent(RED, round(0.75 * strength, 2))
    return drawing.edges(1, added, color=colour, width=0.6 + strength)


def _connection(graph: Graph, pair: tuple[int, int], found: Crossing) -> str:
    both = f"{node_name(graph, pair[0])} and {node_name(graph, pair[1])}"
    if np.isinf(found.hops):
        return f"Nodes {both} are in different components, so their resistance is infinite."
    hops = counted(int(found.hops), "hop")
    note = "With the virtual node, which is not drawn, nodes" if found.virtual_node else "Nodes"
    return (
        f"{note} {both} are {hops} apart, and their effective resistance is {found.resistance:.3g}."
    )


def _change(values: Array, row: int, form: str = ".2g") -> str:
    return f"{values[row]:{form}}" + (f" (from {values[0]:{form}})" if row else "")
