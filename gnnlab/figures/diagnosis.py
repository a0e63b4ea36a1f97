"""A diagnosis, and the evidence behind it."""

import textwrap
from collections.abc import Sequence

import numpy as np

from gnnlab.experiments.diagnosis import Diagnosis
from gnnlab.figures import style
from gnnlab.figures.run_panel import Shown, about
from gnnlab.figures.style import Figure, axis, line
from gnnlab.graphs.graph import Array
from gnnlab.inspection.signals import Signals
from gnnlab.training.naming import full_name

QUANTITIES = {
    "norm": "Feature norm",
    "gradient": "Gradient norm",
    "distance": "Distance to collapse",
    "dead_units": "Dead units",
}


def points_figure(found: Diagnosis, with_verdict: bool = True) -> Figure:
    """Where the points went."""
    evidence, controls = found.evidence, found.evidence.controls
    best, reachable, reached = found.percentages
    lost_to = found.propagation if with_verdict or not controls.hops else "propagation"
    steps = [
        (f"Best probe<br>(depth {controls.best_depth})", 0, best, style.GREY, f"{best}%"),
        (
            "<br>".join(["Lost to", *textwrap.wrap(lost_to, 12)]),
            reachable,
            best,
            style.ORANGE,
            f"{best - reachable}",
        ),
        ("Lost to<br>training", reached, reachable, style.VIOLET, f"{reachable - reached}"),
        (
            "This run" + ("" if evidence.epoch is None else f"<br>(epoch {evidence.epoch})"),
            0,
            reached,
            style.model_colour(found.plan.model.name),
            f"{reached}%",
        ),
    ]
    if reached > best:
        steps[2] = ("Gained by<br>training", best, reached, style.GREEN, f"+{reached - best}")
    names, low, high, colours, labels = zip(*steps, strict=True)
    bars = style.bars(names, np.subtract(high, low), colours, base=low, text=labels, **style.QUIET)
    bars |= {"textposition": "outside", "cliponaxis": False, "textfont": {"size": 15}}
    levels = {"features alone": (controls.features, "dash"), "guessing": (controls.guessing, "dot")}
    if evidence.lost_to_added_edges and controls.as_given:
        levels["without the added edges"] = (controls.as_given, "solid")
    if evidence.misses_what_is_near:
        levels["a non-linear probe"] = (controls.nearby, "dashdot")
    traces = [
        line([0, 1], [100 * level] * 2, f"{name} {level:.0%}", style.GREY, dash, xaxis="x2")
        for name, (level, dash) in levels.items()
    ]
    return style.figure(
        [bars, *traces],
        found.sentence if with_verdict else found.facts,
        290,
        meta={"title": full_name(found.plan), "heading": True},
        xaxis=axis(type="category", tickangle=0, showgrid=False),
        xaxis2={"overlaying": "x", "visible": False, "range": [0, 1]},
        yaxis=axis("validation accuracy", range=[0, 112], ticksuffix="%", dtick=25),
    )


def evidence_figure(
    quantity: str, runs: Sequence[tuple[Shown, Signals | None, Signals, Array]]
) -> Figure:
    """Each run comes with its signals before and after training, and its `contraction`."""
    traces, changes, shown = [], [], []
    looks = style.line_looks([run.plan.model.name for run, *_ in runs])
    for (run, untrained, trained, contraction), (colour, _) in zip(runs, looks, strict=True):
        after = getattr(trained, quantity)
        layers, name = np.arange(len(after)), style.literal(run.title)
        traces.append(line(layers, after, name, colour))
        shown.append(after)
        ends = f"from {_ends(after)}"
        if untrained is not None and run.recording.outcome.best_epoch == 0:
            ends += " with its first weights, which no later epoch beat"
        elif untrained is not None:
            shown.append(before := getattr(untrained, quantity))
            traces.append(line(layers, before, "before training", colour, "dot", showlegend=False))
            ends = f"from {_ends(before)} before training, and {ends} after"
        if quantity == "distance" and len(contraction):
            traces.append(line(layers, after[0] * contraction, "its bound", colour, "dash"))
        if quantity == "dead_units":
            most = f"up to {np.nanmax(after):.0%} of a layer's units"
            changes.append(f"{run.title}: {most if np.nanmax(after) else 'none'}.")
        else:
            changes.append(f"{run.title} goes {ends}.")
    note = "Dotted: before training." if len(shown) > len(runs) else ""
    if quantity == "distance":
        note += (
            " Oono and Suzuki's bound covers plain layers, and forces a collapse where it falls."
        )
    y_axis = style.powers_axis(QUANTITIES[quantity], range=_decades(shown))
    if quantity == "dead_units":
        y_axis = axis(QUANTITIES[quantity], **style.PERCENT)
        note += " A dead unit is zero for every node."
    x_axis = style.count_axis("layer", max(map(len, shown)))
    caption = " ".join([*changes, note.strip()])
    meta = about([run for run, *_ in runs])
    return style.figure(
        traces, caption, 250, meta=meta, xaxis=x_axis, yaxis=y_axis, showlegend=True
    )


def _ends(values: Array) -> str:
    known = values[np.isfinite(values)]
    return " to ".join(map(style.rough, known[[0, -1]])) if len(known) else "beyond measure"


def _decades(curves: Sequence[Array]) -> list[float]:
    """The measured values set the range: a bound may leave it by dozens of decades."""
    values = np.concatenate(curves)
    powers = np.log10(values[np.isfinite(values) & (values > 0)])
    return [powers.min() - 0.5, powers.max() + 1.5] if len(powers) else [-1, 1]
