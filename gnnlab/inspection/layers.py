"""A finished run's layers: their embeddings, measures and pictures."""

from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import count

import numpy as np

from gnnlab.analysis.measures import Smoothness, smoothness
from gnnlab.analysis.projections import aligned, true_scale, tsne
from gnnlab.analysis.rows import is_finite, row_lengths
from gnnlab.errors import InputError
from gnnlab.graphs.features import dense
from gnnlab.graphs.graph import Array, Graph, Matrix
from gnnlab.inspection.look import as_array, look
from gnnlab.models.kernels.sparse import Features
from gnnlab.training.loop import Outcome
from gnnlab.training.plan import Plan
from gnnlab.training.task import Task

OF_SOME_MODELS = ("energy", "gate")  # beside the measures, where a model plots them


@dataclass(frozen=True)
class LayerReport:
    """The lists and arrays have one entry per layer, from layer 0."""

    smoothness: list[Smoothness]
    representation: Smoothness  # what the classifier reads, which need not be the last layer
    true_scale: Array  # (layers, drawn nodes, 2)
    energy: Array  # Dirichlet's, not divided by ‖H‖²
    gate: Array  # how far it is open on average; NaN where there is none

    def along(self, name: str) -> Array:
        """One measure, or the energy or the gate, by layer."""
        if name in OF_SOME_MODELS:
            return getattr(self, name)
        return np.array([getattr(layer, name) for layer in self.smoothness])


def measured(h: Features, task: Task) -> Smoothness:
    layer = as_array(h, task)
    if layer is task.real_inputs:
        return _measured_inputs(task)
    if not is_finite(layer):
        return Smoothness(*(np.nan for _ in fields(Smoothness)))
    return smoothness(layer, task.real)


def layer_report(graph: Graph, plan: Plan, outcome: Outcome) -> LayerReport:
    views: list[Array] = []

    def of_layer(h: Features, task: Task) -> tuple[Smoothness, float]:
        layer, found = as_array(h, task), measured(h, task)
        views.append(true_scale(_drawn(graph, layer), like=views[-1] if views else None))
        return found, found.dirichlet * float(np.sum(row_lengths(layer.astype(np.float64)) ** 2))

    seen = look(graph, plan, outcome, of_layer, of_gate=lambda gate: float(gate.mean()))
    trace = seen.trace
    ungated = [np.nan] * (len(views) - len(trace.gates))  # layer 0 may come before the first gate
    return LayerReport(
        [found for found, _ in trace.layers],
        measured(seen.evaluation.representation, seen.network.full),
        np.array(views, dtype=np.float16),
        energy=np.array([energy for _, energy in trace.layers]),
        gate=np.array(ungated + trace.gates),
    )


def embeddings(graph: Graph, plan: Plan, outcome: Outcome, layer: int | None = None) -> Matrix:
    """One layer's output, or the last representation."""
    numbers = count()
    seen = look(
        graph, plan, outcome, lambda h, t: as_array(h, t).copy() if next(numbers) == layer else None
    )
    if layer is None:
        return seen.evaluation.representation.numpy()
    last = len(seen.trace.layers) - 1
    if not (isinstance(layer, int | np.integer) and 0 <= layer <= last):
        raise InputError(f"layer must be a whole number from 0 to {last}, not {layer!r}.")
    return seen.trace.layers[layer]


def final_tsne(graph: Graph, plan: Plan, outcome: Outcome) -> Array:
    """From the embeddings alone, so it is the same every time."""
    return tsne(_drawn(graph, embeddings(graph, plan, outcome))).astype(np.float32)


def layer_tsne(graph: Graph, plan: Plan, outcome: Outcome, layer: int) -> tuple[int, Array]:
    """That layer, or the last if there are fewer, and its picture, turned like all the others."""
    layer = min(layer, len(look(graph, plan, outcome).trace.layers) - 1)
    points = tsne(_drawn(graph, embeddings(graph, plan, outcome, layer)))
    return layer, aligned(points - points.mean(axis=0), outcome.frame.true_scale).astype(np.float32)


def _drawn(graph: Graph, layer: Matrix) -> Matrix:
    rows = layer[graph.drawn]
    return rows if is_finite(rows) else np.nan_to_num(dense(rows))


@lru_cache(maxsize=3)
def _measured_inputs(task: Task) -> Smoothness:
    return smoothness(task.real_inputs, task.real)
