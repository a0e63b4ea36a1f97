"""One run at one epoch: t-SNE, the true-scale view and the curves."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gnnlab.experiments.diagnosis import Diagnosis, diagnose
from gnnlab.figures import style
from gnnlab.figures.nodes import class_key, named_cloud, sample_note
from gnnlab.figures.style import GREY, Figure, axis, heading, line, on
from gnnlab.graphs.graph import Array, Graph
from gnnlab.graphs.layout import fitted
from gnnlab.training.frames import Frame
from gnnlab.training.history import column
from gnnlab.training.naming import full_name
from gnnlab.training.plan import Plan

HEIGHT = 450
_TSNE, _TRUE_SCALE = (0, 0.58), (0.62, 1)
_PICTURES, _CURVES = (0.33, 0.95), (0, 0.25)


class Shown(NamedTuple):
    """A run on screen."""

    title: str  # what sets it apart from the other
    graph: Graph
    plan: Plan
    recording: Any  # until it is there, its training


def about(runs: Sequence[Shown]) -> dict[str, Any]:
    """The `meta` that names some finished runs."""
    return {
        "title": " vs ".join(full_name(run.plan) for run in runs),
        "runs": [_scored(run.plan, run.recording.outcome.test_accuracy) for run in runs],
    }


def _scored(plan: Plan, test_accuracy: float) -> str:
    return f"{full_name(plan)}: test accuracy {test_accuracy:.1%}."


def finished_panel(run: Shown, tsne: Array, results: tuple[Any, ...] | None) -> Figure:
    outcome = run.recording.outcome
    picture = run.graph, run.plan, outcome.frame, outcome.history, tsne, outcome.best_epoch
    diagnosis = None if results is None else diagnose(*results)
    return run_panel(*picture, HEIGHT, diagnosis, outcome.test_accuracy)


def run_panel(
    graph: Graph,
    plan: Plan,
    frame: Frame | None,
    history: Array,
    tsne: Array | None = None,
    tsne_epoch: int | None = None,
    height: int = HEIGHT,
    diagnosis: Diagnosis | None = None,
    test_accuracy: float | None = None,
) -> Figure:
    """`tsne` may be of an earlier epoch than `frame`; its title says which."""
    traces: list[style.Trace] = []
    title = "t-SNE" if frame is None else "PCA, until t-SNE is ready"
    if frame is None:  # one invisible point: without any, the browser compiles its shaders again
        traces = [{"type": "scattergl", "x": [9], "y": [9], "mode": "markers", "showlegend": False}]
    else:
        if tsne is not None:
            title = f"t-SNE at epoch {tsne_epoch}" if plan.trains else "t-SNE"
        points = fitted(frame.true_scale if tsne is None else tsne)
        for panel, cloud in enumerate((points, frame.true_scale), 1):
            traces += named_cloud(graph, cloud, frame.predictions, panel, _visible(cloud))
    meta = {"glide": True, "title": full_name(plan), "classes": class_key(graph)}
    if test_accuracy is not None:
        meta["runs"] = [_scored(plan, test_accuracy)]
    elif frame is not None and len(history):
        reached = column(history, "val_accuracy")[-1]
        meta["runs"] = [f"{full_name(plan)}: validation {reached:.1%} at epoch {frame.epoch}."]
    caption = "" if frame is None else observation(graph, plan, frame)
    if diagnosis is not None:
        meta["lead"], caption = f"{diagnosis.headline}.", f"{diagnosis.points} {caption}"
    pictures: tuple[float, float] = _PICTURES
    layout: dict[str, Any] = {"shapes": [unit_circle(2)]}
    if plan.trains:
        traces += _curves(graph, plan, history)
        epochs = axis("epoch", range=[0, _last_epoch(plan, history)])
        layout |= style.axes(3, epochs, axis(domain=list(_CURVES), dtick=0.5, **style.PERCENT))
        layout["shapes"] += [] if frame is None else [style.rule(frame.epoch, 3)]
    else:
        pictures = (0, _PICTURES[1])
    return style.figure(
        traces,
        caption,
        height,
        margin=(38, 8, 4, 34),
        meta=meta,
        annotations=[
            heading(title, _TSNE, pictures[1]),
            heading("True scale", _TRUE_SCALE, pictures[1]),
        ],
        legend=style.legend_at(0, _CURVES[1]),
        **style.square(1, _TSNE, pictures),
        **style.square(2, _TRUE_SCALE, pictures),
        **layout,
    )


def unit_circle(panel: int) -> dict[str, object]:
    """The yardstick of a true-scale view."""
    frame = {"xref": on(panel)["xaxis"], "yref": on(panel)["yaxis"], "layer": "below"}
    box = {"x0": -1, "x1": 1, "y0": -1, "y1": 1}
    return {"type": "circle", "line": {"color": style.FAINT, "width": 1.5}, **frame, **box}


def observation(graph: Graph, plan: Plan, frame: Frame) -> str:
    spread = frame.spread
    smv = f"SMV {spread.smv:.2f}{' over all its layers' if plan.model.jumps else ''}"
    share = style.part(spread.dead)
    dead = f" {share} are dead: all zero." if spread.dead >= 0.005 else ""
    dot = _one_dot(graph, frame)
    if not frame.embeddings.any():
        text = "Collapsed: every node has the same embedding, so both pictures are one point."
    elif spread.on_a_line and spread.parallel and dead:
        text = f"Collapsed: {share} of the nodes are dead (all zero), and the rest parallel."
    elif spread.on_a_line and spread.parallel:
        text = f"Collapsed: the nodes are parallel ({smv}), however t-SNE spreads them."
    elif spread.collapsed(graph.num_classes):
        text = f"Collapsed: the nodes differ almost only along one line.{dead}"
    elif spread.parallel:
        text = f"Nearly parallel: only small differences between the nodes are left.{dead}"
    elif dot:
        text = f"Collapsed in the largest component, though not as a whole ({smv}).{dead}"
    else:
        text = f"Not collapsed: the nodes point in different directions ({smv}).{dead}"
    return text + dot + sample_note(graph)


def _one_dot(graph: Graph, frame: Frame) -> str:
    """Beside a cloud that has shrunk to a dot, a few other dots would look as large as it."""
    if graph.num_components == 1:
        return ""
    inside = graph.components[graph.drawn] == np.bincount(graph.components).argmax()
    size = 0.1 if frame.spread.parallel else 0.02
    is_dot = inside.mean() > 0.75 and np.ptp(frame.true_scale[inside], axis=0).max() < size
    if is_dot and np.ptp(frame.true_scale, axis=0).max() > 0.3:
        return f" One dot is {inside.sum():,} nodes; the rest have no path to them."
    return ""


def _visible(points: Array) -> float | None:
    """A cloud that has shrunk to a point gets a marker that the back row can see."""
    return 11 if np.abs(points).max() < 0.02 else None


def _last_epoch(plan: Plan, history: Array) -> int:
    """Under a stopping rule the limit may be far off, so the axis grows in rare, large steps."""
    reached = column(history, "epoch").max(initial=0)
    return min(plan.settings.epochs, int(250 * 2 ** np.ceil(np.log2(max(reached / 250, 1)))))


def _curves(graph: Graph, plan: Plan, history: Array) -> list[style.Trace]:
    colour, epochs = style.model_colour(plan.settings.model), column(history, "epoch")
    hover = {"hovertemplate": "epoch %{x}: %{y:.1%}"} | on(3)
    baseline, ends = graph.majority_share(graph.split.val), [0, plan.settings.epochs]
    return [
        line(epochs, column(history, "val_accuracy"), "validation", colour, **hover),
        line(epochs, column(history, "train_accuracy"), "training", colour, "dot", **hover),
        line(ends, [baseline] * 2, f"majority {baseline:.0%}", GREY, "dash", **hover),
    ]
