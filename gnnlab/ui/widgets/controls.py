"""A widget for each setting and option. Labels, bounds and help come from its declaration."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from gnnlab.figures.fields import FIRST_HOP
from gnnlab.figures.long_range import FIRST_STEP
from gnnlab.graphs.catalogue import CATALOGUE, origin_of
from gnnlab.models.registry import HEADLINE, model_class, models
from gnnlab.settings import COMMON_SETTINGS, SETTINGS, Group, Setting, in_group
from gnnlab.training.plan import uses
from gnnlab.ui.server import address
from gnnlab.ui.widgets.safe import st
from gnnlab.views.graph import chosen_node, nodes_by_role
from gnnlab.views.link import NOTHING, PINNED, UPLOAD, Link
from gnnlab.views.options import Options, setting_named
from gnnlab.views.sweeps import chosen_models


def bound(
    name: str,
    value: Any,
    apply: Callable[[Any], object] | None = None,
    keyword: str = "value",
    among: Iterable[Any] | None = None,
) -> dict[str, Any]:
    """The keywords that make a widget show `value`, and pass the user's choice to `apply`.

    The browser sends every widget's value with each redraw, perhaps an outdated one. So a value
    is never written into a widget: it gets a new widget, and what the old one says is ignored.
    """
    held: dict[str, tuple[int, Any]] = st.session_state.setdefault("widgets", {})
    generation, shown = held.get(name, (0, value))
    if shown != value:
        generation += 1
    held[name], key = (generation, value), f"control-{name}-{generation}"

    def changed() -> None:
        newest, before = held[name]
        if (new := st.session_state.get(key, before)) != before and newest == generation:
            held[name] = generation, new
            (apply or (lambda new: address.change(**{name: new})))(new)
            st.rerun()  # the whole page, also from a widget inside a live part

    if among is not None:
        keyword, value = "index", None if value is None else list(among).index(value)
    return {"key": key, "on_change": changed, keyword: value}


def control(name: str, link: Link, of_models: Sequence[str] = (), label: str = "") -> None:
    setting = setting_named(name)
    label, value, disabled = label or setting.title, link.value(name), False
    if name in _SPECIAL:
        return _SPECIAL[name](link, label)
    if of_models and name in SETTINGS:
        classes = [model_class(model) for model in dict.fromkeys(of_models)]
        users = [model for model in classes if uses(model, name)]
        if not users and name not in COMMON_SETTINGS:
            return None
        value, disabled = link.value_for(name, of_models), not users
        if disabled:
            titles = " or ".join(model.title for model in classes)
            label += f" · not used by {titles if len(classes) < 3 else 'these models'}"
    return widget(setting, value, label, disabled)


def widget(setting: Setting[Any], value: Any, label: str = "", disabled: bool = False) -> None:
    label, words = label or setting.title, setting.labels
    look = bound(setting.name, value, among=words or None)
    look |= {"help": setting.help or None, "disabled": disabled}
    if words:
        st.selectbox(label, words, format_func=words.__getitem__, **look)
    elif setting.kind is bool:
        st.toggle(label, **look)
    elif setting.kind is str:
        st.text_input(label, max_chars=200, **look)
    else:
        low, high = setting.kind(setting.low), setting.kind(setting.high)
        step = setting.kind(setting.step or (1 if setting.kind is int else (high - low) / 100))
        look |= {"step": step, "format": "%d" if setting.kind is int else "%.3g"}
        (st.number_input if setting.typed else st.slider)(label, low, high, **look)


def fold(title: str, key: str) -> Any:
    """An expander that tells whether it is `open`, so that a closed one can be left empty."""
    # A click may reach the server in one message with a tick, which asks only for a live part.
    return st.expander(title, key=key, on_change=st.rerun)


def folded_controls(link: Link, of_models: Sequence[str], names: Iterable[str] = SETTINGS) -> None:
    """The rarely used ones among those settings."""
    folds: dict[Group, str] = {"training": "Training", "variation": "Remedies, noise, sampling"}
    for group, title in folds.items():
        inside = sorted((n for n in in_group(group) if n in names), key=lambda n: n != "recipe")
        with (folded := fold(title, group)):
            for name in inside if folded.open else ():  # they would be half of the page's widgets
                control(name, link, of_models)


def _pick(name: str, value: str, labels: Mapping[str, str], label: str) -> None:
    st.selectbox(label, labels, format_func=labels.__getitem__, **bound(name, value, among=labels))


def _model_labels() -> dict[str, str]:
    return {n: m.title if n in HEADLINE else f"{m.title} · {m.family}" for n, m in models().items()}


def _versus(link: Link, label: str) -> None:
    pinned = {} if link.options.pinned is None else {PINNED: "The pinned run"}
    _pick("versus", link.versus, pinned | {NOTHING: "Nothing"} | _model_labels(), label)


def _models(link: Link, label: str) -> None:
    def apply(names: list[str]) -> None:
        address.change(models=",".join(names) or None)

    chosen, labels = bound("models", chosen_models(link.options), apply, "default"), _model_labels()
    st.multiselect(label, labels, format_func=labels.__getitem__, **chosen)


def _graph(link: Link, label: str) -> None:
    titles = {name: entry.title for name, entry in CATALOGUE.items()}
    if link.upload is not None or link.settings.graph == UPLOAD:
        titles = {UPLOAD: "Your upload"} | titles
    _pick("graph", str(link.settings.graph), titles, label)
    if link.settings.graph == UPLOAD:
        st.caption("Only this tab has it: a link cannot carry an upload.")
        return
    for name, value in origin_of(link.settings).items():
        if name != "graph":
            widget(SETTINGS[name], value)


def _node(option: str, link: Link, label: str) -> None:
    def choose(name: str) -> None:
        address.change(**{option: name.strip() or None})

    def choose_role(name: str) -> None:
        choose(name)
        st.rerun()

    graph = link.graph()
    name = link.value(option) or graph.node_names[chosen_node(link, option)]
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False, gap="xsmall"):
        st.text_input(label, max_chars=200, **bound(option, name, choose))
        for role, position in nodes_by_role(graph).items():
            node = graph.node_names[position]
            st.button(role, key=f"{option}-{role}", on_click=choose_role, args=(node,))


def _steps(link: Link, label: str) -> None:
    start = {"receptive-field": FIRST_HOP, "long-range": FIRST_STEP}.get(link.page, 1)
    widget(Options.declared["k"], start if link.options.k is None else link.options.k, label)


def _tabs(option: str, link: Link, label: str) -> None:
    tabs, chosen = (
        Options.declared[option].labels,
        bound(option, link.value(option), None, "default"),
    )
    st.segmented_control(
        label,
        tabs,
        format_func=tabs.__getitem__,
        required=True,
        label_visibility="collapsed",
        **chosen,
    )


_SPECIAL: dict[str, Callable[[Link, str], None]] = {
    "graph": _graph,
    "model": lambda link, label: _pick("model", link.settings.model, _model_labels(), label),
    "versus": _versus,
    "models": _models,
    "node": partial(_node, "node"),
    "other": partial(_node, "other"),
    "below": partial(_tabs, "below"),
    "part": partial(_tabs, "part"),
    "k": _steps,
}
