"""This tab's state: read from the URL when that changes, and written back after every change."""

from dataclasses import replace
from typing import Any

import streamlit as st

from gnnlab.errors import InputError
from gnnlab.graphs.catalogue import named_graph
from gnnlab.graphs.graph import Graph
from gnnlab.settings import Settings
from gnnlab.ui.link import UPLOAD, Link, parse_link
from gnnlab.ui.options import Options


def link() -> Link:
    current: Link = st.session_state.setdefault("link", Link())
    return current


def settings() -> Settings:
    return link().settings


def options() -> Options:
    return link().options


def set_options(**changes: Any) -> None:
    update(options=options().but(**changes))


def graph(of: Settings | None = None) -> Graph:
    of = of or settings()
    if of.graph != UPLOAD:
        return named_graph(of)
    if (own := upload()) is None:
        raise InputError(
            "This link was made with an uploaded graph, and a link cannot carry an upload. "
            "Choose a graph, or upload the files on the Graph page."
        )
    return own


def upload() -> Graph | None:
    own: Graph | None = st.session_state.get("upload")
    return own


def use_upload(own: Graph) -> None:
    st.session_state.upload = own
    choose_graph(UPLOAD)


def choose_graph(name: str) -> None:
    change(graph=name, size=None, split=None)
    set_options(node=None, other=None, eigenvector=None)


def change(**changes: Any) -> None:
    st.session_state.link = link().changed(**changes)


def update(**fields: Any) -> None:
    st.session_state.link = replace(link(), **fields)


def go_to(page: str) -> None:
    """From a callback: open another page on the rerun that follows."""
    st.session_state.next_page = page


def sync_url() -> None:
    """Moving between pages empties the URL; the state then carries over."""
    found = st.query_params.to_dict()
    if found and found != st.session_state.get("url"):
        st.session_state.link = parse_link(found)
    wanted = st.session_state.url = link().parameters()
    if wanted != found:
        st.query_params.from_dict(wanted)
