"""Over-smoothing in space: receptive fields, after Xu et al. 2018."""

import streamlit as st

from gnnlab.analysis.filters import WALKS
from gnnlab.ui import state
from gnnlab.ui.controls import option, setting
from gnnlab.ui.field_view import FieldView
from gnnlab.ui.live import live
from gnnlab.ui.node_picker import node_picker

graph, options, settings = state.graph(), state.options(), state.settings()
view = FieldView(graph, options, settings.alpha, settings.seed)

with st.sidebar:
    node_picker(graph, "node", "Upper node")
    node_picker(graph, "other", "Lower node")
    st.caption("Or click a node in either row.")
    option("walk", WALKS)
    setting("alpha")
    option("layers")


def main_picture() -> None:
    view.main_picture()
    view.prediction()


live("fields", main_picture)

st.subheader("Measure it", anchor=False)
if st.toggle("The upper node's measured influence, beside its theory", key="show-jacobian"):
    live("jacobian", view.jacobian)
if st.toggle("Which layers each node draws on in a JKNet", key="show-layer-use"):
    option("jump", {"jknet": "Max", "jknet-concat": "Concat", "jknet-lstm": "LSTM attention"})
    live("layer-use", view.layer_use)
if st.toggle("The upper node's sampled field, beside the full one", key="show-sampling"):
    option("sampled")
    live("sampling", view.sampling)
