"""What to call a run, so that no two on a screen, in a legend or in a folder share a name."""

import re
from collections.abc import Sequence
from typing import Any

from gnnlab.graphs.catalogue import CATALOGUE
from gnnlab.models.base import Model
from gnnlab.models.registry import model_class
from gnnlab.settings import SETTINGS, Settings, in_group
from gnnlab.training.plan import REMEDIES, Plan

_CHANGES_THE_GCN = ("init", "activation", *REMEDIES)
_SHORT = {"lr": "lr", "hidden": "width", "init": "init", "size": "nodes"}


def model_title(settings: Settings, model: type[Model] | None = None) -> str:
    as_published = all(getattr(settings, n) == SETTINGS[n].default for n in _CHANGES_THE_GCN)
    if settings.model == "gcn" and as_published:
        return "Textbook GCN"
    return (model or model_class(settings.model)).title


def in_words(name: str, value: Any) -> str:
    """A setting with its value, as in "no dropout" or "lr 0.003"."""
    if name == "graph":
        files = [value] if isinstance(value, str) else value
        return CATALOGUE[value].title if value in CATALOGUE else re.split(r"[/\\]", files[0])[-1]
    title = SETTINGS[name].title
    title = _SHORT.get(name) or (title.lower() if title[1:].islower() else title)
    if SETTINGS[name].kind is bool:
        return title if value else f"{title}: off"
    return f"{title} {value:.4g}" if isinstance(value, float) else f"{title} {value}"


def particulars(plan: Plan) -> list[str]:
    """Its graph and seed, and each setting but the depth in which it departs from its recipe."""
    given, usual = plan.settings.given(), plan.usual
    names = [n for n in given if given[n] != usual[n] and n not in in_group("other", "file")]
    return [in_words(n, given[n]) for n in ("graph", "seed", *names) if n in given and n != "depth"]


def legend_names(plans: Sequence[Plan]) -> list[str]:
    """Each one's model, with whatever it does not share with the others."""
    own = [
        ([] if plan.depth is None else [in_words("depth", plan.depth)]) + particulars(plan)
        for plan in plans
    ]
    names = []
    for plan, words in zip(plans, own, strict=True):
        apart = [word for word in words if not all(word in other for other in own)]
        names.append(", ".join([model_title(plan.settings, plan.model), *apart]))
    if len(set(names)) < len(names):  # the same run twice
        return [f"{name} ({number})" for number, name in enumerate(names, 1)]
    return names


def run_heading(plan: Plan) -> str:
    depth = "" if plan.depth is None else f" · depth {plan.depth}"
    return model_title(plan.settings, plan.model) + depth


def full_name(plan: Plan) -> str:
    return " · ".join([run_heading(plan), *particulars(plan)])


def file_stem(name: str) -> str:
    spelled = name.lower().replace("α", "alpha").replace("β", "beta").replace("*", " star")
    return re.sub(r"[^\w.]+", "-", spelled).strip("-.")[:150]
