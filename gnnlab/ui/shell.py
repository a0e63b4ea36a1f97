"""What surrounds every page: navigation, the look, the address and the graph picker."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gnnlab.errors import InputError
from gnnlab.graphs import downloads
from gnnlab.ui.server import address
from gnnlab.ui.server.engine import scheduler, viewer
from gnnlab.ui.widgets.controls import control
from gnnlab.ui.widgets.live import explained
from gnnlab.ui.widgets.safe import st
from gnnlab.views.link import HOME, Link

_HERE = Path(__file__).parent


def run_page(pages: Mapping[str, Any]) -> None:
    page = st.navigation(list(pages.values()), position="top")
    name = page.url_path or HOME
    st.set_page_config(
        f"{page.title} · gnnlab", str(_HERE / "icon.svg"), layout="wide", initial_sidebar_state=270
    )
    st.logo(str(_HERE / "icon.svg"))
    st.html(_HERE / "style.css")
    scheduler().forget(viewer())  # the page asks again for what it still shows
    st.session_state.inputs = {}
    address.arrive(name, pages)
    try:
        link = address.link()
    except InputError as error:
        st.error(str(error), title="This link cannot be opened")
        st.button("Start from the defaults", on_click=address.go, args=(Link(name),))
        return
    if link.options.present:
        st.html("<style>html { font-size: 19px; }</style>")
    with explained():
        if name != "course":  # it has no sidebar, which a phone would hide
            with st.sidebar.container(key="sidebar-footer"):
                control("present", link)
            with st.sidebar:
                control("graph", link)
            _download(str(link.settings.graph))
        page.run()


def _download(graph: str) -> None:
    if downloads.missing_files(graph):
        bar = st.progress(0.0, f"Downloading {graph}…")
        try:
            downloads.fetch(
                graph, lambda done, total: bar.progress(done / total, f"Downloading {graph}…")
            )
        finally:
            bar.empty()
