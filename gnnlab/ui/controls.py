"""Widgets for settings. Their labels, bounds and help come from `Settings`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import streamlit as st
from pydantic.fields import FieldInfo

from gnnlab.graphs.catalogue import CATALOGUE, origin_of
from gnnlab.links.link import UPLOAD
from gnnlab.links.options import Options
from gnnlab.models.registry import HEADLINE, models
from gnnlab.settings import FIELDS, bounds, choices
from gnnlab.training.sampling_study import SAMPLERS
from gnnlab.ui import state

_TYPED = ("seed", "size", "hidden", "lr", "weight_decay", "epochs", "eval_every", "eigenvector")
_SPELLED = {"full": "Full graph", **SAMPLERS}
_STEPS = {"beta": 0.005, "lr": 0.005, "weight_decay": 1e-4, "size": 50, "epochs": 50, "hidden": 8}


def bound(
    name: str,
    value: Any,
    apply: Callable[[Any], object],
    keyword: str = "value",
    among: Iterable[Any] | None = None,
) -> dict[str, Any]:
    """The keywords that make a widget show `value`, and pass the user's choice to `apply`.

    The value is also the widget's default, under `keyword` or as an index `among` its options:
    a widget that the browser mounts anew starts from that, whatever the session remembers.
    """
    default = (
        {keyword: value}
        if among is None
        else {"index": None if value is None else list(among).index(value)}
    )
    key = f"control-{name}"
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value

    def changed() -> None:
        apply(st.session_state[key])
        st.rerun()  # the whole page, also from a widget inside a live part

    return {"key": key, "on_change": changed, **default}


def setting(
    name: str,
    value: Any = None,
    unused_by: Sequence[str] = (),
    apply: Callable[[Any], object] | None = None,
) -> None:
    """The widget for one setting, disabled if `unused_by` names the models on screen."""
    value = getattr(state.settings(), name) if value is None else value
    models_named = " or ".join(unused_by) if len(unused_by) < 3 else "these models"
    note = f" · not used by {models_named}" if unused_by else ""
    widget(name, FIELDS[name], value, apply or (lambda new: state.change(**{name: new})), note)


def option(name: str, labels: Mapping[str, str] | None = None) -> None:
    """The widget for one of a page's options. `labels` words its choices."""
    field, value = Options.model_fields[name], getattr(state.options(), name)
    widget(name, field, value, lambda new: state.set_options(**{name: new}), labels=labels)


def widget(
    name: str,
    field: FieldInfo,
    value: Any,
    apply: Callable[[Any], object],
    why_disabled: str = "",
    labels: Mapping[str, str] | None = None,
) -> None:
    label = f"{field.title}{why_disabled}"
    words = labels or {word: _SPELLED.get(word, word.capitalize()) for word in choices(field)}
    options: dict[str, Any] = bound(name, value, apply, among=words or None) | {
        "help": field.description,
        "disabled": bool(why_disabled),
    }
    if field.annotation is bool:
        st.toggle(label, **options)
    elif field.annotation is str:
        st.text_input(label, max_chars=field.metadata[0].max_length, **options)
    elif words:
        st.selectbox(label, words, format_func=words.__getitem__, **options)
    else:
        low, high = bounds(field)
        whole = field.annotation is int
        options |= {
            "step": _STEPS.get(name, 1 if whole else 0.01),
            "format": "%d" if whole else "%g",
        }
        if name == "lr":
            low = min(value, 1e-6)
        (st.number_input if name in _TYPED else st.slider)(label, low, high, **options)


def model_label(name: str) -> str:
    model = models()[name]
    return model.title if name in HEADLINE else f"{model.family} · {model.title}"


def graph_picker() -> None:
    def choose(name: str) -> None:
        st.session_state.draft = None
        state.choose_graph(name)

    chosen, titles = state.settings(), {name: entry.title for name, entry in CATALOGUE.items()}
    if state.upload() is not None or chosen.graph == UPLOAD:
        titles = {UPLOAD: "Your upload"} | titles
    st.selectbox(
        "Graph",
        titles,
        format_func=titles.__getitem__,
        **bound("graph", chosen.graph, choose, among=titles),
    )
    if chosen.graph == UPLOAD:
        st.caption("Only this tab has it: a link cannot carry an upload.")
        return
    for name, value in origin_of(chosen).items():
        if name != "graph":
            setting(name, value)
