"""Small pieces of text and markup, in which users' words stay words."""

import re
from functools import partial
from html import escape

import streamlit as st

from gnnlab.figures.nodes import class_key
from gnnlab.graphs.graph import Graph

download = partial(st.download_button, on_click="ignore", icon=":material/download:")


def verbatim(text: object) -> str:
    """Text for a Markdown element, with all punctuation escaped."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    # Streamlit turns addresses into links and :words: into emoji even when they are escaped.
    return re.sub(r"(\\[:@](?=\w|\\[/+-])|www(?=\\\.))", "\\1\u2060", escaped)


def class_legend(graph: Graph) -> None:
    entries = (
        f'<span><span style="color:{colour}">{glyph}</span> {escape(name)}</span>'
        for glyph, colour, name in class_key(graph)
    )
    st.html(f'<div class="gnnlab-legend">{"".join(entries)}</div>')


def status_bar(title: str, about: str, status: str, share: float, colour: str) -> None:
    st.html(
        f'<div class="gnnlab-status"><b style="color:{colour}">{escape(title)}</b>'
        f"<span>{escape(status)}</span></div>"
        f'<div class="gnnlab-about">{escape(about)}</div>'
        f'<div class="gnnlab-progress" role="progressbar" aria-label="{escape(title)}" '
        f'aria-valuenow="{100 * share:.0f}"><div style="width:{share:.1%};background:{colour}">'
        "</div></div>"
    )
