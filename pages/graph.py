"""The current graph, and a way to bring your own."""

import streamlit as st

from gnnlab.ui import state
from gnnlab.ui.graph_view import graph_view
from gnnlab.ui.live import live
from gnnlab.ui.upload import draft_on_show, uploader

with st.sidebar:
    uploader()

graph = draft_on_show() or state.graph()
live("graph", lambda: graph_view(graph))
