"""The spectrum page's main picture: eigenvalues, a signal on the graph, and its frequencies."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gnnlab.analysis.diffusion import Powers, Variant
from gnnlab.analysis.signals import BINS, NOTHING_BELOW, Blending, Signal
from gnnlab.analysis.spectrum import Spectrum
from gnnlab.errors import counted
from gnnlab.figures import style
from gnnlab.figures.drawing import Drawing
from gnnlab.figures.nodes import class_key
from gnnlab.figures.style import BLUE, GREY, RED, Figure, axis, heading, line, on, short
from gnnlab.graphs.graph import UNLABELLED, Array, Graph

MOST_EIGENVALUES = 1_200
ALIVE = 0.01
_VALUES, _GRAPH, _ENERGY = (0, 0.26), (0.28, 0.73), (0.79, 1)
_CENTRES = (BINS[1:] + BINS[:-1]) / 2


def blending_figure(
    graph: Graph,
    positions: Array,
    spectrum: Spectrum,
    blending: Blending,
    as_frequency: bool,
) -> Figure:
    """A click reports a node's position, or −1 − i for the eigenvalue at index i."""
    drawing, signal = Drawing(graph, positions, blending.nodes), blending.signal
    ranks = _shown_ranks(len(spectrum.eigenvalues))[::-1]  # so that the ones lie on top
    eigenvalues = spectrum.eigenvalues[ranks]
    chosen = -1 if signal.eigen is None else signal.eigen[0]
    dots: style.Trace = {
        "type": "scattergl",
        "mode": "markers",
        "x": ranks + 1,
        "showlegend": False,
    }
    known = list(zip(ranks, eigenvalues, ranks < spectrum.with_vectors, strict=True))
    dots["customdata"] = [-1 - rank if exact else None for rank, _, exact in known]
    dots["text"] = [
        f"= {value:z.6f}" if exact else f"≈ {value:z.2f} (its eigenvector is not computed)"
        for _, value, exact in known
    ]
    dots["hovertemplate"] = "λ %{text}<br>λᵏ = %{y:.3f}<extra></extra>"
    kinds = np.where(ranks == chosen, 2, ranks < spectrum.components)
    sizes = np.where(ranks == chosen, 13, 5 if len(ranks) > 100 else 8)
    dots["marker"] = style.shaded(kinds, sizes, [[0, BLUE], [0.5, style.ORANGE], [1, RED]], 0, 2)
    dots["marker"]["line"] = {"width": 0}
    x = 1 - _CENTRES if as_frequency else _CENTRES
    hover = on(3) | {"hovertemplate": "%{y:.1e}<extra></extra>", "showlegend": False}
    traces = [dots, drawing.edges(2), drawing.dots(2, {})]
    traces += [style.bars(x, blending.energy[0], shade, **hover) for shade in (style.FAINT, BLUE)]
    frames = []
    for step, k in enumerate(blending.steps):
        changes: dict[int, style.Trace] = {0: {"y": short(eigenvalues**k)}}
        changes[2] = {"marker": _markers(drawing, signal, blending, step)}
        changes[4] = {"y": blending.energy[step]}
        frames.append(style.frame(k, changes, _caption(spectrum, blending, step) + drawing.note()))
    energy = frequency_axis(as_frequency, domain=list(_ENERGY)), style.powers_axis(range=[-6, 0.1])
    estimated = "" if spectrum.exact else " (estimated)"
    by_class = signal == Signal() and graph.num_classes
    base = style.figure(
        traces,
        height=420,
        meta=style.WIDE | {"classes": class_key(graph) if by_class else ()},
        margin=(36, 8, 28, 40),
        barmode="overlay",
        annotations=[
            heading(f"Eigenvalues of Âᵏ{estimated}", _VALUES),
            heading(_signal_title(graph, signal), _GRAPH),
            heading("Energy (grey: at first)", _ENERGY),
        ],
        **style.axes(1, axis("rank", domain=list(_VALUES), nticks=4), axis(range=[-1.05, 1.05])),
        **drawing.panel(2, _GRAPH),
        **style.axes(3, *energy),
    )
    return style.with_frames(base, frames, "k =", start=1)


