"""How a user's module moves values along edges, measured from its gradients.

Where each layer's Jacobian at one node is that of Âᵏ, or of APPNP's mixture, and nothing goes
around a layer, a diagnosis can repeat the model's propagation without its weights.
"""

from contextlib import ExitStack, suppress
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn

from gnnlab.analysis.filters import hop_weights
from gnnlab.analysis.influence import hops_from, hub
from gnnlab.analysis.resistance import sensitivity
from gnnlab.errors import InputError
from gnnlab.graphs.graph import Array, Graph
from gnnlab.models.adjacency import Adjacency
from gnnlab.models.base import Walk
from gnnlab.models.wrapped.wrapper import Wrapper
from gnnlab.settings import MAX_DEPTH

TOLERANCE = 1e-4
# Models that read x as ids, or change a layer in place, cannot be differentiated as they are here.
_NO_GRADIENT = (RuntimeError, AttributeError, InputError)


class Propagation(NamedTuple):
    walk: Walk
    depth: int
    alpha: float | None = None


def measured_propagation(model: Wrapper, graph: Graph, x: Any, adj: Adjacency) -> Propagation:
    layout = model.layout_of(x, adj) if model.named_layers else model.layout
    parts = [model.module.get_submodule(name) for name in layout.layers]
    declared = [_attribute(part, "K", int) for part in parts]
    counted = Propagation("unknown", sum(steps or 1 for steps in declared) or 1)
    if not layout.chained:
        return counted
    with suppress(*_NO_GRADIENT), torch.enable_grad():
        stops = [x.detach().requires_grad_().view_as(x)]
        output = model.watched(layout, stops[0], adj, stops.append)
        stops[-1] = output  # the last stretch includes the classifier, and whatever that reads
        around: list[Any] = (
            [None, *parts] if parts else [None, None]
        )  # the first stretch leads up to layer 0
        node = hub(graph)
        most = max(MAX_DEPTH, *filter(None, declared), 0)
        powers = sensitivity(graph, node, most, np.arange(graph.num_nodes))
        rows = [_influence(first, last, node) for first, last in pairwise(stops)]
        steps = [_step(row, powers, part) for row, part in zip(rows, around, strict=True)]
        moving = [step for step in steps if step is None or step.depth]
        if None not in moving and not _has_skips(stops):
            known = [step for step in moving if step]
            if not (known or layout.take_edges):  # else a gate may only be closed so far
                return counted._replace(walk="none")
            if len(known) == 1 or {step.walk for step in known} == {"plain"}:
                return known[0]._replace(depth=sum(step.depth for step in known))
        hops = hops_from(graph, [node])[0]
        reaches = [int(hops[(row > 0) & np.isfinite(hops)].max(initial=0)) for row in rows]
        if sum(reaches) > counted.depth:  # its layers are fewer than its steps
            # To reach everything at once, a layer may only have a norm over all nodes.
            is_local = not layout.take_edges or max(reaches) < hops[np.isfinite(hops)].max()
            steps_taken = sum(reaches) if is_local else _reach_on_a_path(model, x)
            return Propagation("unknown", max(counted.depth, steps_taken, _rounds(model, x, adj)))
    return counted


def _reach_on_a_path(model: Wrapper, x: Tensor) -> int:
    """The hops that it takes where there is room for them; 0 if it does not follow the path."""
    nodes = max(len(x), 2 * MAX_DEPTH)
    path = sp.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(nodes, nodes), format="csr")
    rows = x.detach()[torch.arange(nodes) % len(x)].requires_grad_()
    with suppress(*_NO_GRADIENT):
        alone, along = (
            np.flatnonzero(_influence(rows, model.scores(rows, Adjacency(edges)), 0)).max(initial=0)
            for edges in (sp.csr_array(path.shape), path)
        )
        if alone == 0:  # else it has edges of its own, or a norm over all nodes
            return int(along)
    return 0


def _rounds(model: Wrapper, x: Any, adj: Adjacency) -> int:
    """How often PyG's layers pass messages in one forward."""
    calls: list[None] = []
    with ExitStack() as hooks, torch.no_grad():
        for part in model.module.modules():
            if hook := getattr(part, "register_propagate_forward_hook", None):
                hooks.enter_context(hook(lambda *_: calls.append(None)))
        model(x, adj)
    return len(calls)


def _influence(first: Tensor, last: Tensor, node: int) -> Array:
    """How strongly each node's row of `first` moves one node's row of `last`."""
    if last is first:
        return (np.arange(len(first)) == node).astype(float)
    mixed = last[node] @ torch.randn(last.shape[1])
    (slope,) = torch.autograd.grad(mixed, first, retain_graph=True, materialize_grads=True)
    return slope.flatten(1).norm(p=1, dim=1).double().numpy()


def _step(row: Array, powers: Array, part: nn.Module | None) -> Propagation | None:
    """The walk that explains the row, if one does."""
    steps, alpha = _attribute(part, "K", int), _attribute(part, "alpha", float)
    candidates = [Propagation("plain", k) for k in ([steps] if steps else range(MAX_DEPTH + 1))]
    if steps and alpha:
        candidates.append(Propagation("teleport", steps, alpha))
    for one in candidates if row.any() else ():
        expected = hop_weights(one.walk, one.depth, one.alpha or 0) @ powers[: one.depth + 1]
        if np.abs(row / row.max() - expected / expected.max()).max() < TOLERANCE:
            return one
    return None


def _has_skips(stops: list[Tensor]) -> bool:
    """Whether autograd finds a way from one stop to any but the one before it."""
    places = {stop.grad_fn for stop in stops}
    for first, last in pairwise(stops):
        waiting, seen = [last.grad_fn], {None, first.grad_fn}
        while waiting:
            if (step := waiting.pop()) is not None and step not in seen:
                if step in places and step is not last.grad_fn:
                    return True
                seen.add(step)
                waiting += [earlier for earlier, _ in step.next_functions]
    return False


def _attribute(part: nn.Module | None, name: str, kind: type) -> Any:
    values = (getattr(inner, name, None) for inner in (part.modules() if part is not None else ()))
    return next((value for value in values if type(value) is kind), None)
