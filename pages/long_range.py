"""Why go deep at all: reach, squashing, and the trade that a remedy makes."""

from gnnlab.ui.parts.sweep import show_sweep
from gnnlab.ui.parts.upload import offer_communities
from gnnlab.ui.parts.views import show
from gnnlab.ui.server import address
from gnnlab.ui.widgets.controls import control
from gnnlab.ui.widgets.live import live
from gnnlab.ui.widgets.safe import markdown, st
from gnnlab.views.link import FAR_GRAPHS

IDEAS = {
    "reach": "A model cannot use what lies more hops away than it has layers.",
    "squashing": "A signal can be within reach, and still hardly arrive.",
    "trade": "Added edges let the far signal through, and make the graph smooth sooner.",
}
CONTROLS = {
    "reach": ("rewire", "virtual_node"),
    "squashing": ("k", "model", "layers", "rewire", "virtual_node"),
    "trade": ("layers",),
}

link = address.link()
part, made_for_it = link.options.part, FAR_GRAPHS[link.options.part]

with st.container(horizontal=True, vertical_alignment="center"):
    control("part", link)
    st.markdown(markdown("**{}**", IDEAS[part]), width="stretch")
    if link.graph().copies is None:
        st.button(
            f"See it on the {made_for_it}", on_click=lambda: address.change(graph=made_for_it)
        )

with st.sidebar:
    if part != "reach":
        control("node", link, label="Target")
        control("other", link, label="Source (or click a node)")
    for name in CONTROLS[part]:
        control(name, link)

if part != "reach":
    live(part, lambda: show(part, link))
elif link.graph().num_classes == 0:
    offer_communities(link.graph())
else:
    task, curves = st.columns([2, 3], gap="medium")
    with task:
        live("graph", lambda: show("graph", link))
    with curves:
        live("reach", lambda: show_sweep(link.but(view="reach")))
