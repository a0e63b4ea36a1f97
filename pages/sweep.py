"""One run is an anecdote: the whole curve."""

import streamlit as st

from gnnlab.links.requests import chosen_study
from gnnlab.ui import state
from gnnlab.ui.live import live
from gnnlab.ui.published_view import published_view
from gnnlab.ui.sweep_controls import sweep_controls
from gnnlab.ui.sweep_view import study_run, sweep_view, thumbnails
from gnnlab.ui.upload import offer_communities

with st.sidebar:
    sweep_controls()

options, base = state.options(), state.settings()


def results() -> None:
    run = study_run(chosen_study(options), base)
    sweep_view(run, options.measure, kind=options.view)
    if run.study.note:
        st.caption(run.study.note)
    if options.view == "depth" and run.sweep.done:
        thumbnails(base)


if options.view == "published":
    published_view()
elif state.graph().num_classes == 0:
    offer_communities()
else:
    live("sweep", results)
