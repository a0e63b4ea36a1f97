"""Choosing a node: by id, by role, or by a click."""

from functools import lru_cache

import numpy as np
import streamlit as st

from gnnlab.analysis.influence import fringe, hub
from gnnlab.errors import InputError
from gnnlab.graphs.graph import Array, Graph
from gnnlab.graphs.layout import layout
from gnnlab.jobs.job import Job
from gnnlab.ui import state
from gnnlab.ui.controls import bound
from gnnlab.ui.live import need


def positions(graph: Graph) -> Array:
    """Where to draw the nodes. Call it inside `live`."""
    if graph.positions is not None:
        return graph.positions
    return need(Job(layout, graph), "Laying out the graph…", height=420)


@lru_cache(maxsize=8)
def _by_role(graph: Graph) -> dict[str, int]:
    return {"Hub": hub(graph), "Fringe": fringe(graph)}


def chosen_node(graph: Graph, option: str) -> int:
    """The node that `option` ("node" or "other") names; by default the hub, or a fringe node."""
    name = getattr(state.options(), option)
    if name is None:
        return _by_role(graph)["Hub" if option == "node" else "Fringe"]
    for names in (graph.node_names, graph.display_names):
        if names is not None and len(found := np.flatnonzero(names == name)):
            return int(found[0])
    raise InputError(f"This graph has no node {name!r}. Its first id is {graph.node_names[0]!r}.")


def choose_node(graph: Graph, option: str, position: object) -> None:
    if isinstance(position, int) and 0 <= position < graph.num_nodes:
        state.set_options(**{option: graph.node_names[position]})


def node_picker(graph: Graph, option: str, label: str) -> None:
    name = getattr(state.options(), option) or graph.node_names[chosen_node(graph, option)]
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False, gap="xsmall"):
        typed = bound(option, name, lambda new: state.set_options(**{option: new.strip() or None}))
        st.text_input(label, max_chars=200, **typed)
        for role, node in _by_role(graph).items():
            st.button(
                role, key=f"{option}-{role}", on_click=choose_node, args=(graph, option, node)
            )
