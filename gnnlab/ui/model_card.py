"""What a model is: its idea, its equation with today's numbers, and the code that runs."""

import inspect
from functools import cache
from typing import Any

import streamlit as st

from gnnlab.figures.layers import beta_by_layer
from gnnlab.jobs.runs import Training
from gnnlab.models.base import Model
from gnnlab.training.plan import Plan
from gnnlab.ui.chart import chart
from gnnlab.ui.text import verbatim


@cache
def _source(code: Any) -> str:
    try:
        return inspect.getsource(code)
    except (OSError, TypeError):  # a class from a user's file, which is no importable module
        return "\n".join(_source(m) for m in vars(code).values() if inspect.isfunction(m))


def equation(plan: Plan) -> str:
    settings = plan.settings
    text = plan.model.equation.replace("<depth>", str(settings.depth))
    return text.replace("<alpha>", f"{settings.alpha:g}").replace(
        "<1-alpha>", f"{1 - settings.alpha:g}"
    )


def model_card(name: str, run: Training) -> None:
    model = run.plan.model
    count = run.checkpoint.parameters if run.result is None else run.result.outcome.parameters
    st.markdown(f"**{verbatim(model.title)}.** {verbatim(model.idea)}")
    if model.equation:
        st.latex(equation(run.plan))
    facts = [f"{count:,} parameters" if count else "", model.paper, run.plan.recipe.note]
    st.caption(verbatim(" · ".join(fact for fact in facts if fact)))
    if "beta" in model.uses:
        chart(f"beta-{name}", beta_by_layer, run.plan.settings)
    with st.expander("The code that runs"):
        st.code(source(model), language="python")


def source(model: type[Model]) -> str:
    """The model's methods as they run, `forward` first."""
    skipped = ("layer_use", "weight_decay", "gains")
    methods = {
        name: member
        for parent in reversed(model.__mro__[: model.__mro__.index(Model)])
        for name, member in vars(parent).items()
        if inspect.isfunction(member) and name not in skipped
    }
    order = sorted(methods, key=lambda name: (name != "forward", name == "build"))
    own = f"class {model.__name__}:\n" + "\n".join(_source(methods[n]) for n in order)
    return "\n\n".join([own, *map(_source, model.parts)])
