"""What surrounds every page: navigation, the look, the URL and the graph picker."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from gnnlab.errors import InputError
from gnnlab.graphs import downloads
from gnnlab.links.options import Options
from gnnlab.machine import ROOT
from gnnlab.ui import state
from gnnlab.ui.controls import graph_picker, widget
from gnnlab.ui.engine import scheduler, viewer
from gnnlab.ui.live import explained
from gnnlab.ui.text import verbatim

_HERE = Path(__file__).parent


def run_page(pages: Sequence[StreamlitPage]) -> None:
    page = st.navigation(pages, position="top")
    st.set_page_config(
        f"{page.title} · gnnlab", str(_HERE / "icon.svg"), layout="wide", initial_sidebar_state=270
    )
    st.logo(str(_HERE / "icon.svg"))
    st.html(_HERE / "style.css")
    scheduler().forget(viewer())  # the page asks again for what it still shows
    state.give_back()
    in_course = page.url_path == "course"
    if wanted := st.session_state.pop("next_page", None):
        st.switch_page(ROOT / "pages" / f"{wanted}.py")
    try:
        state.sync_url(place_only=in_course)
    except InputError as error:
        st.error(verbatim(error), title="This link cannot be opened")
        st.button("Start from the defaults", on_click=st.query_params.clear)
        return
    with st.sidebar.container(key="sidebar-footer"):
        widget("present", Options.model_fields["present"], state.options().present, _present)
    if state.options().present:
        st.html("<style>html { font-size: 19px; }</style>")
    with explained():
        if not in_course:
            with st.sidebar:
                graph_picker()
            _download(str(state.settings().graph))
        page.run()


def _present(on: bool) -> None:
    state.give_back()
    state.set_options(present=on or None)


def _download(graph: str) -> None:
    if downloads.missing_files(graph):
        bar = st.progress(0.0, f"Downloading {graph}…")
        try:
            downloads.fetch(
                graph, lambda done, total: bar.progress(done / total, f"Downloading {graph}…")
            )
        finally:
            bar.empty()
