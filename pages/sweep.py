"""One run is an anecdote: the whole curve."""

from gnnlab.experiments.precomputed import COMMAND
from gnnlab.experiments.published import reproduction_table
from gnnlab.experiments.studies import STUDIES
from gnnlab.settings import in_group
from gnnlab.ui.parts.sweep import show_sweep
from gnnlab.ui.parts.upload import offer_communities
from gnnlab.ui.parts.views import show
from gnnlab.ui.server import address
from gnnlab.ui.widgets.controls import control, folded_controls, widget
from gnnlab.ui.widgets.live import live
from gnnlab.ui.widgets.safe import Markdown, st
from gnnlab.views.options import OWN_SWEEP, Options
from gnnlab.views.sweeps import chosen_study

link = address.link()
view = link.options.view


def published() -> None:
    st.caption(Markdown(f"Precomputed by `{COMMAND}` · 3 seeds on cora-public"))
    show("published", link)
    st.caption(chosen_study(link).note)
    st.table(reproduction_table(), hide_index=True)


def controls() -> None:
    if view == OWN_SWEEP or STUDIES[view].has_measures:
        control("measure", link)
    if view in ("depth", OWN_SWEEP):
        control("models", link)
    if view == OWN_SWEEP:
        for name in ("along", "values", "by"):
            control(name, link)
        if link.options.by != "nothing":
            control("by_values", link)
    study = chosen_study(link)
    models = [own["model"] for own in study.series.values()]
    widget(Options.declared["seeds"], study.seeds)
    for name in in_group("model"):
        if name in study.controls():
            control(name, link, models)
    folded_controls(link, models, study.controls())


def results() -> None:
    ended = show_sweep(link)
    if note := chosen_study(link).note:
        st.caption(note)
    if view == "depth" and ended:
        show("thumbnails", link)


with st.sidebar:
    control("view", link)
    if view != "published":
        controls()

if view == "published":
    published()
elif link.graph().num_classes == 0:
    offer_communities(link.graph())
else:
    live("sweep", results)