def frequency_axis(as_frequency: bool, **options: Any) -> dict[str, Any]:
    if as_frequency:
        return axis("frequency 1 − λ", range=[-0.02, 2.02], **options)
    return axis("eigenvalue λ", range=[-1.02, 1.02], **options)


def limit_figure(graph: Graph, variant: Variant, blending: Blending) -> Figure:
    """Each node's value against its degree, in the component where the signal ends up largest."""
    lasting = np.abs(blending.limit) + np.abs(blending.flip)
    channel, components = lasting.sum(axis=0).argmax(), graph.components[blending.nodes]
    rows = np.flatnonzero(
        components == np.bincount(components, lasting[:, channel] + 1e-9).argmax()
    )
    rows = rows[np.argsort(graph.degrees[blending.nodes[rows]], kind="stable")]
    degrees, scale = graph.degrees[blending.nodes[rows]], lasting[rows, channel].max()
    limit, flip = blending.limit[rows, channel], np.abs(blending.flip[rows, channel])
    _, distinct = np.unique(degrees, return_index=True)
    rows, curves = rows[_shown_ranks(len(rows), 600)], {"limit": limit}
    if blending.flipping and flip.max() > NOTHING_BELOW:
        curves = {"higher value": limit + flip, "lower value": limit - flip}
        law = "There is no limit: on a bipartite component, each node flips between two values."
    elif scale < NOTHING_BELOW:
        law = "The limit is zero, since this signal holds none of the pattern that lasts."
        scale = np.abs(blending.values).max()
    elif variant.random_walk:
        law = "The limit is the same for every node of a component."
    else:
        root = "√(degree + 1)" if variant.self_loops else "√degree"
        law = f"The limit is proportional to {root} within a component"
        law += (
            ", not constant." if len(distinct) > 1 else ", and in this one all degrees are equal."
        )
    law += style.ONE_COMPONENT if blending.components > 1 else ""
    if blending.flipping and len(curves) == 1:
        law += " On another, which is bipartite, it flips for ever."
    x = graph.degrees[blending.nodes[rows]]
    traces = [style.dots(x, None, BLUE, 5, 0.5, name="nodes", hoverinfo="x+y")]
    for (name, values), dash in zip(curves.items(), ("solid", "dash"), strict=False):
        traces.append(
            line(degrees[distinct], values[distinct], name, RED, dash, mode="lines+markers")
        )
    span = [-1.1 * scale if blending.values.min() < -1e-6 else -0.05 * scale, 1.6 * scale]
    layout: Figure = {"xaxis": axis("degree"), "yaxis": axis("value at the node", range=span)}
    base = style.figure(traces, "", 260, **layout)
    frames = [
        style.frame(k, {0: {"y": blending.values[step, rows, channel]}}, law)
        for step, k in enumerate(blending.steps)
    ]
    return style.with_frames(base, frames, "k =", start=blending.steps.index(64))


def matrix_figure(graph: Graph, powers: Powers) -> Figure:
    labels = graph.labels[powers.nodes]
    cuts = np.flatnonzero(np.diff(labels)) + 0.5
    rule = {"type": "line", "line": {"color": GREY, "width": 1}}
    span = (-0.5, len(labels) - 0.5)
    heat = {"type": "heatmap", "zmin": 0, "hovertemplate": "%{z:.4f}<extra></extra>"}
    heat["colorscale"] = [[0, "rgba(246,217,123,0)"], *[[max(at, 0.08), c] for at, c in style.HEAT]]
    base = style.figure(
        [heat | {"colorbar": {"thickness": 10, "outlinewidth": 0}}],
        height=340,
        margin=(4, 4, 8, 4),
        shapes=[rule | {"x0": c, "x1": c, "y0": span[0], "y1": span[1]} for c in cuts]
        + [rule | {"y0": c, "y1": c, "x0": span[0], "x1": span[1]} for c in cuts],
        xaxis={"visible": False, "constrain": "domain", "range": span},
        yaxis={"visible": False, "constrain": "domain", "range": span[::-1], "scaleanchor": "x"},
    )
    known = labels != UNLABELLED
    same_class = labels[known, None] == labels[known]
    among = "" if known.all() else " between labelled nodes"
    frames = []
    for k, power in zip(powers.steps, powers.matrices, strict=True):
        text = f"{style.part(np.mean(power > 0))} of Âᵏ's entries are not zero."
        if (weights := power[np.ix_(known, known)]).any():
            within = style.part(1 - weights[~same_class].sum() / weights.sum(), 1)
            text = (
                f"Nodes are ordered by class. {within} of Âᵏ's weight{among} stays within a class."
            )
        top = float(np.quantile(power[power > 0], 0.99))
        frames.append(style.frame(k, {0: {"z": short(power, 4), "zmax": top}}, text))
    return style.with_frames(base, frames, "k =", start=2)


