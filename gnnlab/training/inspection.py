"""Look inside a finished run: its layers' embeddings, measures and pictures."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from torch import Tensor

from gnnlab.analysis.projections import aligned, true_scale, tsne
from gnnlab.analysis.rows import is_finite
from gnnlab.analysis.smoothness import Smoothness, smoothness
from gnnlab.errors import InputError
from gnnlab.graphs.features import dense
from gnnlab.graphs.graph import Array, Graph, Matrix
from gnnlab.models.operators import Features
from gnnlab.training.compute import one_core
from gnnlab.training.loop import Outcome
from gnnlab.training.plan import Plan
from gnnlab.training.task import Task
from gnnlab.training.trainer import Trainer


@dataclass(frozen=True)
class LayerReport:
    measures: dict[str, Array]  # one value per layer, from layer 0
    true_scale: Array  # (layers, drawn nodes, 2)


def as_array(h: Features) -> Matrix:
    return h.detach().numpy() if isinstance(h, Tensor) else h.to_scipy()


def walk_layers(trainer: Trainer, visit: Callable[[Matrix], object]) -> list[float]:
    """Pass each layer to `visit` as it is computed, so that only one is in memory.

    Returns how far each gate on the way was open, on average.
    """
    gates = []

    def watch(name: str, value: Any) -> None:
        if name == "layer":
            visit(trainer.full.inputs if value is trainer.full.x else as_array(value))
        elif name == "gate":
            gates.append(float(value.mean()))

    trainer.evaluate(watch)
    return gates


def measure(layer: Matrix, task: Task) -> Smoothness:
    if layer is task.inputs:
        return _measure_inputs(task)
    if not is_finite(layer):
        return Smoothness(np.nan, np.nan, np.nan)
    return smoothness(layer, task.graph)


def layer_report(graph: Graph, plan: Plan, outcome: Outcome) -> LayerReport:
    measures: dict[str, list[float]] = defaultdict(list)
    views: list[Array] = []
    with one_core():
        trainer = Trainer(graph, plan, outcome.weights)

        def visit(layer: Matrix) -> None:
            for name, value in asdict(measure(layer, trainer.full)).items():
                measures[name].append(value)
            if "energy" in plan.model.plots:
                squares = np.square(dense(layer), dtype=np.float64).sum()
                measures["energy"].append(measures["dirichlet"][-1] * squares)
            views.append(true_scale(_drawn(graph, layer), like=views[-1] if views else None))

        if gates := walk_layers(trainer, visit):  # layer 0 may come before the first gate
            measures["gate"] = [np.nan] * (len(views) - len(gates)) + gates
    return LayerReport(
        {name: np.array(values) for name, values in measures.items()},
        np.array(views, dtype=np.float16),
    )


def embeddings(graph: Graph, plan: Plan, outcome: Outcome, layer: int | None = None) -> Matrix:
    """One layer's output, or the last representation."""
    with one_core():
        trainer = Trainer(graph, plan, outcome.weights)
        if layer is None:
            return as_array(trainer.evaluate().representation)
        found: list[Matrix | None] = []
        walk_layers(trainer, lambda h: found.append(h if len(found) == layer else None))
    wanted = (
        found[layer] if isinstance(layer, int | np.integer) and 0 <= layer < len(found) else None
    )
    if wanted is None:
        raise InputError(f"layer must be a whole number from 0 to {len(found) - 1}, not {layer!r}.")
    return wanted.copy()


def final_tsne(graph: Graph, plan: Plan, outcome: Outcome, layer: int | None = None) -> Array:
    """From the embeddings alone, so it is the same every time."""
    points = tsne(_drawn(graph, embeddings(graph, plan, outcome, layer)))
    if layer is not None:  # turn every layer's picture the same way
        points = aligned(points - points.mean(axis=0), outcome.frame.true_scale)
    return points.astype(np.float32)


def _drawn(graph: Graph, layer: Matrix) -> Matrix:
    rows = layer[graph.drawn]
    return rows if is_finite(rows) else np.nan_to_num(dense(rows))


@lru_cache(maxsize=3)
def _measure_inputs(task: Task) -> Smoothness:
    return smoothness(task.inputs, task.graph)
