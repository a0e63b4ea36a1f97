"""Uploading a graph. It lives in the server's memory, for this tab only, and is marked private."""

import io
import zipfile
from copy import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gnnlab.errors import InputError
from gnnlab.graphs.communities import COMMUNITIES
from gnnlab.graphs.graph import Graph
from gnnlab.graphs.readers.source import MAX_UPLOAD_BYTES, Source
from gnnlab.machine import DATA
from gnnlab.settings import Settings
from gnnlab.training.naming import in_words
from gnnlab.ui.parts.reading import show_reading
from gnnlab.ui.server import address, engine
from gnnlab.ui.widgets.live import live, queue_note, want
from gnnlab.ui.widgets.safe import markdown, st
from gnnlab.ui.widgets.text import download
from gnnlab.views.link import NO_NODES, UPLOAD, Link
from gnnlab.views.upload import Files, Read, reading

FORMATS = (
    "An edge table with any node tables (CSV, TSV, text, xlsx, Parquet), an adjacency matrix, "
    "GraphML, GML, GEXF, Pajek, node-link JSON, Matrix Market or npz, also zipped. Up to 50 MB, "
    "200,000 nodes and 2 million edges."
)
NOT_ARRIVED = (
    "A file in red did not arrive. Unless it is over 50 MB, the server had no room for it, or the "
    "connection broke. Remove it, and try again in a few minutes."
)
BRIEF_SECONDS = 1.0
GRAPH_TO_COME = 2  # times its files: room is taken before a worker is spent on them
_OF_COLUMNS = {"label", "feature_columns", "split"}  # any other choice may change the columns


@dataclass
class Draft:
    """Files that have been uploaded, with the user's choices, and what they make."""

    files: Files
    beside: object  # the graph that was in use when they came
    choices: Settings = field(default_factory=Settings)
    read: Read | None = None  # until a worker has answered

    def choose(self, **changes: Any) -> None:
        if changes.keys() - _OF_COLUMNS:
            changes = dict.fromkeys(_OF_COLUMNS) | changes
        self.choices, self.read = self.choices.but(**changes), None


@dataclass
class Uploads:
    """One tab's. They outlast its session, so that a closed lid loses nothing."""

    latest: Draft
    used: Draft | None = None
    graph: Graph | None = None  # the last good reading of `used`

    def __copy__(self) -> Uploads:
        latest = copy(self.latest)
        return Uploads(latest, latest if self.used is self.latest else copy(self.used), self.graph)

    def use(self, draft: Draft) -> None:
        assert draft.read is not None
        draft.beside, self.used, self.graph = UPLOAD, draft, draft.read.graph
        address.change_everywhere(graph=UPLOAD, **NO_NODES)

    def follow(self, graph: Graph) -> None:
        if self.graph is not None and not np.array_equal(graph.node_names, self.graph.node_names):
            address.change_everywhere(**NO_NODES)
        self.graph = graph

    def keep(self) -> None:
        drafts = list(filter(None, (self.latest, self.used)))
        large = [self.graph, *(d.files for d in drafts), *(d.read and d.read.graph for d in drafts)]
        size = sum({id(one): one.size_in_bytes for one in large if one}.values())
        size += GRAPH_TO_COME * self.latest.files.size_in_bytes if self.latest.read is None else 0
        engine.room().hold(address.tab().token, size, engine.session(), self)


def uploader() -> None:
    key = f"files-{st.session_state.setdefault('uploaders', 0)}"

    def received() -> None:
        newest = {file.name: file for file in st.session_state[key]}  # a correction replaces
        files = Files(tuple(Source(name, file.getvalue()) for name, file in newest.items()))
        uploads, draft = address.uploads(), Draft(files, address.link().settings.graph)
        uploads = uploads or Uploads(draft)
        is_used = not files.sources or files == getattr(uploads.used, "files", None)
        uploads.latest = uploads.used if uploads.used and is_used else draft
        engine.room().release(("arriving", engine.session()), engine.session())
        if files.size_in_bytes > MAX_UPLOAD_BYTES:
            _refuse(uploads, "Together these files pass the limit of 50 MB for an upload.")
        _keep(uploads, uploads.latest)

    st.file_uploader(
        "Your own graph", accept_multiple_files=True, key=key, on_change=received, help=FORMATS
    )
    with st.container(key="not-arrived"):  # only the browser knows, so the style sheet shows it
        st.caption(NOT_ARRIVED)
    download("An example", _example, "gnnlab-example.zip", "application/zip")