def _shown_ranks(count: int, most: int = MOST_EIGENVALUES) -> Array:
    """All of them, or both ends and an even spread between."""
    ends = np.arange(min(count, most // 8))
    return np.unique(
        [*ends, *(count - 1 - ends), *np.linspace(0, count - 1, most * 3 // 4).astype(int)]
    )


def _signal_title(graph: Graph, signal: Signal) -> str:
    if signal.eigen is not None:
        return f"The eigenvector of λ = {signal.eigen[1]:z.4f}"
    if signal.impulse is not None:
        return f"An impulse at node {style.literal(graph.node_names[signal.impulse])}"
    return "Class colours, blending" if graph.num_classes else "Random colours, blending"


def _markers(drawing: Drawing, signal: Signal, blending: Blending, step: int) -> dict[str, Any]:
    values = blending.values[step]
    if signal.impulse is not None:
        return drawing.heat(values[:, 0])
    if signal.eigen is not None:  # a fixed scale, so that fading shows
        level = values[:, 0] / (np.abs(blending.values[0]).max() or 1)
        level = np.sign(level) * np.sqrt(np.abs(level))
        size = short(drawing.size * (0.8 + np.abs(level)), 1)
        return style.shaded(short(level, 2), size, style.SIGNED, -1, 1)
    mass = np.maximum(values, 0).sum(axis=1)
    colours = _mixed([style.class_colour(label) for label in blending.channels], values)
    return {"color": colours, "size": short(drawing.size * np.clip(np.sqrt(mass), 0.6, 2.5), 1)}


def _mixed(colours: Sequence[str], weights: Array) -> list[str]:
    rgb = np.array([list(bytes.fromhex(colour[1:])) for colour in [*colours, GREY]])
    weights = np.column_stack([np.maximum(weights, 0), np.full(len(weights), 1e-6)])
    mixed = np.round(weights @ rgb / weights.sum(axis=1, keepdims=True))
    digits = mixed.astype(np.uint8).tobytes().hex()
    return [f"#{digits[start : start + 6]}" for start in range(0, len(digits), 6)]


def _caption(spectrum: Spectrum, blending: Blending, step: int) -> str:
    k, values = blending.steps[step], spectrum.eigenvalues
    alive = int((np.abs(values) ** k > ALIVE).sum())
    about = "" if spectrum.exact else "about "
    text = (
        f"After {counted(k, 'step')}, {about}{alive:,} of {len(values):,} eigenvalues "
        f"{'is' if alive == 1 else 'are'} still above {ALIVE} in size; "
        f"{spectrum.components:,} (one per component, in orange) will stay at 1. "
    )
    if blending.flipping:
        return text + (
            f"This signal has no limit: {style.rough_percent(blending.flipping**2)} of its energy "
            "lies on the eigenvalue −1 of a bipartite component, and flips for ever."
        )
    if values[-1] < -1 + 1e-9:
        text += "A bipartite component has the eigenvalue −1, but this signal holds none of it. "
    return text + f"The signal has come {1 - blending.distance[step]:z.0%} of the way to its limit."
