"""One pass through a run's model. Whatever looks inside one starts here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from gnnlab.compute import one_core
from gnnlab.graphs.features import dense
from gnnlab.graphs.graph import Graph, Matrix
from gnnlab.models.kernels.sparse import Features
from gnnlab.models.trace import Trace
from gnnlab.training.loop import Outcome
from gnnlab.training.network import Evaluation, Network
from gnnlab.training.plan import Plan
from gnnlab.training.task import Task


@dataclass(frozen=True)
class Look:
    network: Network
    trace: Trace
    evaluation: Evaluation


def look(
    graph: Graph,
    plan: Plan,
    outcome: Outcome | None,
    of_layer: Callable[[Features, Task], Any] = lambda h, task: None,
    gradients: bool = False,
    by_features: bool = False,
    **others: Callable[[Tensor], Any],
) -> Look:
    """At the chosen epoch or, without an outcome, before training. See `Trace` for the functions.

    With `by_features`, gradients reach the features themselves, which are made dense for that.
    """
    with one_core():
        network = Network(graph, plan, None if outcome is None else outcome.weights)
        task = network.full
        for module in network.model.modules() if outcome is None else ():
            if isinstance(module, nn.BatchNorm1d):  # it has no statistics yet, so it takes these
                module.running_mean = module.running_var = None
        x = torch.tensor(dense(task.inputs), requires_grad=True) if by_features else None
        trace = Trace(lambda h: of_layer(h, task), **others)  # type: ignore[arg-type]
        return Look(network, trace, network.evaluate(trace, x, gradients))


def as_it_is(h: Features, task: Task) -> Features:
    return h


def as_array(h: Features, task: Task) -> Matrix:
    """The real nodes' rows. Without dropout, the only sparse layer is the input itself."""
    if not isinstance(h, Tensor) or h is task.x:
        return task.real_inputs
    return h.detach().numpy()[: task.real.num_nodes]