def draft_on_show(link: Link) -> Graph | None:
    """Let the user see and correct how their files were read. Returns a graph to preview."""
    uploads: Uploads | None = address.uploads()
    if uploads is None or not (uploads.latest.files.sources or uploads.latest.read):
        return None
    draft, read = uploads.latest, _awaited(uploads, uploads.latest)
    if read is not None and read.error is not None:
        st.error(read.error)
    if read is not None and not (read.tables or read.roles or draft.choices.given()):
        draft = uploads.used or draft  # nothing of the latest files can be corrected
        read = _awaited(uploads, draft)
    if read is None:
        return None
    in_use = read.graph is uploads.graph is not None and link.settings.graph == UPLOAD
    previewed = None if in_use or link.settings.graph != draft.beside else read.graph
    with st.container(horizontal=True, vertical_alignment="center"):
        if in_use:
            st.success("Every page uses your files, as they are read here.")
        else:
            other = (
                "your earlier reading"
                if link.settings.graph == UPLOAD
                else in_words("graph", link.graph().name)
            )
            state = "Your files are not in use." if previewed is None else "This is a preview."
            say = st.markdown if read.graph is None else st.info  # an error stands above it already
            say(markdown("**{}** The other pages use {}.", state, other))
            if read.graph is not None:
                st.button("Use this graph", type="primary", on_click=uploads.use, args=(draft,))
    show_reading(read, draft.choices, draft.choose)
    return previewed


def is_read() -> bool:
    """Whether the upload follows the user's last choices. Until then, the page says so."""
    uploads: Uploads | None = address.uploads()
    return not (uploads and uploads.used) or _awaited(uploads, uploads.used) is not None


def offer_communities(graph: Graph) -> None:
    """Where a page would train on an upload that has no classes."""
    used = address.uploads().used
    if graph.num_edges == 0:
        st.info("This graph has no classes to learn, and no edges in which to detect communities.")
    elif used.choices.label == COMMUNITIES:
        st.error(used.read.error)
    else:
        st.info("This graph has no classes to learn. Choose a class column on the Graph page, or:")
        detect = {"on_click": used.choose, "kwargs": {"label": COMMUNITIES}}
        st.button("Train on detected communities", type="primary", **detect)


def _awaited(uploads: Uploads, draft: Draft) -> Read | None:
    """Its reading. Until a worker has made it, the page says so, and is drawn anew afterwards."""
    job = reading(draft.files, draft.choices) if draft.read is None else None

    def wait() -> None:
        assert job is not None
        want(job)
        engine.scheduler().wait(lambda: engine.scheduler().are_done([job]), BRIEF_SECONDS)
        if (found := want(job)).done:
            draft.read = found.result or Read([], error=found.error)
            _keep(uploads, draft)
            if draft is uploads.used and draft.read.graph is not None:  # every page follows
                uploads.follow(draft.read.graph)
            st.rerun()
        st.info(f"Reading your files… {queue_note()}")

    if job is not None:
        live("reading", wait)
    return draft.read


def _keep(uploads: Uploads, draft: Draft) -> None:
    try:
        uploads.keep()
    except InputError as error:
        if draft is uploads.used:
            draft.read = Read([], error=str(error))
        else:
            _refuse(uploads, str(error))
        uploads.keep()


def _refuse(uploads: Uploads, reason: str) -> None:
    """Let go of the latest files, which the uploader holds too."""
    uploads.latest = Draft(Files(()), None, read=Read([], error=reason))
    st.session_state.uploaders += 1
    engine.drop_uploaded_files()


def _example() -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("nodes.csv", "edges.csv"):
            archive.write(DATA / "examples" / name, name)
    return packed.getvalue()
