"""What a trained model draws on: which nodes, which edges, and which layers."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from gnnlab.analysis.filters import hop_weights
from gnnlab.analysis.influence import hops_from, overlap, surroundings, walks
from gnnlab.errors import InputError
from gnnlab.graphs.graph import Array, Graph
from gnnlab.inspection.look import as_it_is, look
from gnnlab.training.loop import Outcome
from gnnlab.training.plan import Plan
from gnnlab.training.task import tasks_for

MOST_INPUT_VALUES = 30_000_000


@dataclass(frozen=True)
class Influence:
    nodes: Array  # the drawn ones
    theory: Array
    measured: Array
    overlap: float


@dataclass(frozen=True)
class Attended:
    sources: Array  # of a node's incoming edges, itself included; a virtual node is past the last
    weights: Array  # (layers, sources), averaged over heads
    peaks: Array  # likewise, the most that any one head pays


def jacobian_sums(last: Tensor, first: Tensor, node: int) -> Array:
    """Σ|∂ last[node] / ∂ first[y]| for each y (Xu et al. 2018, definition 3.1).

    One backward pass per channel: differentiating their sum would let signs cancel.
    """
    total = torch.zeros(len(first), dtype=torch.float64)
    for value in last[node]:
        total += torch.autograd.grad(value, first, retain_graph=True)[0].abs().sum(dim=1)
    return total.numpy()


def jacobian_at(graph: Graph, plan: Plan, outcome: Outcome, node: int) -> Array:
    """How strongly each node's layer 0 moves one node's last representation."""
    seen = look(graph, plan, outcome, as_it_is, gradients=True)
    first = seen.trace.layers[0]
    if not (isinstance(first, Tensor) and first.requires_grad):  # layer 0 is the input itself
        if np.prod(first.shape) > MOST_INPUT_VALUES:
            raise InputError("This graph has too many features to differentiate by them all.")
        seen = look(graph, plan, outcome, as_it_is, gradients=True, by_features=True)
    return jacobian_sums(seen.evaluation.representation, seen.trace.layers[0], node)[
        : graph.num_nodes
    ]


def measured_influence(
    graph: Graph, plan: Plan, outcome: Outcome, node: int, walk: str
) -> Influence:
    """The trained model's Jacobian influence on a node, beside what its walk predicts."""
    measured, settings = jacobian_at(graph, plan, outcome, node), plan.settings
    measured /= measured.sum() or 1
    theory = hop_weights(walk, settings.depth, settings.alpha) @ walks(graph, node, settings.depth)
    theory /= np.sqrt(graph.degrees + 1)  # Â is the walk with these factors
    theory /= theory.sum()
    drawn = surroundings(graph, hops_from(graph, [node]))
    return Influence(drawn, theory[drawn], measured[drawn], float(overlap(theory, measured)))


def layer_use(graph: Graph, plan: Plan, outcome: Outcome) -> Array:
    """For each node, the mean layer that a trained JKNet's aggregate draws on."""
    seen = look(graph, plan, outcome, as_it_is)
    with torch.no_grad():
        use = seen.network.model.layer_use(seen.trace.layers).numpy()  # type: ignore[operator]
    use = use[: graph.num_nodes]
    return use @ np.arange(use.shape[1]) / np.maximum(use.sum(axis=1), 1e-30)


def attention_at(graph: Graph, plan: Plan, outcome: Outcome, node: int) -> Attended:
    edges = tasks_for(graph, plan.settings)[1].adj.edges
    incoming = np.flatnonzero(edges.targets == node)
    seen = look(graph, plan, outcome, of_attention=lambda all: all.numpy()[incoming])
    by_layer = seen.trace.attention  # each (sources, heads)
    means, peaks = [one.mean(axis=1) for one in by_layer], [one.max(axis=1) for one in by_layer]
    return Attended(edges.sources[incoming], np.array(means), np.array(peaks))


def learned_hop_weights(graph: Graph, plan: Plan, outcome: Outcome) -> Array:
    model = look(graph, plan, outcome).network.model
    return model.get_parameter("hop_weights").detach().double().numpy()
