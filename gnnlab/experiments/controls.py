"""The experiments behind a diagnosis: probes in the place of the model, and second tries."""

import math
from collections import ChainMap
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from gnnlab.analysis.diagnosis import HEALTHY, Controls, Evidence, causes_of, is_clear
from gnnlab.analysis.filters import hop_weights, lazier
from gnnlab.analysis.nearby import nearby_accuracy
from gnnlab.analysis.probe import Probed, Prober
from gnnlab.experiments.run_jobs import Sliced, Training
from gnnlab.graphs.graph import Graph
from gnnlab.graphs.shortcuts import MOST_REWIRED_EDGES
from gnnlab.jobs.job import Job, Priority
from gnnlab.settings import MAX_DEPTH, Settings
from gnnlab.training.loop import Checkpoint, Outcome, advance
from gnnlab.training.plan import Plan
from gnnlab.training.recipes import Stopping
from gnnlab.training.task import Task, task_settings, tasks_for

DEPTHS = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
RADII = (2, 4, 8, 16)
REWIRED = 0.25
MOST_PAIRS = 20_000_000  # of a probed node and any other
UNUSUAL = 3  # times its recipe's value, or that many times less
MOST_EPOCHS = 200  # of a second try
SMALL_STEP, LARGE_STEP, DECAY = "too small a step", "too large a step", "too much decay"
EARLY_STOP, DROPOUT, TOGETHER = "an early stop", "too much dropout", "several settings together"
RESEEDED = "another seed"  # no mechanism, but the yardstick for the others
# Settings that keep something from the training, once they are switched on.
WITHHELD = {
    "drop_edge": "dropped edges",
    "sampler": "sampling",
    "inductive": "hidden nodes",
    "objective": "no labels",
}


def controls_job(graph: Graph, plan: Plan) -> Job[Controls]:
    """It needs no trained model, so it is done by the time that one is."""
    settings, walk = plan.settings, plan.model.walk
    depth = plan.depth or MAX_DEPTH
    alpha = settings.alpha if walk == "teleport" else 0.0
    on, stay = task_settings(settings), plan.model.chance_to_stay(settings)
    return Job(probe_controls, graph, on, walk, depth, alpha, stay, priority=Priority.USUAL)


def probe_controls(
    graph: Graph, on: Settings, walk: str, depth: int, alpha: float, stay: float
) -> Controls:
    """On the run's own graph and features, noise included. A probe always gets them scaled."""
    task = tasks_for(graph, on)[1]
    val, depths = graph.split.val, sorted({*DEPTHS, depth})
    prober, plain = _prober(task), _by_depth(task)
    if depth not in plain:
        plain = plain | {depth: next(prober.after_steps([depth]))}
    best_depth = max(depths, key=lambda k: plain[k].accuracy)
    best, guessing = plain[best_depth].accuracy, graph.majority_share(val)
    beats = partial(is_clear, nodes=len(val), guessing=guessing)
    # With skips, a model could keep whichever of its layers serves it best.
    own_depths = {"none": [0], "skips": [k for k in depths if 1 <= k <= depth]}.get(walk, [depth])
    reach = max(own_depths, key=lambda k: plain[k].accuracy)
    own, weights = plain[reach], hop_weights("plain", reach, alpha)
    deeper, shallower = [plain[k] for k in depths if k > depth], plain[min(best_depth, depth)]
    if walk == "teleport":
        steps = min(best_depth, depth), depth, MAX_DEPTH  # often two are the same
        filters = {k: lazier(hop_weights(walk, k, alpha), stay) for k in steps}
        probed = {k: prober.after_filter(one) for k, one in filters.items()}
        shallower, own, *deeper = (probed[k] for k in steps)
        weights = filters[depth]
    elif walk == "none":  # where its features say something, what an MLP lacks is not depth
        deeper = [] if beats(own.accuracy, guessing) else [plain[best_depth]]
    hops, within_reach, rewired = float(weights @ np.arange(len(weights))), None, None
    starved = beats(best, own.accuracy) and hops <= best_depth
    if hops and starved and _affordable(task):
        within_reach = prober.within(
            task.graph.adjacency, [k for k in RADII if k < depth] + [depth]
        )
        if beats(within_reach, own.accuracy):
            shorter = Task(task.real, task.real_inputs, on.but(rewire=REWIRED))
            rewired = _prober(shorter).after_filter(weights).accuracy
    as_given = None
    if on.rewire or on.virtual_node:
        unchanged = tasks_for(graph, on.but(rewire=None, virtual_node=None))[1]
        as_given = max(found.accuracy for found in _by_depth(unchanged).values())
    return Controls(
        features=plain[0].accuracy,
        best=best,
        best_depth=best_depth,
        with_graph=max(plain[k].accuracy for k in depths[1:]),
        two_steps=plain[2].accuracy,
        at_depth=own.accuracy,
        training=own.training,
        hops=hops,
        deeper=max(found.accuracy for found in (own, *deeper)),
        shallower=shallower.accuracy,
        nearby=_nearby(task),
        within_reach=within_reach,
        rewired=rewired,
        as_given=as_given,
        certain=walk != "unknown",
        guessing=guessing,
        nodes=len(val),
    )


