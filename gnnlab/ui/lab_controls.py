"""The lab's sidebar, and which runs it asks for."""

import secrets
from dataclasses import dataclass

import streamlit as st

from gnnlab.graphs.graph import Graph
from gnnlab.jobs.runs import Training
from gnnlab.links.link import LAB_DEPTH, NOTHING, PINNED
from gnnlab.models.registry import model_class, models
from gnnlab.settings import FIELDS, RECIPE_SETTINGS, Settings
from gnnlab.training.plan import recipe_for, resolve, uses
from gnnlab.ui import state
from gnnlab.ui.controls import bound, model_label, setting

_VARIATIONS = (
    "drop_edge",
    "pair_norm",
    "edge_noise",
    "feature_noise",
    "sampler",
    "objective",
    "inductive",
)
_SLIDERS = ("depth", "alpha", "beta")


@dataclass(frozen=True)
class Side:
    """One of the runs on screen."""

    title: str
    graph: Graph
    settings: Settings

    def training(self) -> Training:
        return Training(self.graph, resolve(self.graph, self.settings))


def sides() -> list[Side]:
    link = state.link()
    return [
        Side(
            model_class(run.model).title + " (pinned)" * bool(index and link.versus == PINNED),
            state.graph(run),
            run,
        )
        for index, run in enumerate(link.runs())
    ]


def model_setting(name: str, names: list[str]) -> None:
    """A setting's widget. While unset, it shows the first affected model's own value."""
    chosen = state.settings()
    classes = [model_class(model) for model in dict.fromkeys(names)]
    users = [model for model in classes if uses(model, name)]
    recipe = recipe_for((users or classes)[0], chosen, str(chosen.graph))
    value = {**recipe.settings, **chosen.given()}.get(name, FIELDS[name].default)
    setting(name, value, unused_by=[] if users else [model.title for model in classes])


def lab_controls() -> None:
    link = state.link()
    names = [link.settings.model] + [link.versus] * (link.versus not in (NOTHING, PINNED))
    others = {NOTHING: "Nothing"} | {name: model_label(name) for name in models()}
    if link.pinned is not None:
        others = {PINNED: "The pinned run"} | others
    st.selectbox(
        "Model",
        list(models()),
        format_func=model_label,
        **bound(
            "model", link.settings.model, lambda name: state.change(model=name), among=models()
        ),
    )
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        st.selectbox(
            "Compare with",
            others,
            format_func=others.__getitem__,
            **bound("versus", link.versus, lambda name: state.update(versus=name), among=others),
        )
        st.button("Pin", help="Keep the left run, to compare the next one with.", on_click=_pin)
    for name in _SLIDERS:
        model_setting(name, names)
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        setting("seed")
        st.button("Re-seed", help="Train again from other random weights.", on_click=_reseed)
    folded_controls(names)


def folded_controls(names: list[str]) -> None:
    """The rarely used settings, for the models of those names."""
    with st.expander("Training"):
        setting("recipe", apply=_choose_recipe)
        for name in ("beta_decay", *(name for name in RECIPE_SETTINGS if name not in _SLIDERS)):
            model_setting(name, names)
    changed = any(getattr(state.settings(), name) != FIELDS[name].default for name in _VARIATIONS)
    with st.expander(f"Remedies, noise, sampling{' · on' * changed}", key="variations"):
        for name in _VARIATIONS:
            setting(name)


def _pin() -> None:
    state.update(pinned=state.settings(), versus=PINNED)


def _reseed() -> None:
    state.change(seed=(state.settings().seed + 1 + secrets.randbelow(999)) % 1000)


def _choose_recipe(recipe: str) -> None:
    depth = {"depth": LAB_DEPTH} if recipe == "classroom" else {}
    state.change(recipe=recipe, **dict.fromkeys(RECIPE_SETTINGS) | depth)
