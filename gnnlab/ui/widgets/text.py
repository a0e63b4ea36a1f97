"""Small pieces of text and markup."""

from functools import partial
from html import escape

from gnnlab.figures.nodes import class_key
from gnnlab.graphs.graph import Graph
from gnnlab.ui.widgets.safe import st

download = partial(st.download_button, on_click="ignore", icon=":material/download:")


def class_legend(graph: Graph) -> None:
    entries = (
        f'<span><span style="color:{colour}">{glyph}</span> {escape(name)}</span>'
        for glyph, colour, name in class_key(graph)
    )
    st.html(f'<div class="gnnlab-legend">{"".join(entries)}</div>')


def status_bar(title: str, about: str, status: str, share: float, colour: str) -> None:
    st.html(
        f'<div class="gnnlab-status"><b role="heading" aria-level="2">{escape(title)}</b>'
        f"<span>{escape(status)}</span></div>"
        f'<div class="gnnlab-about">{escape(about)}</div>'
        f'<div class="gnnlab-progress" role="progressbar" aria-label="{escape(title)}" '
        f'aria-valuenow="{100 * share:.0f}"><div style="width:{share:.1%};background:{colour}">'
        "</div></div>"
    )
