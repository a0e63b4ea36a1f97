"""Why go deep at all, and what depth cannot fix."""

from functools import partial
from typing import Any

from gnnlab.errors import NothingToShowError
from gnnlab.experiments.long_range import CROSSING_STEPS, crossing, measured_share, trade
from gnnlab.experiments.run_jobs import Training
from gnnlab.figures.long_range import crossing_figure, trade_figure
from gnnlab.inspection.attribution import MOST_INPUT_VALUES
from gnnlab.jobs.job import Job
from gnnlab.training.plan import resolve
from gnnlab.training.task import task_settings
from gnnlab.views.graph import chosen_node, drawn
from gnnlab.views.link import Link
from gnnlab.views.view import View


def _pair(link: Link) -> tuple[int, int]:
    return chosen_node(link), chosen_node(link, "other")


def _squashing(link: Link) -> tuple[Any, ...]:
    graph, pair, steps = link.graph(), _pair(link), max(CROSSING_STEPS, link.options.k or 0)
    found = Job[Any](crossing, graph, task_settings(link.settings), *pair, steps)
    inputs = graph.num_nodes * (graph.num_features or graph.num_nodes)
    if graph.num_classes == 0 or inputs > MOST_INPUT_VALUES:  # there is no Jacobian to measure
        return *drawn(link), pair, found, None, None
    run = Training(graph, resolve(graph, link.settings.but(depth=link.options.layers)))
    return *drawn(link), pair, found, run.plan, run.then(measured_share, *pair, link.options.layers)


def _trade(link: Link) -> tuple[Any, ...]:
    pair, depth = _pair(link), link.options.layers
    components = link.graph().components
    inside = components == components[pair[0]]
    if not inside[pair[1]] or inside.sum() < 3:
        cure = "Set Bridge to 1 or more." if link.value("bridge") == 0 else "Choose two others."
        raise NothingToShowError(
            f"Edges are added inside a component, and these nodes share none with room. {cure}"
        )
    return *drawn(link), pair, depth, Job(trade, link.graph(), *pair, depth)


def _clicked(link: Link, node: int) -> dict[str, Any]:
    return {"other": link.graph().node_names[node]}


_view = partial(View, page="long-range", waiting="Sending the signal…", height=520, click=_clicked)
_PAIR = ("node", "other", "layers")
_MEASURED = ("k", "model", "seed", "rewire", "virtual_node")
VIEWS = [
    _view(
        "squashing",
        "Squashing",
        (*_PAIR, *_MEASURED),
        _squashing,
        crossing_figure,
        scrubber="k",
        shown_with={"part": "squashing"},
    ),
    _view(
        "trade",
        "Squashing against smoothing",
        _PAIR,
        _trade,
        trade_figure,
        scrubber="added",
        shown_with={"part": "trade"},
    ),
]
