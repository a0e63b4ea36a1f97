"""From what a user asked for to everything that decides a run."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gnnlab.errors import InputError
from gnnlab.fingerprints import code_digest
from gnnlab.graphs.given import has_plain_edges
from gnnlab.graphs.graph import UNLABELLED, Graph
from gnnlab.graphs.shortcuts import check_rewirable
from gnnlab.models.base import Model
from gnnlab.models.registry import model_class, models
from gnnlab.settings import COMMON_SETTINGS, GRAPH_SETTINGS, MAX_DEPTH, NORMS, SETTINGS, Settings
from gnnlab.training.recipes import Recipe, recipe_for

_OF_EDGES = {
    "rewire": "Rewiring",
    "virtual_node": "A virtual node",
    "drop_edge": "DropEdge",
    "sampler": "A sampler",
}
REMEDIES = (*NORMS, *_OF_EDGES)  # refused, and not ignored, where they cannot apply


@dataclass(frozen=True)
class Plan:
    """A model, with every setting that it uses filled in and no other, and their recipe."""

    model: type[Model]
    settings: Settings
    recipe: Recipe
    trains: bool = True  # false for a module that is examined as it stands

    def __repr__(self) -> str:
        """As part of a job's key, it changes with the model's code."""
        code = self.model.fingerprint or code_digest(self.model.__module__)
        return f"Plan({code}, {self.settings}, {self.recipe}, {self.trains})"

    @property
    def depth(self) -> int | None:
        """None for a model that has none. A user's module may be deeper than the setting allows."""
        return self.model.fixed.get("depth") or self.settings.given().get("depth")

    @property
    def usual(self) -> dict[str, Any]:
        """What its recipe fills in."""
        return values_for(Settings(), self.recipe)

    def decay_of(self, parameter: str) -> float:
        """The L2 penalty on the parameter of that name."""
        own = next(
            (v for start, v in self.recipe.decay.items() if parameter.startswith(start)), None
        )
        return self.settings.weight_decay if own is None else own


def resolve(graph: Graph, settings: Settings, model: type[Model] | None = None) -> Plan:
    """Fill in unset settings from the recipe, and refuse what cannot be trained."""
    model = model or model_class(settings.model)
    recipe = recipe_for(model, settings, graph.name)
    values = values_for(settings, recipe) | {"model": model.name}
    for name in REMEDIES:
        if reason := refusal(model, name, values[name]):
            raise InputError(reason)
    for name in ("batch_norm", "pair_norm"):
        if values[name] and values["sampler"] != "full":
            title = SETTINGS[name].title
            raise InputError(f"{title} does not apply with a sampler: it needs every node's row.")
    used = {n: v for n, v in values.items() if n not in GRAPH_SETTINGS and uses(model, n)}
    if values["objective"] == "unsupervised":
        used["hidden"] = values["hidden"]  # the embeddings' width, in any model
    used |= {n: min(value, MAX_DEPTH) for n, value in model.fixed.items()}
    if model.wrapped and graph.given:
        _check_only_edges_are_given(graph, values)
    if values["rewire"]:
        check_rewirable(graph)
    _check_trainable(graph)
    return Plan(model, Settings(**{"graph": graph.name, **graph.origin, **used}), recipe)


def values_for(settings: Settings, recipe: Recipe) -> dict[str, Any]:
    """Every setting's value: the user's, or else the recipe's, or else its default."""
    defaults = {name: setting.default for name, setting in SETTINGS.items()}
    return {**defaults, **recipe.settings, **settings.given()}


def uses(model: type[Model], setting: str) -> bool:
    """Whether the setting has any effect on the model."""
    if setting not in COMMON_SETTINGS:
        return setting in model.hyperparameters
    if SETTINGS[setting].optional:
        return setting.removesuffix("_decay") in model.uses
    return setting not in model.ignores


def refusal(model: type[Model], setting: str, value: Any) -> str | None:
    """Why a remedy or a sampler cannot apply to the model, if it cannot."""
    if value == SETTINGS[setting].default:
        return None
    if setting in NORMS and setting not in model.uses:
        fitting = ", ".join(other.title for other in models().values() if setting in other.uses)
        return (
            f"{SETTINGS[setting].title} does not apply to {model.title}: it belongs between the "
            f"layers of a plain stack ({fitting})."
        )
    if setting in _OF_EDGES and model.reads == "nothing":
        return f"{_OF_EDGES[setting]} does not apply to {model.title}, which uses no edges."
    if setting == "sampler" and model.reads == "everything":
        return f"A sampler does not apply to {model.title}, which solves for all nodes at once."
    if setting == "sampler" and value != "neighbor" and model.reads != "a_hat":
        return (
            f"The {value} sampler estimates Â H, which {model.title} does not compute. Use "
            "neighbor."
        )
    return None


def _check_only_edges_are_given(graph: Graph, values: dict[str, Any]) -> None:
    """These settings make a graph of gnnlab's own, which must not lose what the user's has."""
    names = (*_OF_EDGES, "edge_noise", "feature_noise", "inductive")
    changed = next((name for name in names if values[name] != SETTINGS[name].default), None)
    if changed and not has_plain_edges(graph):
        raise InputError(
            f"{changed} needs undirected edges without weights or self-loops, and this data has "
            "others. To train on its plain edges, pass gnnlab.load_graph(data)."
        )


def _check_trainable(graph: Graph) -> None:
    if graph.num_classes == 0:
        advice = (
            graph.reading.question or "Set label to 'communities' to train on detected communities."
        )
        raise InputError(f"This graph has no classes to learn. {advice}")
    if len(np.flatnonzero(np.bincount(graph.labels[graph.labels != UNLABELLED]))) < 2:
        raise InputError("All labelled nodes have the same class, so there is nothing to learn.")
    if not all(map(len, graph.split)):
        raise InputError("Training needs three labelled nodes: to train, validate and test on.")
