"""The lab: move a slider, and real models train."""

import streamlit as st

from gnnlab.ui import state
from gnnlab.ui.controls import bound, option
from gnnlab.ui.diagnosis_view import evidence, verdicts
from gnnlab.ui.export_view import export_view
from gnnlab.ui.lab_controls import lab_controls, sides
from gnnlab.ui.layer_view import layer_view
from gnnlab.ui.live import explained, live
from gnnlab.ui.model_card import model_card
from gnnlab.ui.run_view import healthy_runs, run_view
from gnnlab.ui.upload import offer_communities

with st.sidebar:
    lab_controls()
    st.button(
        "New here? Start the course",
        type="tertiary",
        icon=":material/school:",
        on_click=state.go_to,
        args=("course",),
    )

if state.graph().num_classes == 0:
    offer_communities()
    st.stop()

shown, options = sides(), state.options()
run_view(shown)


def details() -> None:
    runs = healthy_runs(shown)
    if not runs:
        return
    for index, place in enumerate(st.columns(len(runs), gap="medium")):
        with place:
            model_card(str(index), runs[index][1])
    tabs = {
        "layers": "Through the layers",
        "diagnosis": "Why did it fail?",
        "export": "Take it home",
    }
    chosen = bound("below", options.below, lambda tab: state.set_options(below=tab), "default")
    st.segmented_control(
        "Look closer",
        tabs,
        format_func=tabs.__getitem__,
        required=True,
        label_visibility="collapsed",
        **chosen,
    )
    if options.below == "layers":
        layer_view(runs)
    elif options.below == "export":
        export_view(runs)
    else:
        option("controls")
        with explained():
            verdicts(runs, options.controls)
        evidence(runs)


live("details", details, slowdown=4)
