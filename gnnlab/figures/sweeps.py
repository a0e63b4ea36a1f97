"""A sweep's results. Each takes one row per run, with the columns `series`, `x` and the scores.

A click on a point reports the index of its row; on a mean, that of its first seed.
"""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from gnnlab.experiments.scoring import DEGREE_COLUMNS, SCORES
from gnnlab.figures import style
from gnnlab.figures.nodes import class_key, cloud
from gnnlab.figures.style import GREY, Figure, Trace, axis, heading, line, literal
from gnnlab.figures.sweep_words import (
    as_score,
    best_cell,
    divergences,
    largest_change,
    number_format,
)
from gnnlab.graphs.graph import Array, Graph
from gnnlab.graphs.layout import fitted
from gnnlab.models.registry import model_class, models
from gnnlab.settings import SETTINGS

HEIGHT = 350
_MOST_BY_COLOUR = 6
_HEAT = [[0, "#EE9455"], [0.65, "#F3F0EA"], [0.9, "#BBD5F7"], [1, "#6FA5F0"]]
CLOSEST_TICKS = 0.04  # of a log axis's length
MOST_TICKS = 16
SAME_BASELINE = 0.001
COMPARED_AT = 32
UNFIT_BELOW = 0.6  # training accuracy
THUMBNAIL_NODES = 1_200


def curves_figure(
    rows: pd.DataFrame, x: str, values: Sequence[Any], measure: str, distance: int | None
) -> Figure:
    """`distance` is how far a labelled node's class lies from it, on a graph that says so."""
    traces: list[Trace] = []
    for (name, runs, colour, dash), mark in zip(_series(rows), cycle(style.MARKS)):
        traces += _mean_and_spread(name, runs, measure, colour, dash, mark)
    if measure == "test_accuracy" and len(rows):
        baseline = rows.majority.astype(float).groupby(rows.x).agg(["min", "max"])
        if (baseline["max"] - baseline["min"]).max() < SAME_BASELINE:  # or it is no line's own
            traces.append(
                line(baseline.index.to_numpy(), baseline["max"].values, "majority", GREY, "dash")
            )
    layout: Figure = {"xaxis": _x_axis(x, values), "yaxis": _y_axis(measure), "showlegend": True}
    caption = largest_change(rows, x, measure) + divergences(rows) if len(rows) else ""
    if rows.duplicated(["series", "x"]).any():
        caption += " Bands span the seeds."
    if distance and x == "depth" and len(rows):
        place = np.log10(distance) if layout["xaxis"].get("type") == "log" else distance
        label = {"x": place, "y": 0, "yref": "y domain", "xanchor": "left", "yanchor": "bottom"}
        layout["annotations"] = [label | {"text": f" distance {distance}", "showarrow": False}]
        layout["shapes"] = [style.rule(distance, 1)]
        if SCORES[measure].percent and len(short := rows[rows.x < distance]):
            best = as_score(short.groupby(["series", "x"])[measure].mean().max(), measure)
            caption = f"Short of the distance, the highest mean is {best}. {caption}"
    return style.figure(
        traces, caption, HEIGHT, meta={"hint": "Click a point to open that run."}, **layout
    )


def heat_figure(
    rows: pd.DataFrame, alphas: Sequence[float], betas: Sequence[str], measure: str
) -> Figure:
    def grid(values: pd.Series) -> Array:
        return values.unstack().reindex(index=betas, columns=alphas).to_numpy(dtype=float)

    cells = rows.assign(row=rows.index).groupby(["series", "x"])
    means = grid(cells[measure].mean()) if len(rows) else np.full((len(betas), len(alphas)), np.nan)
    trace: Trace = {"type": "heatmap", "x": [f"{a:g}" for a in alphas], "y": [*betas], "z": means}
    trace |= {"colorscale": _HEAT, "textfont": {"color": "#1D2330"}, "showscale": False}
    trace |= {"xgap": 2, "ygap": 2, "hoverongaps": False}
    trace["texttemplate"] = f"%{{z:{number_format(measure)}}}"
    trace["hovertemplate"] = "α = %{x}, β = %{y}<extra></extra>"
    caption = ""
    if len(rows):
        trace["customdata"] = grid(cells.row.first())
        caption = best_cell(rows, measure) + divergences(rows)
    category: dict[str, Any] = {"type": "category", "showgrid": False}
    return style.figure(
        [trace], caption, HEIGHT + 60, xaxis=axis("α", **category), yaxis=axis("β", **category)
    )


