"""One graph: its counts, its drawing, and where it came from."""

import streamlit as st

from gnnlab.figures.overview import classes_figure, degrees_figure, graph_figure
from gnnlab.graphs.catalogue import graph_title
from gnnlab.graphs.graph import Graph
from gnnlab.graphs.summary import summary
from gnnlab.ui.chart import chart
from gnnlab.ui.live import explained
from gnnlab.ui.node_picker import positions
from gnnlab.ui.text import verbatim

_COUNTS = {
    "nodes": "node",
    "edges": "edge",
    "components": "component",
    "classes": "class",
    "features": "feature",
}


def graph_view(graph: Graph) -> None:
    """Call it inside `live`."""
    facts = summary(graph)
    counts = [f"**{facts[n] or 0:,}** {one if facts[n] == 1 else n}" for n, one in _COUNTS.items()]
    if facts["homophily"] is not None:
        counts.append(f"homophily **{facts['homophily']:.2f}**")
    st.markdown(f"**{verbatim(graph_title(graph))}** · {' · '.join(counts)}")
    if graph.notes:
        st.caption("\n".join(f"- {verbatim(note)}" for note in graph.notes))
    picture, numbers = st.columns([3, 2], gap="medium")
    with picture, explained():
        chart("graph", graph_figure, graph, positions(graph), same=graph.digest)
    with numbers:
        chart("degrees", degrees_figure, graph, same=graph.digest)
        if graph.num_classes:
            chart("classes", classes_figure, graph, same=graph.digest)
    st.caption(f"Source: {verbatim(graph.credit)}")
