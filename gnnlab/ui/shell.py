"""What surrounds every page: navigation, the look, the address and the graph picker."""

from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gnnlab.errors import InputError
from gnnlab.graphs import downloads
from gnnlab.graphs.catalogue import LARGE_ABOVE, origin_of
from gnnlab.ui.parts.upload import is_read
from gnnlab.ui.server import address, engine
from gnnlab.ui.server.engine import scheduler, viewer
from gnnlab.ui.widgets.controls import control
from gnnlab.ui.widgets.live import explained
from gnnlab.ui.widgets.safe import st
from gnnlab.views.link import HOME, UPLOAD, Link

BYTES_PER_NODE = 700  # with its edges, features and derived matrices
# Read once: in a crowd, each file call hands the processor to another tab's thread.
_HERE = Path(__file__).parent
_ICON = f"data:image/svg+xml;base64,{b64encode((_HERE / 'icon.svg').read_bytes()).decode()}"
_STYLE, _PRESENTER_STYLE = (
    f"<style>{(_HERE / name).read_text('utf-8')}</style>" for name in ("style.css", "presenter.css")
)


def run_page(pages: Mapping[str, Any]) -> None:
    page = st.navigation(list(pages.values()), position="top")
    name = page.url_path or HOME
    st.set_page_config(f"{page.title} · gnnlab", _ICON, layout="wide", initial_sidebar_state=270)
    st.logo(_ICON)
    st.html(_STYLE)
    st.html(f'<h1 class="gnnlab-title">{page.title}</h1>')
    scheduler().forget(viewer())  # the page asks again for what it still shows
    st.session_state.inputs, st.session_state.errors = {}, {}
    address.arrive(name, pages)
    if address.awaits_token():
        st.caption("Looking for this tab's upload…")
        return
    try:
        link = address.link()
    except InputError as error:
        st.error(str(error), title="This link cannot be opened")
        st.button("Start from the defaults", on_click=address.go, args=(Link(name),))
        return
    if link.options.present:
        st.html(_PRESENTER_STYLE)
    with explained():
        if name != "course":  # it has no sidebar, which a phone would hide
            with st.sidebar.container(key="sidebar-footer"):
                control("present", link)
            with st.sidebar:
                control("graph", link)
            _download(str(link.settings.graph))
        _take_room(link)
        if name == "graph" or not link.is_on_upload or is_read():
            page.run()


def _take_room(link: Link) -> None:
    """For a large generated graph, which all who look at it share."""
    origin = {} if link.settings.graph == UPLOAD else origin_of(link.settings)
    key = tuple(origin.items()) if origin.get("size", 0) > LARGE_ABOVE else None
    if key != st.session_state.get("large"):
        engine.room().release(st.session_state.pop("large", None), engine.session())
    if key is not None:
        engine.room().hold(key, BYTES_PER_NODE * origin["size"], engine.session())
        st.session_state.large = key


def _download(graph: str) -> None:
    if downloads.missing_files(graph):
        bar = st.progress(0.0, f"Downloading {graph}…")
        try:
            downloads.fetch(
                graph, lambda done, total: bar.progress(done / total, f"Downloading {graph}…")
            )
        finally:
            bar.empty()
