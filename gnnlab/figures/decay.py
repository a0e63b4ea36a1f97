"""What the spectrum predicts, beside what is measured."""

import numpy as np

from gnnlab.analysis.diffusion import half_life
from gnnlab.analysis.filters import hop_weights, ppnp_response, response
from gnnlab.analysis.probe import ProbeCurve
from gnnlab.analysis.signals import Blending
from gnnlab.analysis.spectrum import Spectrum
from gnnlab.errors import NothingToShowError
from gnnlab.figures import style
from gnnlab.figures.blending import frequency_axis
from gnnlab.figures.style import BLUE, GREY, Figure, axis, line, model_colour
from gnnlab.graphs.graph import Array, Graph

FLOOR = 1e-8
_STEP_AXIS = style.log_axis("steps k", [0, 1, 4, 16, 64, 256, 1024])


def halving(rate: float) -> str:
    steps = half_life(rate)
    if np.isinf(steps):
        return "never fades"
    if steps < 1:
        return "halves in under a step"
    return f"halves every {steps:,.{1 if steps < 10 else 0}f} steps"


def halving_question(
    graph: Graph, positions: Array, spectrum: Spectrum, blending: Blending, as_frequency: bool
) -> tuple[str, str]:
    if blending.flipping:
        return "After how many steps does this signal settle?", "It never does: it flips for ever."
    halved = blending.halved_at
    measured = "More than 1,024." if halved is None else f"It takes {halved}."
    question = "How many steps take this signal halfway to its limit?"
    return question, f"{measured} The slowest pattern {halving(spectrum.rate)}."


def filter_figure(
    spectrum: Spectrum, depth: int, alpha: float, as_frequency: bool, learned: Array | None = None
) -> Figure:
    """`learned` are a trained GPR-GNN's hop weights."""
    values = np.unique([*np.linspace(-1, 1, 161), *np.linspace(0.9, 1, 41)])
    x = 1 - values if as_frequency else values
    counts, edges = np.histogram(spectrum.eigenvalues, np.linspace(-1, 1, 51))
    centres = (edges[1:] + edges[:-1]) / 2
    bars = style.bars(
        1 - centres if as_frequency else centres, counts, style.translucent(GREY, 0.3)
    )
    bars |= {"yaxis": "y2", "hovertemplate": "%{y}<extra></extra>"}
    bars["name"] = "eigenvalues" if spectrum.exact else "eigenvalues (estimated)"

    def curve(walk: str, at: Array | float = values) -> Array:
        return response(hop_weights(walk, depth, alpha), at)

    traces = [
        bars,
        line(x, curve("plain"), "GCN, SGC", model_colour("gcn")),
        line(x, curve("lazy"), "ResGCN", style.ORANGE, "dash"),
        line(x, curve("teleport"), "APPNP, GCNII at β = 0", model_colour("appnp")),
        line(x, ppnp_response(alpha, values), "PPNP", BLUE, "dot"),
    ]
    low, high = -1.1 if depth % 2 else -0.05, 1.05
    if learned is not None:
        gain = response(learned, values)
        traces.append(
            line(x, gain / (np.abs(gain).max() or 1), "GPR-GNN, learned", model_colour("gprgnn"))
        )
        low = min(low, float(traces[-1]["y"].min()) - 0.05)
    middle = np.median(spectrum.eigenvalues)
    return style.figure(
        traces,
        f"At depth {depth}, a pattern of this graph's median eigenvalue ({middle:z.2f}) keeps "
        f"{abs(curve('plain', middle)):.1%} of its size under GCN's propagation and "
        f"{abs(curve('teleport', middle)):.1%} "
        f"under APPNP with α = {alpha:g}.",
        height=330,
        bargap=0.05,
        xaxis=frequency_axis(as_frequency),
        yaxis=axis("response", range=[low, high], overlaying="y2", tickmode="linear", dtick=0.25),
        yaxis2={"visible": False, "range": [counts.max() * low, counts.max() * high]},
    )


def hop_weights_figure(learned: Array, alpha: float) -> Figure:
    hops = np.arange(len(learned))
    bars = style.bars(hops, learned, model_colour("gprgnn"), name="learned")
    start = hop_weights("teleport", len(learned) - 1, alpha)
    return style.figure(
        [bars, line(hops, start, "at the start (APPNP)", model_colour("appnp"))],
        f"GPR-GNN's largest weight is on hop {np.abs(learned).argmax()}, and {(learned < 0).sum()} "
        f"of {len(learned)} are negative. Its filter above is scaled to a peak of 1.",
        height=200,
        xaxis=style.count_axis("hop", len(hops)),
        yaxis=axis("weight γ"),
    )


def decay_figure(spectrum: Spectrum, blending: Blending) -> Figure:
    x = style.above_zero(blending.steps)
    measured = style.dots(x, blending.distance, BLUE, 8, name="measured")
    lowest = max(min(blending.distance.min(), 0.1), FLOOR)
    return style.figure(
        [
            line(x, spectrum.rate ** np.array(blending.steps), "slowest: rateᵏ", GREY, "dash"),
            measured,
            line(x, blending.predicted, "predicted", style.RED),
            line(x[[0, -1]], [0.5, 0.5], "half", style.GREEN, "dot"),
        ],
        f"The slowest pattern has |λ| = {spectrum.rate:.6f}, so it {halving(spectrum.rate)}. "
        "The prediction adds up the signal's frequencies, each fading as λᵏ.",
        height=330,
        xaxis=_STEP_AXIS,
        yaxis=style.powers_axis(
            "size of what still moves" if blending.flipping else "distance to the limit",
            range=[np.log10(lowest) - 0.2, 0.1],
        ),
    )


def convergence_figure(blending: Blending) -> Figure:
    if blending.flipping:
        raise NothingToShowError("This signal flips for ever, so it has no limit to converge to.")
    if not (groups := blending.by_degree):
        raise NothingToShowError("This signal tends to zero, so it has no relative distance.")
    shades = [colour for _, colour in style.HEAT][-len(groups) :]
    groups = {name: errors.round(12) for name, errors in groups.items()}  # the rest is rounding
    traces = [
        line(style.above_zero(blending.steps), errors, f"degree {name}", shade)
        for (name, errors), shade in zip(groups.items(), shades, strict=True)
    ]
    step, names = blending.steps.index(8), list(groups)
    ends = [f"{groups[n][step]:.2g} at degree {n}" for n in dict.fromkeys([names[0], names[-1]])]
    caption = f"After 8 steps, the median node's relative distance is {' and '.join(ends)}."
    caption += style.ONE_COMPONENT if blending.components > 1 else ""
    y_axis = axis("relative distance", rangemode="tozero")
    return style.figure(traces, caption, 290, xaxis=_STEP_AXIS, yaxis=y_axis)


def probe_figure(probe: ProbeCurve) -> Figure:
    steps, accuracy = probe.steps, probe.accuracy
    x, best = style.above_zero(steps), int(accuracy.argmax())
    peak = f", peaks at {accuracy[best]:.0%} at k = {steps[best]}," if 0 < best < len(x) - 1 else ""
    return style.figure(
        [
            line(x, accuracy, "linear probe on Âᵏ X", model_colour("sgc"), mode="lines+markers"),
            line(x[[0, -1]], [probe.majority] * 2, "majority", GREY, "dash"),
        ],
        f"Accuracy starts at {accuracy[0]:.0%}{peak} and is {accuracy[-1]:.0%} at k = "
        f"{steps[-1]:,}.",
        height=290,
        xaxis=_STEP_AXIS,
        yaxis=axis("test accuracy", **style.PERCENT),
    )
