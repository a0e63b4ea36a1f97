"""The sweep page's sidebar, and the study that it describes."""

import streamlit as st

from gnnlab.figures.sweeps import MEASURES
from gnnlab.jobs.studies import STUDIES
from gnnlab.links.options import SWEEPABLE, Options
from gnnlab.links.requests import OWN, VIEWS, chosen_models, chosen_study
from gnnlab.models.registry import models
from gnnlab.settings import FIELDS
from gnnlab.ui import state
from gnnlab.ui.controls import bound, model_label, option, widget
from gnnlab.ui.lab_controls import folded_controls, model_setting


def sweep_controls() -> None:
    options = state.options()
    option("view", VIEWS)
    if options.view == "published":
        return
    if options.view != "degree":
        option("measure", MEASURES)
    if options.view in ("depth", OWN):
        chosen = bound(
            "models",
            chosen_models(options),
            lambda names: state.set_options(models=",".join(names) or None),
            "default",
        )
        st.multiselect("Models", list(models()), format_func=model_label, **chosen)
    if options.view == OWN:
        titles = {name: str(FIELDS[name].title) for name in SWEEPABLE}
        option("along", titles)
        option("values")
        option("by", {"nothing": "Nothing"} | titles)
        if options.by != "nothing":
            option("by_values")
    default_seeds = 3 if options.view == OWN else STUDIES[options.view].seeds
    widget(
        "seeds",
        Options.model_fields["seeds"],
        options.given().get("seeds", default_seeds),
        lambda n: state.set_options(seeds=n),
    )
    study = chosen_study(options)
    names = [own["model"] for own in study.series.values()]
    for name in ("depth", "alpha", "beta"):
        if name != study.x and not all(name in own for own in study.series.values()):
            model_setting(name, names)
    folded_controls(names)
