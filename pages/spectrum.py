"""Over-smoothing in frequency: the spectrum of Â^k."""

from gnnlab.figures.passing import MOST_NODES
from gnnlab.ui.parts.views import show, show_grid
from gnnlab.ui.server import address
from gnnlab.ui.widgets.controls import control
from gnnlab.ui.widgets.live import live
from gnnlab.ui.widgets.safe import markdown, st
from gnnlab.views.spectrum import CONSEQUENCES, with_signal
from gnnlab.views.table import VIEWS

link = with_signal(address.link())

with st.sidebar:
    control("signal", link)
    if link.options.signal != "classes":
        control("node" if link.options.signal == "impulse" else "eigenvector", link)
    for name in ("k", "norm", "axis", "self_loops", "largest"):
        control(name, link)

st.subheader("Each step multiplies a pattern by its eigenvalue", anchor=False)


def filters() -> None:
    st.markdown(markdown("#### {}", VIEWS["filters"].title))
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        for name in ("depth", "alpha", "learned"):
            control(name, link)
    show("filters", link)
    if link.options.learned:
        show("hop-weights", link)


if link.graph().num_nodes <= MOST_NODES:
    live("passing", lambda: show("passing", link))
live("blending", lambda: show("blending", link, ask=True))
live("filters", filters, below=True)
consequences = {name: VIEWS[name].title for name in CONSEQUENCES}
live("consequences", lambda: show_grid(consequences, link), below=True)