def degree_figure(rows: pd.DataFrame) -> Figure:
    names = [
        f"{low}+" if np.isinf(high) else "–".join(map(str, sorted({low, high})))
        for low, high in DEGREE_COLUMNS.values()
    ]
    traces, gaps = [], []
    for name, runs, colour, _ in _series(rows):
        for dash, (depth, own) in zip(style.DASHES, runs.groupby("x"), strict=False):
            means = own[list(DEGREE_COLUMNS)].astype(float).mean().to_numpy()
            options = {"mode": "lines+markers", "customdata": [int(own.index[0])] * len(names)}
            traces.append(
                line(names, means, f"{literal(name)}, depth {depth}", colour, dash, **options)
            )
        known = np.flatnonzero(np.isfinite(means))
        ends = [f"{means[at]:.0%} at degree {names[at]}" for at in sorted({known[0], known[-1]})]
        said = f"scores {' and '.join(ends)}"
        if (fit := own.train_accuracy.mean()) < UNFIT_BELOW:  # it may name one class for all
            said = f"fits only {fit:.0%} of its training nodes, so its line says little of degree"
        gaps.append(f"{name} at depth {depth} {said}.")
    if len(rows) and len(known) == 1:
        gaps.insert(0, "All test nodes fall in one band of degrees.")
    x_axis = axis("node degree", type="category")
    return style.figure(
        traces, " ".join(gaps), HEIGHT + 60, xaxis=x_axis, yaxis=_y_axis("test_accuracy")
    )


def published_figure(rows: pd.DataFrame, published: Mapping[str, Mapping[int, float]]) -> Figure:
    """Ours beside the published depth table. Both are on Cora's public split."""
    depths = sorted(set(rows.x))
    traces: list[Trace] = []
    deepest = []
    for name, runs, colour, _ in _series(rows):
        theirs = published[runs.model.iloc[0]]
        traces += _mean_and_spread(name, runs, "test_accuracy", colour, "solid")
        options = {"mode": "lines+markers", "marker": {"symbol": "diamond-open", "size": 8}}
        if is_on_paper := runs.recipe.iloc[0] == "paper":  # nobody has published the rescued GCN
            x, y = zip(*theirs.items(), strict=True)
            title = model_class(runs.model.iloc[0]).title
            traces.append(line(x, y, f"{title}, published", colour, "dot", **options))
        ours = runs[runs.x == COMPARED_AT].test_accuracy.mean()
        beside = f" (published {theirs[COMPARED_AT]:.1%})" if is_on_paper else ""
        deepest.append(f"{name} {ours:.1%}{beside}")
    caption = f"At depth {COMPARED_AT} on Cora's public split: {', '.join(deepest)}."
    return style.figure(
        traces,
        caption,
        HEIGHT,
        meta={"title": "Published and reproduced · Cora, public split"},
        xaxis=_x_axis("depth", depths),
        yaxis=_y_axis("test_accuracy"),
    )


