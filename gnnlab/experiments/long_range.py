"""How little of a far signal arrives, and what it costs to let more through."""

from dataclasses import dataclass

import numpy as np

from gnnlab.analysis.diffusion import STEPS, Diffusion
from gnnlab.analysis.influence import hops_from, surroundings
from gnnlab.analysis.resistance import resistance, sensitivity
from gnnlab.analysis.spectrum import slowest_pattern
from gnnlab.graphs.graph import Array, Graph, subgraph
from gnnlab.graphs.shortcuts import added_edges, check_rewirable, widen_the_gap, with_edges
from gnnlab.inspection.attribution import jacobian_at
from gnnlab.settings import Settings
from gnnlab.training.loop import Outcome
from gnnlab.training.plan import Plan
from gnnlab.training.task import tasks_for

CROSSING_STEPS = 64
PERCENTS = (0, 1, 2, 5, 10, 15, 25, 40)
SIDE_STEPS = tuple(k for k in STEPS if k <= 256)
SIDE_DRAWS, SIDE_NOISE = 64, 2.0


@dataclass(frozen=True)
class Crossing:
    nodes: Array  # the drawn ones
    added: Array  # edges among those
    values: Array  # (steps, drawn): an impulse at the source
    arrived: Array  # by step, at the target: (Âᵏ)ᵤᵥ
    stayed: Array  # by step, at the source
    hops: float
    resistance: float
    virtual_node: bool


@dataclass(frozen=True)
class Measured:
    """The source's share of all influence on the target."""

    theory: float  # under plain propagation over `steps`
    jacobian: float
    test_accuracy: float
    steps: int


@dataclass(frozen=True)
class Trade:
    """Arrays have one row for each of PERCENTS."""

    nodes: Array
    added: Array  # edges, in their order
    counts: Array  # how many of them there are
    resistance: Array
    arrived: Array  # (Âᵏ)ᵤᵥ at the chosen depth
    gap: Array  # 1 − λ₂
    sides: Array  # (…, SIDE_STEPS): the accuracy of telling the two sides apart


def crossing(graph: Graph, on: Settings, target: int, source: int, steps: int) -> Crossing:
    """On the graph as its remedies leave it."""
    seen, pair = tasks_for(graph, on)[1].graph, np.array([target, source])
    nodes = surroundings(graph, hops_from(graph, pair))
    added = added_edges(graph, on.rewire) if on.rewire else np.empty((0, 2), dtype=int)
    values = sensitivity(seen, source, steps, np.concatenate([nodes, pair]))
    return Crossing(
        nodes,
        added[np.isin(added, nodes).all(axis=1)],
        values[:, :-2].astype(np.float32),
        arrived=values[:, -2],
        stayed=values[:, -1],
        hops=float(hops_from(seen, [target])[0, source]),
        resistance=resistance(seen, target, source),
        virtual_node=on.virtual_node,
    )


def measured_share(
    graph: Graph, plan: Plan, outcome: Outcome, target: int, source: int, steps: int
) -> Measured:
    seen, real = tasks_for(graph, plan.settings)[1].graph, np.arange(graph.num_nodes)
    theory = sensitivity(seen, target, steps, real)[-1]
    found = jacobian_at(graph, plan, outcome, target)
    shares = (float(one[source] / (one.sum() or 1)) for one in (theory, found))
    return Measured(next(shares), next(shares), outcome.test_accuracy, steps)


def trade(graph: Graph, target: int, source: int, depth: int) -> Trade:
    """Within the component of the two nodes, as more and more edges are added to it."""
    check_rewirable(graph)
    nodes = np.flatnonzero(graph.components == graph.components[target])
    part, (u, v) = subgraph(graph, nodes), np.searchsorted(nodes, [target, source]).tolist()
    added = widen_the_gap(part.adjacency, round(PERCENTS[-1] / 100 * part.num_edges))
    counts = np.minimum([round(percent / 100 * part.num_edges) for percent in PERCENTS], len(added))
    pattern = slowest_pattern(Diffusion(part))[1] / np.sqrt(part.degrees + 1)
    sides = np.where(np.argsort(np.argsort(pattern)) < len(nodes) / 2, -1.0, 1.0)
    rows = []
    for count in counts:
        shorter = with_edges(part, added[:count])
        arrived = sensitivity(shorter, v, depth, np.array(u))[-1]
        gap = 1 - slowest_pattern(Diffusion(shorter))[0]
        rows.append((resistance(shorter, u, v), arrived, gap, _side_accuracy(shorter, sides)))
    drawn = surroundings(graph, hops_from(graph, [target, source]))
    columns = map(np.array, zip(*rows, strict=True))
    return Trade(np.intersect1d(drawn, nodes), nodes[added], counts, *columns)


def _side_accuracy(graph: Graph, sides: Array) -> Array:
    """Each node shows its side as ±1, in noise. After k steps, its sign is its guess."""
    noise = np.random.default_rng(0).normal(0, SIDE_NOISE, (len(sides), SIDE_DRAWS))
    x, found = sides[:, None] + noise, []
    for k in range(SIDE_STEPS[-1] + 1):
        if k in SIDE_STEPS:
            found.append(np.mean(x * sides[:, None] > 0))
        x = graph.a_hat @ x
    return np.array(found)
