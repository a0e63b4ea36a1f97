"""From what a user asked for to everything that decides a run."""

from dataclasses import dataclass, replace
from typing import Any

from gnnlab.errors import InputError
from gnnlab.graphs.graph import ASK_FOR_CLASS, Graph
from gnnlab.models.base import Model
from gnnlab.models.gcn import KIPF
from gnnlab.models.recipe import Recipe
from gnnlab.models.registry import model_class, models
from gnnlab.settings import FIELDS, GRAPH_SETTINGS, Settings

_PAPER_GRAPH = {"cora-public": "cora"}


@dataclass(frozen=True)
class Plan:
    """Settings with every value that the model uses filled in, and no other; and their recipe."""

    settings: Settings
    recipe: Recipe
    fingerprint: str = ""  # of a user's model, so that editing it changes the cache key

    @property
    def model(self) -> type[Model]:
        return model_class(self.settings.model)


def resolve(graph: Graph, settings: Settings) -> Plan:
    """Fill in unset settings from the recipe, and refuse what cannot be trained."""
    model = model_class(settings.model)
    recipe = recipe_for(model, settings, graph.name)
    values = Settings.of(**{**recipe.settings, **settings.given()}).model_dump()
    for name in ("drop_edge", "pair_norm", "sampler"):
        if reason := refusal(model, name, values[name]):
            raise InputError(reason)
    if values["pair_norm"] and values["sampler"] != "full":
        raise InputError("PairNorm does not apply with a sampler: it needs every node's row.")
    used = {n: values[n] for n in FIELDS if n not in GRAPH_SETTINGS and uses(model, n)}
    if values["objective"] == "unsupervised":
        used["hidden"] = values["hidden"]  # the embeddings' width, in any model
    origin: dict[str, Any] = {"graph": graph.name, **graph.origin}
    _check_trainable(graph)
    return Plan(Settings.of(**origin, **used), recipe, model.fingerprint)


def uses(model: type[Model], setting: str) -> bool:
    """Whether the setting has any effect on the model."""
    if setting in ("alpha", "beta", "beta_decay"):
        return setting.removesuffix("_decay") in model.uses
    return setting not in model.ignores


def refusal(model: type[Model], setting: str, value: Any) -> str | None:
    """Why a remedy or a sampler cannot apply to the model, if it cannot."""
    if value == FIELDS[setting].default:
        return None
    if setting == "pair_norm" and "pair_norm" not in model.uses:
        fitting = ", ".join(other.title for other in models().values() if "pair_norm" in other.uses)
        return (
            f"PairNorm does not apply to {model.title}: it belongs between the layers of a plain "
            f"stack ({fitting})."
        )
    if setting in ("drop_edge", "sampler") and model.reads == "nothing":
        return (
            f"{'DropEdge' if setting == 'drop_edge' else 'A sampler'} does not apply to "
            f"{model.title}, which uses no edges."
        )
    if setting == "sampler" and model.reads == "everything":
        return f"A sampler does not apply to {model.title}, which solves for all nodes at once."
    if setting == "sampler" and value != "neighbor" and model.reads != "a_hat":
        return (
            f"The {value} sampler estimates Â H, which {model.title} does not compute. Use "
            "neighbor."
        )
    return None


def recipe_for(model: type[Model], settings: Settings, graph_name: str) -> Recipe:
    if settings.recipe == "classroom":
        # Without labels there are none to over-fit, and GraphSAGE uses no weight decay either.
        unsupervised = {"weight_decay": 0.0} if settings.objective == "unsupervised" else {}
        return Recipe({**model.classroom, **unsupervised})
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
        question = next((note for note in graph.notes if note.startswith(ASK_FOR_CLASS)), None)
        advice = question or "Set label to 'communities' to train on detected communities."
        raise InputError(f"This graph has no classes to learn. {advice}")
    if not all(map(len, graph.split)):
        raise InputError("Training needs three labelled nodes: to train, validate and test on.")
