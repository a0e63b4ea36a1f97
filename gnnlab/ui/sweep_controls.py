"""The sweep page's sidebar, and the study that it describes."""

from dataclasses import replace

import streamlit as st

from gnnlab.errors import InputError
from gnnlab.figures.sweeps import MEASURES
from gnnlab.jobs.studies import MLP_BASELINE, STUDIES, Study, of_models
from gnnlab.models.registry import HEADLINE, model_class, models
from gnnlab.settings import FIELDS, Settings
from gnnlab.ui import state
from gnnlab.ui.controls import bound, model_label, option, widget
from gnnlab.ui.lab_controls import folded_controls, model_setting
from gnnlab.ui.options import SWEEPABLE, Options

OWN = "own"
VIEWS = {name: study.title for name, study in STUDIES.items()} | {OWN: "Your own sweep"}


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
            _models(options),
            lambda names: state.set_options(models=",".join(names) or None),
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


def chosen_study(options: Options) -> Study:
    if options.view == OWN:
        series = of_models(_models(options))
        if options.by != "nothing":
            series = {
                f"{title}, {options.by} {value}": own | {options.by: value}
                for title, own in series.items()
                for value in _values(options.by, options.by_values)
            }
        study = Study(VIEWS[OWN], options.along, _values(options.along, options.values), series)
    elif options.view == "depth":
        study = replace(STUDIES["depth"], series=of_models(_models(options)) | MLP_BASELINE)
    else:
        study = STUDIES[options.view]
    return replace(study, seeds=options.given().get("seeds", study.seeds))


def _models(options: Options) -> list[str]:
    names = HEADLINE if options.models is None else options.models.lower().split(",")
    return list(dict.fromkeys(model_class(name.strip()).name for name in names))


def _values(name: str, typed: str) -> list[object]:
    parts = typed.replace(",", " ").replace(";", " ").split()
    if not parts:
        raise InputError(f"Give some values of {name}, separated by commas.")
    return sorted({getattr(Settings.of(**{name: part}), name) for part in parts})
