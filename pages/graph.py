"""The current graph, and a way to bring your own."""

from dataclasses import replace

from gnnlab.graphs.summary import columns_in_words, summary
from gnnlab.training.naming import in_words
from gnnlab.ui.parts.upload import draft_on_show, uploader
from gnnlab.ui.parts.views import show
from gnnlab.ui.server import address
from gnnlab.ui.widgets.live import live
from gnnlab.ui.widgets.safe import Markdown, markdown, st
from gnnlab.views.link import UPLOAD

COUNTS = {
    "nodes": "node",
    "edges": "edge",
    "components": "component",
    "classes": "class",
    "features": "feature",
}

with st.sidebar:
    uploader()

link = address.link()
if (draft := draft_on_show(link)) is not None:
    link = replace(link.chosen(graph=UPLOAD), upload=draft)
graph = link.graph()

facts = summary(graph)
counts = [f"**{facts[n] or 0:,}** {one if facts[n] == 1 else n}" for n, one in COUNTS.items()]
if facts["homophily"] is not None:
    counts.append(f"homophily **{facts['homophily']:.2f}**")
st.markdown(markdown("**{}** · {}", in_words("graph", graph.name), Markdown(" · ".join(counts))))
if lines := [*columns_in_words(graph), *facts["notes"]]:
    st.caption(markdown("- {}\n" * len(lines), *lines))
picture, numbers = st.columns([3, 2], gap="medium")
with picture:
    live("graph", lambda: show("graph", link))
with numbers:
    show("degrees", link)
    if graph.num_classes:
        show("classes", link)
st.caption(f"Source: {graph.credit}")