def _prober(task: Task) -> Prober:
    return Prober(task.graph.a_hat, task.inputs, task.graph.labels, *task.graph.split[:2])


@lru_cache(maxsize=3)
def _by_depth(task: Task) -> dict[int, Probed]:
    """The same for every model and depth on this task."""
    return dict(zip(DEPTHS, _prober(task).after_steps(DEPTHS), strict=True))


@lru_cache(maxsize=3)
def _nearby(task: Task) -> float:
    return nearby_accuracy(task.real, task.real_inputs)


def _affordable(task: Task) -> bool:
    scored = len(task.train) + len(task.val)
    return task.real.num_edges <= MOST_REWIRED_EDGES and scored * len(task.labels) <= MOST_PAIRS


def evidence_of(outcome: Outcome, controls: Controls) -> Evidence:
    epoch = outcome.best_epoch if len(outcome.history) else None
    return Evidence(epoch, outcome.train_accuracy, outcome.val_accuracy, controls)


def suspects(plan: Plan) -> dict[str, Plan]:
    """The same run without each choice that could have spoiled its training, and without all."""
    settings, usual, found = plan.settings, plan.usual, {}
    if not 1 / UNUSUAL <= settings.lr / usual["lr"] <= UNUSUAL:
        found[SMALL_STEP if settings.lr < usual["lr"] else LARGE_STEP] = {"lr": usual["lr"]}
    if settings.weight_decay > UNUSUAL * usual["weight_decay"]:
        found[DECAY] = {"weight_decay": usual["weight_decay"]}
    if settings.given().get("dropout", 0) > UNUSUAL * usual["dropout"]:
        found[DROPOUT] = {"dropout": usual["dropout"]}
    for name, mechanism in WITHHELD.items():
        if getattr(settings, name) != usual[name]:
            found[mechanism] = {name: usual[name]}
    if len(found) > 1:
        found[TOGETHER] = dict(ChainMap(*found.values()))
    if found:  # any of them also redraws the run's luck
        found[RESEEDED] = {"seed": abs(settings.seed - 1)}
    brief = settings.but(epochs=min(settings.epochs, MOST_EPOCHS))
    plans = {name: replace(plan, settings=brief.but(**change)) for name, change in found.items()}
    if plan.recipe.stopping.window or settings.epochs < min(usual["epochs"], MOST_EPOCHS) / UNUSUAL:
        longer = settings.but(epochs=min(usual["epochs"], MOST_EPOCHS))
        plans[EARLY_STOP] = Plan(plan.model, longer, replace(plan.recipe, stopping=Stopping()))
    return plans


class SecondTry(Sliced[float]):
    """Another plan's validation accuracy; but NaN, at once, if the first is healthy."""

    def __init__(self, first: Training, plan: Plan) -> None:
        controls = controls_job(first.graph, first.plan)
        super().__init__(try_again, first.graph, plan, Priority.LATER, first, controls)


def try_again(
    graph: Graph, plan: Plan, state: Checkpoint, budget: float, first: Outcome, controls: Controls
) -> Checkpoint | float:
    if HEALTHY in causes_of(evidence_of(first, controls)):
        return math.nan
    state, _ = advance(graph, plan, state, budget, draw=False)
    return state if state.outcome is None else state.outcome.val_accuracy
