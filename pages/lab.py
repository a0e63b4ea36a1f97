"""The lab: move a slider, and real models train."""

import streamlit as st

from gnnlab.jobs.runs import Training
from gnnlab.ui.lab_controls import lab_controls, sides
from gnnlab.ui.layer_view import layer_view
from gnnlab.ui.live import live
from gnnlab.ui.model_card import model_card
from gnnlab.ui.run_view import run_view, trainings

with st.sidebar:
    lab_controls()

shown = sides()
run_view(shown)


def details() -> None:
    found = zip(shown, trainings(shown), strict=True)
    runs = [(side.title, run) for side, run in found if isinstance(run, Training) and not run.error]
    if not runs:
        return
    for index, place in enumerate(st.columns(len(runs), gap="medium")):
        with place:
            model_card(str(index), runs[index][1])
    st.subheader("Through the layers", anchor=False)
    layer_view(runs)


live("details", details, slowdown=4)
