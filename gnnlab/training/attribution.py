"""What a trained model draws on: which nodes, and which layers."""

from collections import defaultdict
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gnnlab.analysis.filters import hop_weights
from gnnlab.analysis.influence import hops_from, overlap, surroundings, walks
from gnnlab.errors import InputError
from gnnlab.graphs.features import dense
from gnnlab.graphs.graph import Array, Graph
from gnnlab.models.jknet import JKNet
from gnnlab.training.compute import one_core
from gnnlab.training.loop import Outcome
from gnnlab.training.plan import Plan
from gnnlab.training.trainer import Trainer

MOST_INPUT_VALUES = 30_000_000
MODEL_OF_WALK = {"plain": "gcn", "lazy": "resgcn", "teleport": "appnp", "mixture": "jknet"}


def jacobian_influence(last: Tensor, first: Tensor, node: int) -> Array:
    """Σ|∂ last[node] / ∂ first[y]| for each y, as shares (Xu et al. 2018, definition 3.1).

    One backward pass per channel: differentiating their sum would let signs cancel.
    """
    total = torch.zeros(len(first), dtype=torch.float64)
    for value in last[node]:
        total += torch.autograd.grad(value, first, retain_graph=True)[0].abs().sum(dim=1)
    return (total / (total.sum() or 1)).numpy()


def measured_influence(
    graph: Graph, plan: Plan, outcome: Outcome, node: int, walk: str
) -> dict[str, Array]:
    """The trained model's Jacobian influence on a node, beside what its walk predicts."""
    with one_core():
        trainer = Trainer(graph, plan, outcome.weights)
        shown = trace(trainer, trainer.full.x)
        if shown["layer"][0] is trainer.full.x:  # layer 0 is the input, so that needs a gradient
            if np.prod(trainer.full.inputs.shape) > MOST_INPUT_VALUES:
                raise InputError("This graph has too many features to differentiate by them all.")
            shown = trace(trainer, torch.tensor(dense(trainer.full.inputs), requires_grad=True))
        measured = jacobian_influence(shown["representation"][0], shown["layer"][0], node)
    settings = plan.settings
    theory = hop_weights(walk, settings.depth, settings.alpha) @ walks(graph, node, settings.depth)
    theory /= np.sqrt(graph.degrees + 1)  # Â is the walk with these factors
    theory /= theory.sum()
    drawn = surroundings(graph, hops_from(graph, [node]))
    return {
        "nodes": drawn,
        "theory": theory[drawn],
        "measured": measured[drawn],
        "overlap": np.array(overlap(theory, measured)),
    }


def layer_use(graph: Graph, plan: Plan, outcome: Outcome) -> Array:
    """For each node, the mean layer that a trained JKNet's aggregate draws on."""
    with one_core(), torch.no_grad():
        trainer = Trainer(graph, plan, outcome.weights)
        assert isinstance(trainer.model, JKNet)
        use = trainer.model.layer_use(trace(trainer, trainer.full.x)["layer"]).numpy()
    return use @ np.arange(use.shape[1]) / np.maximum(use.sum(axis=1), 1e-30)


def trace(trainer: Trainer, x: Any) -> dict[str, list[Any]]:
    """Everything that the model shows in one pass without dropout, with gradients attached."""
    shown: dict[str, list[Any]] = defaultdict(list)
    model = trainer.model.eval()
    model.watcher = lambda name, value: shown[name].append(value)
    shown["output"].append(model(x, trainer.full.adj))
    shown["representation"].append(shown["output"][0])  # first only if the model showed none
    model.watcher = None
    return shown


def attention_at(graph: Graph, plan: Plan, outcome: Outcome, node: int) -> dict[str, Array]:
    """The attention on a node's incoming edges, by layer, averaged over heads."""
    with one_core():
        trainer, layers = Trainer(graph, plan, outcome.weights), []
        edges = trainer.full.adj.edges
        incoming = np.flatnonzero(edges.targets == node)

        def watch(name: str, value: Any) -> None:
            if name == "attention":
                layers.append(value.numpy()[incoming].mean(axis=1))

        trainer.evaluate(watch)
    return {"sources": edges.sources[incoming], "weights": np.array(layers)}


def learned_hop_weights(graph: Graph, plan: Plan, outcome: Outcome) -> Array:
    with one_core(), torch.no_grad():
        trainer = Trainer(graph, plan, outcome.weights)
        return trace(trainer, trainer.full.x)["hop weights"][0].detach().numpy().astype(np.float64)
