"""Over-smoothing in space: receptive fields, after Xu et al. 2018."""

from gnnlab.ui.parts.views import show
from gnnlab.ui.server import address
from gnnlab.ui.widgets.controls import control
from gnnlab.ui.widgets.live import live
from gnnlab.ui.widgets.safe import st

link = address.link()

with st.sidebar:
    control("node", link, label="Upper node")
    control("other", link, label="Lower node")
    st.caption("Or click a node in either row.")
    for name in ("k", "walk", "alpha", "layers"):
        control(name, link)
    if link.options.layer_use or (link.options.jacobian and link.options.walk == "mixture"):
        control("jump", link)

live("fields", lambda: show("fields", link, ask=True))

st.subheader("Measure it", anchor=False)
control("jacobian", link)
if link.options.jacobian:
    live("jacobian", lambda: show("jacobian", link))
control("layer_use", link)
if link.options.layer_use:
    live("layer-use", lambda: show("layer-use", link))
control("sampling", link)
if link.options.sampling:
    control("sampled", link)
    live("sampling", lambda: show("sampling", link))
