"""Finished runs, layer by layer."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gnnlab.analysis.measures import MEASURES, Measure
from gnnlab.errors import NothingToShowError
from gnnlab.figures import style
from gnnlab.figures.nodes import class_key, named_cloud, positions_by_class, sample_note
from gnnlab.figures.run_panel import Shown, about, unit_circle
from gnnlab.figures.style import Figure, axis, heading, line
from gnnlab.graphs.graph import Array
from gnnlab.graphs.layout import fitted
from gnnlab.inspection.layers import LayerReport
from gnnlab.models.gcnii import betas
from gnnlab.training.naming import full_name
from gnnlab.training.plan import Plan

BY_LAYER = MEASURES | {
    "energy": Measure(
        "Dirichlet energy",
        "EGNN is built to keep it from vanishing or exploding.",
        logarithmic=True,
    ),
    "gate": Measure("Gate openness", "It is the mean share of a layer's message that is let in."),
}
Reported = Sequence[tuple[Shown, LayerReport]]


def layer_walk(reported: Reported, tsnes: Sequence[Sequence[tuple[int, Array]]] | None) -> Figure:
    """A scrubber through the layers: at true scale, or through the given t-SNEs."""
    runs = [run for run, _ in reported]
    views = [dict(view) for view in tsnes or [list(enumerate(r.true_scale)) for _, r in reported]]
    domains = style.columns(len(runs))
    traces: list[style.Trace] = []
    layout: dict[str, Any] = {}
    for panel, (run, domain) in enumerate(zip(runs, domains, strict=True), 1):
        predictions = run.recording.outcome.frame.predictions
        traces += named_cloud(run.graph, views[panel - 1][0], predictions, panel)
        layout |= style.square(panel, domain)
    frames = []
    for layer in sorted({layer for view in views for layer in view}):
        moved, titles, numbers = [], [], []
        for (run, report), view, domain in zip(reported, views, domains, strict=True):
            own = max(known for known in view if known <= layer)
            points = fitted(view[own]) if tsnes else view[own]
            moved += positions_by_class(run.graph.labels[run.graph.drawn], points)
            titles.append(heading(f"<b>{style.literal(run.title)}</b>, layer {own}", domain))
            numbers.append(f"{report.smoothness[own].smv:.3f} for {run.title}")
        reading = (
            "t-SNE hides the scale" if tsnes else "The cloud shrinks as the nodes become parallel"
        )
        text = (
            f"{reading}. This layer's SMV is {' and '.join(numbers)}.{sample_note(runs[0].graph)}"
        )
        frames.append(style.frame(layer, dict(enumerate(moved)), text, annotations=titles))
    layout["shapes"] = [] if tsnes else [unit_circle(panel + 1) for panel in range(len(runs))]
    meta = about(runs) | {"glide": True, "classes": class_key(runs[0].graph)}
    base = style.figure(traces, "", 340, (4, 4, 26, 4), meta=meta, **layout)
    return style.with_frames(base, frames, "layer")


def by_layer(name: str, reported: Reported) -> Figure:
    traces, changes, measure = [], [], BY_LAYER[name]
    having = [one for one in reported if name in MEASURES or name in one[0].plan.model.plots]
    if not having:
        raise NothingToShowError(f"These models have no {name}.")
    looks = style.line_looks([run.plan.model.name for run, _ in having])
    for (run, report), (colour, dash) in zip(having, looks, strict=True):
        values = report.along(name)
        traces.append(line(np.arange(len(values)), values, style.literal(run.title), colour, dash))
        first, last = (_plain(value, measure) for value in values[np.isfinite(values)][[0, -1]])
        course = (
            f"has {last} in its first layer and its last"
            if first == last
            else f"goes from {first} to {last}"
        )
        outcome = run.recording.outcome  # two runs may differ only in how long they trained
        when = f" (epoch {outcome.best_epoch})" if len(outcome.history) else ""
        changes.append(f"{run.title}{when} {course}")
        model, apart = run.plan.model, report.representation != report.smoothness[-1]
        if name in MEASURES and apart and (model.jumps or model.wrapped):
            read = getattr(report.representation, name)
            traces.append(style.dots([len(values) - 1], [read], colour, 11, **style.QUIET))
            what = "other values" if model.wrapped else "all layers"
            changes[-1] += f", but its classifier reads {what}, at {_plain(read, measure)} (dot)"
    scale = style.powers_axis if measure.logarithmic else axis
    return style.figure(
        traces,
        f"{'; '.join(changes)}. {measure.reading}",
        height=250,
        meta=about([run for run, _ in having]),
        xaxis=style.count_axis("layer", max(len(trace["x"]) for trace in traces)),
        yaxis=scale(
            measure.title, **(style.PERCENT if measure.percent else {"rangemode": "tozero"})
        ),
        showlegend=True,
    )


def beta_by_layer(plan: Plan) -> Figure:
    if "beta" not in plan.model.uses:
        raise NothingToShowError(f"{plan.model.title} has no β.")
    values = betas(plan.settings)
    ends = [f"{values[layer - 1]:.3f} at layer {layer}" for layer in sorted({1, len(values)})]
    bars = style.bars(np.arange(1, len(values) + 1), values, style.model_colour(plan.model.name))
    return style.figure(
        [bars | {"hovertemplate": "layer %{x}: β = %{y:.4f}<extra></extra>"}],
        f"β is {' and '.join(ends)}.",
        height=120,
        meta={"title": full_name(plan)},
        margin=(40, 8, 6, 32),
        xaxis=style.count_axis("layer", len(values)),
        yaxis=axis("β", range=[0, max(values[0] * 1.05, 0.01)]),
    )


def _plain(value: float, measure: Measure) -> str:
    if measure.percent:
        return f"{value:.0%}"
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 2 else f"{value:.3f}"