def thumbnails_figure(graph: Graph, by_depth: Mapping[int, tuple[Array, Any]]) -> Figure:
    """`by_depth` holds each run's t-SNE and its scores."""
    pictures = {depth: points for depth, (points, _) in by_depth.items()}
    smvs = {depth: scores["smv"] for depth, (_, scores) in by_depth.items()}
    every = len(graph.drawn) // THUMBNAIL_NODES + 1
    labels, domains = graph.labels[graph.drawn][::every], style.columns(len(pictures), gap=0.012)
    traces: list[Trace] = []
    layout: dict[str, Any] = {"annotations": []}
    for panel, (depth, points) in enumerate(pictures.items(), 1):
        size = 2.6 if len(labels) > 200 else 6
        traces += cloud(labels, fitted(points.astype(np.float32))[::every], panel, size)
        layout |= style.square(panel, domains[panel - 1])
        layout["annotations"].append(heading(f"GCN, depth {depth}", domains[panel - 1]))
    first, last = min(smvs), max(smvs)
    thinned = f", one node in {every}" if every > 1 else ""
    caption = (
        f"t-SNE of the GCN's output at seed 0, coloured by class{thinned}. "
        f"SMV is {smvs[first]:.2f} at depth {first} and {smvs[last]:.2f} at depth {last}."
    )
    meta = style.WIDE | {"classes": class_key(graph)}
    return style.figure(traces, caption, 150, meta=meta, margin=(0, 0, 20, 0), **layout)


def _series(rows: pd.DataFrame) -> list[tuple[str, pd.DataFrame, str, str]]:
    groups = [(str(name), runs) for name, runs in rows.groupby("series", sort=False)]
    names = [runs.model.iloc[0] for _, runs in groups]
    looks = style.line_looks(names)
    if len(set(names)) > _MOST_BY_COLOUR and set(names) <= models().keys():
        looks = [(colour, _kind_of(name)) for name, (colour, _) in zip(names, looks, strict=True)]
    return [(*group, *look) for group, look in zip(groups, looks, strict=True)]


def _kind_of(model: str) -> str:
    """Among many, plain, residual and gated models get a dash each."""
    kind = model_class(model)
    return "solid" if "gate" in kind.plots else "dash" if kind.walk == "skips" else "dot"


def _mean_and_spread(
    name: str, runs: pd.DataFrame, measure: str, colour: str, dash: str, mark: str = "circle"
) -> list[Trace]:
    groups = runs.assign(row=runs.index).groupby("x")
    x, mean = groups.row.first().index.to_numpy(), groups[measure].mean().to_numpy()
    hover, group = f": %{{y:{number_format(measure)}}}<extra></extra>", {"legendgroup": name}
    seeds = style.dots(
        runs.x.to_numpy(), runs[measure].to_numpy(), colour, 4, 0.45, showlegend=False
    )
    seeds |= {"customdata": runs.index.to_numpy(), "text": runs.seed.astype(str).tolist()}
    seeds["hovertemplate"] = f"{literal(name)}, seed %{{text}}{hover}"
    marker = {"size": 9, "symbol": mark}
    means = line(x, mean, literal(name), colour, dash, mode="lines+markers", marker=marker)
    means |= {"customdata": groups.row.first().to_numpy()}
    means["hovertemplate"] = f"{literal(name)}, mean{hover}"
    spread = style.band(
        x, groups[measure].min().to_numpy(), groups[measure].max().to_numpy(), colour
    )
    return [trace | group for trace in (spread, seeds, means)]


def _x_axis(x: str, values: Sequence[Any]) -> dict[str, Any]:
    title = str(SETTINGS[x].title)
    if isinstance(values[0], str | bool):
        return axis(title, type="category")
    low, high = min(values), max(values)
    if low > 0 and high >= 8 * low:
        apart = [high]
        for value in sorted(values, reverse=True):
            if apart[0] > value * (high / low) ** CLOSEST_TICKS:
                apart.insert(0, value)
        return style.log_axis(title, apart, range=np.log10([low / 1.08, high * 1.08]))
    if low == 0 and high >= 100 * min(filter(None, values), default=1):  # too wide for either scale
        return axis(title, type="category", categoryorder="array", categoryarray=list(values))
    margin = 0.02 * (high - low) or 0.5
    ticks = {"tickvals": list(values)} if len(values) <= MOST_TICKS else {}
    return axis(title, range=[low - margin, high + margin], **ticks)


def _y_axis(measure: str) -> dict[str, Any]:
    plain = {"rangemode": "tozero", "exponentformat": "e"}
    return axis(
        SCORES[measure].title,
        **(style.PERCENT if SCORES[measure].percent else plain),
    )
