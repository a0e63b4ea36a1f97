"""From what a user asked for to everything that decides a run."""

from dataclasses import dataclass, replace
from typing import Any

from gnnlab.errors import InputError
from gnnlab.graphs.graph import Graph
from gnnlab.models.base import Model
from gnnlab.models.gcn import KIPF
from gnnlab.models.recipe import Recipe
from gnnlab.models.registry import model_class
from gnnlab.settings import FIELDS, GRAPH_SETTINGS, Settings

_PAPER_GRAPH = {"cora-public": "cora"}


@dataclass(frozen=True)
class Plan:
    """Settings with every value that the model uses filled in, and no other; and their recipe."""

    settings: Settings
    recipe: Recipe

    @property
    def model(self) -> type[Model]:
        return model_class(self.settings.model)


def resolve(graph: Graph, settings: Settings) -> Plan:
    """Fill in unset settings from the recipe, and refuse what cannot be trained."""
    model = model_class(settings.model)
    recipe = recipe_for(model, settings.recipe, graph.name)
    values = Settings.of(**{**recipe.settings, **settings.given()}).model_dump()
    used = {n: values[n] for n in FIELDS if n not in GRAPH_SETTINGS and uses(model, n)}
    origin: dict[str, Any] = {"graph": graph.name, **graph.origin}
    _check_trainable(graph)
    return Plan(Settings.of(**origin, **used), recipe)


def uses(model: type[Model], setting: str) -> bool:
    """Whether the setting has any effect on the model."""
    if setting in ("alpha", "beta", "beta_decay"):
        return setting.removesuffix("_decay") in model.uses
    return True


def recipe_for(model: type[Model], recipe: str, graph_name: str) -> Recipe:
    if recipe == "classroom":
        return Recipe(model.classroom)
    graph_name = _PAPER_GRAPH.get(graph_name, graph_name)
    if not model.published:
        found = replace(KIPF["cora"], note="This model has no published recipe, so GCN's is used.")
    elif graph_name in model.published:
        found = model.published[graph_name]
    else:
        stand_in, found = next(iter(model.published.items()))
        note = f"The paper has no recipe for this graph, so its {stand_in.title()} one is used."
        found = replace(found, note=f"{note} {found.note}".strip())
    return replace(found, settings={"eval_every": 1, **found.settings})


def _check_trainable(graph: Graph) -> None:
    if graph.num_classes == 0:
        question = next((note for note in graph.notes if note.startswith("Which column")), None)
        advice = question or "Set label to 'communities' to train on detected communities."
        raise InputError(f"This graph has no classes to learn. {advice}")
    if not all(map(len, graph.split)):
        raise InputError("Training needs three labelled nodes: to train, validate and test on.")
