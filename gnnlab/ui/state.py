"""This tab's state: read from the URL on arrival, and written back after every change."""

from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from gnnlab.errors import InputError
from gnnlab.graphs.catalogue import named_graph
from gnnlab.graphs.graph import Graph
from gnnlab.links.link import NOTHING, PINNED, UPLOAD, Link, parse_link
from gnnlab.links.options import Options
from gnnlab.settings import Settings

_PLACE = ("lesson", "step", "present")


def link() -> Link:
    current: Link = st.session_state.setdefault(_slot(), Link())
    return current


def _slot() -> str:
    return "lent" if st.session_state.get("borrowing") else "link"


def borrow(other: Link, owner: object) -> None:
    """Let a lesson's link stand in for this tab's own, which waits unchanged."""
    if st.session_state.get("lender") != (owner, other):
        st.session_state.lender, st.session_state.lent = (owner, other), other
    st.session_state.borrowing = True


def give_back(keep: bool = False) -> None:
    """Return to this tab's own link; with `keep`, that takes over the borrowed state."""
    borrowed = link()
    st.session_state.borrowing = False
    if keep:
        place = {name: options().given().get(name) for name in _PLACE}
        st.session_state.link = replace(borrowed, options=borrowed.options.but(**place))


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
    if (pinned := link().pinned) is not None and pinned.graph == UPLOAD:  # its graph is gone
        update(pinned=None, versus=NOTHING if link().versus == PINNED else link().versus)
    choose_graph(UPLOAD)


def choose_graph(name: str) -> None:
    change(graph=name, size=None, split=None)
    set_options(node=None, other=None, eigenvector=None)


def change(**changes: Any) -> None:
    st.session_state[_slot()] = link().changed(**changes)


def update(**fields: Any) -> None:
    st.session_state[_slot()] = replace(link(), **fields)


def go_to(page: str) -> None:
    """From a callback: open another page on the rerun that follows."""
    st.session_state.next_page = page


def sync_url(place_only: bool = False) -> None:
    """Read the URL on arrival and after Back or Forward; otherwise only write it.

    Any other rerun may carry an outdated URL, sent before our last one reached the browser.
    """
    found, written = st.query_params.to_dict(), st.session_state.get("url")
    context = get_script_run_ctx()
    if found and (written is None or (context and context.is_history_navigation)):
        st.session_state.link = parse_link(found)
    wanted = link().parameters()
    if place_only:  # a lesson brings its own settings
        wanted = {"lesson": "1"} | {name: wanted[name] for name in _PLACE if name in wanted}
    st.session_state.url = wanted
    if wanted != found or wanted != written:
        st.query_params.from_dict(wanted)
