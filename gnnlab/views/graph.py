"""The graph itself: its views, its drawing, and the nodes that a link names."""

from functools import partial
from typing import Any

import numpy as np

from gnnlab.analysis.influence import fringe, hub
from gnnlab.errors import InputError
from gnnlab.figures.overview import classes_figure, degrees_figure, graph_figure
from gnnlab.graphs.graph import Graph
from gnnlab.graphs.layout import layout
from gnnlab.jobs.job import Job
from gnnlab.views.link import Link
from gnnlab.views.view import View


def nodes_by_role(graph: Graph) -> dict[str, int]:
    """The two that are chosen unless a link names others."""
    if graph.copies is not None:
        return {"Labelled": 0, "Source": graph.copies.size - 1}
    return {"Hub": hub(graph), "Fringe": fringe(graph)}


def drawn(link: Link) -> tuple[Graph, Any]:
    """The graph, and where to draw its nodes."""
    graph = link.graph()
    return graph, Job(layout, graph) if graph.positions is None else graph.positions


def chosen_node(link: Link, option: str = "node", graph: Graph | None = None) -> int:
    """The node that `option` ("node" or "other") names."""
    graph, name = graph or link.graph(), link.value(option)
    if name is None:
        first, second = nodes_by_role(graph).values()
        return first if option == "node" else second
    for names in (graph.node_names, graph.display_names):
        if names is not None and len(found := np.flatnonzero(names == name)):
            return int(found[0])
    raise InputError(
        f"This graph has no node {name[:60]!r}. Its first id is {graph.node_names[0]!r}."
    )


_view = partial(View, page="graph", waiting="Laying out the graph…", height=440)
VIEWS = [
    _view("graph", "The graph", (), drawn, graph_figure),
    _view("degrees", "Degrees", (), lambda link: (link.graph(),), degrees_figure),
    _view("classes", "Classes", (), lambda link: (link.graph(),), classes_figure),
]
