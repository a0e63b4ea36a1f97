"""The evidence behind a diagnosis."""

from collections.abc import Sequence

import numpy as np

from gnnlab.figures import style
from gnnlab.figures.style import Figure, axis, line
from gnnlab.graphs.graph import Array
from gnnlab.training.diagnostics import Diagnostics

QUANTITIES = {
    "norm": "Feature norm",
    "gradient": "Gradient norm",
    "distance": "Distance to collapse",
    "smv": "SMV",
}


def evidence_figure(runs: Sequence[tuple[str, str, Diagnostics]], quantity: str) -> Figure:
    """`runs` holds each run's title, model and diagnostics."""
    traces, changes, shown = [], [], []
    for index, (title, model, found) in enumerate(runs):
        repeated = index and model == runs[0][1]
        colour, name = style.GREY if repeated else style.model_colour(model), style.literal(title)
        after = found.after[quantity]
        layers = np.arange(len(after))
        traces.append(line(layers, after, name, colour))
        shown.append(after)
        if quantity != "distance":
            traces.append(
                line(layers, found.before[quantity], "before", colour, "dot", showlegend=False)
            )
            shown.append(found.before[quantity])
        elif found.bound is not None:
            traces.append(line(layers, found.bound, f"bound for {name}", colour, "dash"))
        known = after[np.isfinite(after)]
        if len(known):
            changes.append(
                f"{title}: {known[0]:.2g} at the first layer, {known[-1]:.2g} at the last."
            )
    note = "Dotted: before training."
    if quantity == "distance":
        note = "Oono and Suzuki's bound covers only layers without skips or biases."
        if any(found.bound is not None for *_, found in runs):
            note = "Oono and Suzuki's bound forces a collapse only where it falls."
    y_axis = (
        axis(rangemode="tozero") if quantity == "smv" else style.powers_axis(range=_decades(shown))
    )
    y_axis["title"]["text"] = QUANTITIES[quantity]
    return style.figure(
        traces,
        " ".join([*changes, note]),
        250,
        xaxis=style.count_axis("layer", max(map(len, shown))),
        yaxis=y_axis,
    )


def _decades(curves: Sequence[Array]) -> list[float]:
    """The measured values set the range: a bound may leave it by dozens of decades."""
    values = np.concatenate(curves)
    powers = np.log10(values[np.isfinite(values) & (values > 0)])
    return [powers.min() - 0.5, powers.max() + 1.5] if len(powers) else [-1, 1]
