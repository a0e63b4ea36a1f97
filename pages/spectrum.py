"""Over-smoothing in frequency: the spectrum of Â^k."""

import streamlit as st

from gnnlab.figures.passing import MOST_NODES
from gnnlab.ui import state
from gnnlab.ui.controls import option, setting
from gnnlab.ui.live import explained, live
from gnnlab.ui.node_picker import node_picker
from gnnlab.ui.spectrum_view import SpectrumView

graph, options, settings = state.graph(), state.options(), state.settings()
view = SpectrumView(graph, options)

with st.sidebar:
    option(
        "signal",
        {
            "classes": "Class colours",
            "impulse": "One node's impulse",
            "eigenvector": "An eigenvector",
        },
    )
    if options.signal == "impulse":
        node_picker(graph, "node", "Node")
    if options.signal == "eigenvector":
        option("eigenvector")
    option("norm", {"symmetric": "Symmetric", "walk": "Random walk"})
    option("axis", {"eigenvalue": "Eigenvalue λ", "frequency": "Frequency 1 − λ"})
    option("self_loops")
    option("largest")

st.subheader("Each step multiplies a pattern by its eigenvalue", anchor=False)


def main_picture() -> None:
    view.main_picture()
    view.prediction()


def filters() -> None:
    st.markdown("##### What each model lets through")
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        setting("depth")
        setting("alpha")
        learn = st.toggle("Train GPR-GNN, and draw its filter", key="show-gprgnn")
    (view.learned_filter if learn else view.filters)(settings.depth, settings.alpha)


def consequences() -> None:
    parts = {
        "The decay, predicted and measured": view.decay,
        "The true limit": view.limit,
        "Convergence by degree": view.by_degree,
        "How much of the class survives": view.probe,
        "The matrix Âᵏ": view.matrix,
    }
    places = [*st.columns(2, gap="medium"), *st.columns(2, gap="medium"), st.container(width=520)]
    for place, (title, draw) in zip(places, parts.items(), strict=True):
        with place, explained():
            st.markdown(f"##### {title}")
            draw()


if graph.num_nodes <= MOST_NODES:
    live("passing", view.in_numbers)
live("blending", main_picture)
live("filters", filters, slowdown=2)
live("consequences", consequences, slowdown=3)
