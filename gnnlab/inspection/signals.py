"""How the signal and its gradient fare from layer to layer."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F  # noqa: N812
from torch import Tensor

from gnnlab.analysis.measures import dead_share
from gnnlab.analysis.rows import is_finite, rescaled, row_lengths
from gnnlab.analysis.spectrum import fading_rate
from gnnlab.graphs.graph import Array, Graph, Matrix, fixed_vectors
from gnnlab.inspection.look import as_array, as_it_is, look
from gnnlab.training.loop import Outcome
from gnnlab.training.plan import Plan


@dataclass(frozen=True)
class Signals:
    """By layer."""

    norm: Array
    distance: Array  # to the nearest subspace that its propagation may collapse onto
    dead_units: Array  # the share of channels that are zero for every node
    dead_rows: Array  # the share of nodes that are zero in every channel
    gradient: Array


def signals(graph: Graph, plan: Plan, outcome: Outcome | None) -> Signals:
    seen = look(graph, plan, outcome, as_it_is, gradients=True)
    task, layers, logits = seen.network.full, seen.trace.layers, seen.evaluation.logits
    loss = F.cross_entropy(logits[task.train], task.labels[task.train])
    learned = [h for h in layers if isinstance(h, Tensor) and h.requires_grad]
    slopes = torch.autograd.grad(loss, learned, materialize_grads=True) if learned else ()
    gradients = {id(h): float(g.double().norm()) for h, g in zip(learned, slopes, strict=True)}
    graph = task.real
    limits = [fixed_vectors(graph.components, graph.degrees + 1.0)]
    if plan.model.reads != "a_hat":  # attention and means tend to equal rows
        limits.append(fixed_vectors(graph.components, np.ones(graph.num_nodes)))
    rows = [(*_sizes(as_array(h, task), limits), gradients.get(id(h), np.nan)) for h in layers]
    return Signals(*np.array(rows).T)


def contraction(graph: Graph, plan: Plan, outcome: Outcome) -> Array:
    """Oono and Suzuki's bound on each layer's distance, as a share of layer 0's; or nothing."""
    network = look(graph, plan, outcome).network
    if (gains := network.model.gains()) is None or plan.settings.virtual_node:
        return np.empty(0)
    return np.cumprod([1.0, *(fading_rate(network.full.graph) * np.array(gains))])


def _sizes(layer: Matrix, limits: list[sp.csr_array]) -> tuple[float, ...]:
    if not is_finite(layer):
        return (np.nan,) * 4
    x, peak = rescaled(layer)
    norm = float(np.linalg.norm(row_lengths(x)))
    if sp.issparse(x):
        distance = np.sqrt(max(norm**2 - max((one.T @ x).power(2).sum() for one in limits), 0))
    else:
        distance = min(np.linalg.norm(x - one @ (one.T @ x)) for one in limits)
    return peak * norm, peak * float(distance), dead_share(layer.T), dead_share(layer)
