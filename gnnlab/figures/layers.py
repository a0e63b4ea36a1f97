"""Finished runs, layer by layer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gnnlab.figures import style
from gnnlab.figures.nodes import fitted, named_cloud, positions_by_class, sample_note
from gnnlab.figures.run_panel import unit_circle
from gnnlab.figures.style import Figure, axis, heading, line, on
from gnnlab.graphs.graph import Array, Graph
from gnnlab.models.gcnii import betas
from gnnlab.settings import Settings
from gnnlab.training.inspection import LayerReport
from gnnlab.training.loop import Outcome
from gnnlab.training.plan import Plan

# Each measure's name, and how to read it.
MEASURES = {
    "smv": ("SMV", "0 means parallel rows."),
    "dirichlet": ("Dirichlet energy / ‖H‖²", "0 means that neighbours agree."),
    "rank": ("Effective rank", "1 means a single direction."),
    "energy": ("Dirichlet energy", "EGNN is built to keep it from vanishing or exploding."),
    "gate": ("Gate openness", "It is the mean share of a layer's message that is let in."),
}


@dataclass(frozen=True)
class Layered:
    title: str
    graph: Graph
    plan: Plan
    outcome: Outcome
    report: LayerReport


def layer_walk(
    runs: Sequence[Layered], tsnes: Sequence[Mapping[int, Array]] | None = None
) -> Figure:
    """A scrubber through the layers: at true scale, or through the given t-SNEs."""
    views = tsnes or [dict(enumerate(run.report.true_scale)) for run in runs]
    domains = style.columns(len(runs))
    traces: list[style.Trace] = []
    layout: dict[str, Any] = {}
    for panel, (run, domain) in enumerate(zip(runs, domains, strict=True), 1):
        traces += named_cloud(run.graph, views[panel - 1][0], run.outcome.frame.predictions, panel)
        layout |= style.square(panel, domain)
    frames = []
    for layer in sorted({layer for view in views for layer in view}):
        moved, titles, numbers = [], [], []
        for run, view, domain in zip(runs, views, domains, strict=True):
            own = max(known for known in view if known <= layer)
            points = fitted(view[own]) if tsnes else view[own]
            moved += positions_by_class(run.graph.labels[run.graph.drawn], points)
            titles.append(heading(f"<b>{style.literal(run.title)}</b>, layer {own}", domain))
            numbers.append(f"{run.report.measures['smv'][own]:.3f} for {run.title}")
        reading = "t-SNE hides the scale" if tsnes else "The cloud shrinks as SMV falls"
        text = f"{reading}. Here SMV is {' and '.join(numbers)}.{sample_note(runs[0].graph)}"
        frames.append(style.frame(layer, dict(enumerate(moved)), text, annotations=titles))
    base = style.figure(
        traces,
        height=340,
        margin={"l": 4, "r": 4, "t": 26, "b": 4},
        meta={"glide": True},
        shapes=[] if tsnes else [unit_circle(panel + 1) for panel in range(len(runs))],
        **layout,
    )
    return style.with_frames(base, frames, "layer")


def by_layer(runs: Sequence[Layered], measure: str) -> Figure:
    traces, changes = [], []
    for index, run in enumerate(runs):
        values = run.report.measures[measure]
        dash = "dash" if index and run.plan.model is runs[0].plan.model else "solid"
        colour = style.model_colour(run.plan.settings.model)
        traces.append(
            line(np.arange(len(values)), values, style.literal(run.title), colour, dash, **on(1))
        )
        known = values[np.isfinite(values)]
        changes.append(f"{run.title} goes from {_plain(known[0])} to {_plain(known[-1])}")
    scale = style.powers_axis if measure in ("rank", "energy") else axis
    title, meaning = MEASURES[measure]
    return style.figure(
        traces,
        f"{'; '.join(changes)}. {meaning}",
        height=250,
        xaxis=style.count_axis("layer", max(len(trace["x"]) for trace in traces)),
        yaxis=scale(title, rangemode="tozero"),
    )


def beta_by_layer(settings: Settings) -> Figure:
    values = betas(settings)
    bars = {"type": "bar", "x": np.arange(1, len(values) + 1), "y": values}
    bars |= {"marker": {"color": style.model_colour(settings.model)}}
    return style.figure(
        [bars | {"hovertemplate": "layer %{x}: β = %{y:.4f}<extra></extra>"}],
        f"β is {values[0]:.3f} at layer 1 and {values[-1]:.3f} at layer {len(values)}.",
        height=120,
        margin={"l": 40, "r": 8, "t": 6, "b": 32},
        xaxis=style.count_axis("layer", len(values)),
        yaxis=axis("β", range=[0, max(values[0] * 1.05, 0.01)]),
    )


def _plain(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 2 else f"{value:.3f}"
