"""Uploading a graph. It lives in this tab's session only, and is marked private."""

import io
import zipfile
from dataclasses import dataclass, field, replace
from typing import Any

from gnnlab.errors import InputError
from gnnlab.graphs.catalogue import graph_title
from gnnlab.graphs.communities import COMMUNITIES
from gnnlab.graphs.graph import Graph
from gnnlab.graphs.readers.files import graph_of, parse_files
from gnnlab.graphs.readers.parsed import Parsed
from gnnlab.graphs.readers.source import MAX_UPLOAD_BYTES, Source
from gnnlab.graphs.readers.tables import Table
from gnnlab.machine import DATA
from gnnlab.settings import Settings
from gnnlab.ui.parts.reading import show_reading
from gnnlab.ui.server import address
from gnnlab.ui.widgets.safe import markdown, st
from gnnlab.ui.widgets.text import download
from gnnlab.views.link import UPLOAD, Link

FORMATS = (
    "An edge table with any node tables (CSV, TSV, text, xlsx, Parquet), an adjacency matrix, "
    "GraphML, GML, GEXF, Pajek, node-link JSON, Matrix Market or npz, also zipped. Up to 50 MB, "
    "200,000 nodes and 2 million edges."
)
_OF_COLUMNS = {"label", "feature_columns", "split"}  # these need no file to be parsed again


@dataclass
class Draft:
    """Files that have been uploaded, with the user's choices, and what they make."""

    sources: list[Source]
    beside: object  # the graph that was in use when they came
    choices: Settings = field(default_factory=Settings)
    tables: list[Table] = field(default_factory=list)
    parsed: Parsed | None = None
    graph: Graph | None = None
    error: str | None = None

    def choose(self, **changes: Any) -> None:
        """From a callback. Where these files are in use, every page follows."""
        if changes.keys() - _OF_COLUMNS:
            self.parsed, changes = None, dict.fromkeys(_OF_COLUMNS) | changes
        self.choices = self.choices.but(**changes)
        self.read()
        in_use = st.session_state.get("used") is self and address.link().settings.graph == UPLOAD
        if in_use and self.graph is not None:
            self.use()

    def use(self) -> None:
        assert self.graph is not None
        self.beside, st.session_state.used = UPLOAD, self
        address.use_upload(self.graph)

    def read(self) -> None:
        self.graph = self.error = None
        try:
            if sum(len(source.data) for source in self.sources) > MAX_UPLOAD_BYTES:
                raise InputError("Together these files pass the limit of 50 MB for an upload.")
            if self.parsed is None:
                self.tables = []
                self.parsed = parse_files(self.sources, self.choices, self.tables)
            self.graph = replace(graph_of(self.sources, self.parsed, self.choices), private=True)
        except InputError as error:
            self.error = str(error)


def uploader() -> None:
    def received() -> None:
        sources = [Source(file.name, file.getvalue()) for file in st.session_state.files]
        used: Draft | None = st.session_state.get("used")
        is_new = sources and (used is None or sources != used.sources)
        st.session_state.draft = Draft(sources, address.link().settings.graph) if is_new else used

    st.file_uploader(
        "Your own graph", accept_multiple_files=True, key="files", on_change=received, help=FORMATS
    )
    download("An example", _example, "gnnlab-example.zip", "application/zip")


def draft_on_show(link: Link) -> Graph | None:
    """Let the user see and correct how their files were read. Returns a graph to preview."""
    draft: Draft | None = st.session_state.get("draft")
    if draft is None:
        return None
    if draft.graph is None and draft.error is None:
        with st.spinner("Reading…"):
            draft.read()
    if draft.error is not None:
        st.error(draft.error)
    if not (draft.tables or draft.parsed or draft.choices.given()):  # there is nothing to correct
        draft = st.session_state.get("used") or draft
    in_use = draft.graph is link.upload is not None and link.settings.graph == UPLOAD
    previewed = None if in_use or link.settings.graph != draft.beside else draft.graph
    with st.container(horizontal=True, vertical_alignment="center"):
        if in_use:
            st.success("Every page uses your files, as they are read here.")
        else:
            _not_in_use(draft, link, previewed is not None)
    if draft.tables or draft.parsed or draft.choices.given():
        show_reading(draft.tables, draft.parsed, draft.graph, draft.choices, draft.choose)
    return previewed


def _not_in_use(draft: Draft, link: Link, previewed: bool) -> None:
    other = "your earlier reading" if link.settings.graph == UPLOAD else graph_title(link.graph())
    state = "This is a preview." if previewed else "Your files are not in use."
    say = st.markdown if draft.graph is None else st.info  # an error stands above it already
    say(markdown("**{}** The other pages use {}.", state, other))
    if draft.graph is not None:
        st.button("Use this graph", type="primary", on_click=draft.use)


def offer_communities(graph: Graph) -> None:
    """Where a page would train on an upload that has no classes."""
    used: Draft = st.session_state.used
    if graph.num_edges == 0:
        st.info("This graph has no classes to learn, and no edges in which to detect communities.")
    elif used.choices.label == COMMUNITIES and used.error:
        st.error(used.error)
    else:
        st.info("This graph has no classes to learn. Choose a class column on the Graph page, or:")
        st.button(
            "Train on detected communities",
            type="primary",
            on_click=lambda: used.choose(label=COMMUNITIES),
        )


def _example() -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("nodes.csv", "edges.csv"):
            archive.write(DATA / "examples" / name, name)
    return packed.getvalue()
