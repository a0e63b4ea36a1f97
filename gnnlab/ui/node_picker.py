"""Choosing a node: by id, by role, or by a click."""

import streamlit as st

from gnnlab.graphs.graph import Array, Graph
from gnnlab.graphs.layout import layout
from gnnlab.jobs.job import Job
from gnnlab.links.requests import chosen_node, nodes_by_role
from gnnlab.ui import state
from gnnlab.ui.controls import bound
from gnnlab.ui.live import need


def positions(graph: Graph) -> Array:
    """Where to draw the nodes. Call it inside `live`."""
    if graph.positions is not None:
        return graph.positions
    return need(Job(layout, graph), "Laying out the graph…", height=420)


def choose_node(graph: Graph, option: str, position: object) -> None:
    if isinstance(position, int) and 0 <= position < graph.num_nodes:
        state.set_options(**{option: graph.node_names[position]})


def node_picker(graph: Graph, option: str, label: str) -> None:
    name = (
        getattr(state.options(), option)
        or graph.node_names[chosen_node(graph, state.options(), option)]
    )
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False, gap="xsmall"):
        typed = bound(option, name, lambda new: state.set_options(**{option: new.strip() or None}))
        st.text_input(label, **typed)
        for role, node in nodes_by_role(graph).items():
            st.button(
                role, key=f"{option}-{role}", on_click=choose_node, args=(graph, option, node)
            )
