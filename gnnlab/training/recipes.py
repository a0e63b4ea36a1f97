"""How each model is trained unless a user says otherwise: in the classroom, and in its paper."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from gnnlab.graphs.catalogue import CATALOGUE
from gnnlab.models.base import Model
from gnnlab.settings import Settings

GATED = ("rgcn-lstm", "rgcn-gru", "rgat-lstm", "rgat-gru")
STACKS = ("gcn", "resgcn", "mlp")


@dataclass(frozen=True)
class Stopping:
    """When training ends early, and which epoch's weights are tested."""

    keep: Literal["accuracy", "loss", "both", "last"] = "accuracy"
    patience: int | None = None  # epochs without a lower validation loss …
    accuracy_counts: bool = False  # … or, if set, a higher accuracy either
    window: int | None = None  # or: stop once the loss exceeds its mean over this many epochs
    penalised: bool = False  # whether that loss includes the L2 term


@dataclass(frozen=True)
class Recipe:
    settings: Mapping[str, Any] = field(default_factory=dict)
    stopping: Stopping = Stopping()
    # The L2 penalty by how a parameter's name starts. None, and any other name, is the setting.
    decay: Mapping[str, float | None] = field(default_factory=dict)
    clip: float | None = None  # the largest size of a gradient's entry
    note: str = ""  # says so where the recipe is not the model's own paper's

    def but(self, **settings: Any) -> Recipe:
        return replace(self, settings={**self.settings, **settings})


def _each(models: tuple[str, ...], value: Any) -> dict[str, Any]:
    return dict.fromkeys(models, value)


CLASSROOM: dict[str, Recipe] = {
    **_each(STACKS, Recipe(decay={"weights.0": None, "": 0.0})),
    # A linear model has no hidden layer to regularise, and needs large weights on unit-sum rows.
    "sgc": Recipe({"dropout": 0.0, "lr": 0.2, "weight_decay": 1e-5}),
    **_each(("jknet", "jknet-concat", "jknet-lstm"), Recipe({"depth": 6})),
    **_each(("appnp", "ppnp"), Recipe({"depth": 10})),
    "gprgnn": Recipe({"depth": 10}, decay={"hop_weights": 0.0}),
    **_each(("gcnii", "gcnii-star"), Recipe({"depth": 32}, decay={"weights": 0.01})),
    "egnn": Recipe({"depth": 16}, decay={"weights": 0.0, "shifts": 1e-4}),
    **_each(("gat", "gat-res"), Recipe(clip=1e3)),  # dozens of sharp softmaxes overflow gradients
    **_each(GATED, Recipe(decay={"cell.bias": 0.0, "cell": 0.1, "input": None, "": 0.0})),
    **_each(("geniepath", "geniepath-lazy"), Recipe(decay={"input": None, "": 0.0})),
}


def _paper(stop: Stopping, depth: int, hidden: int, drop: float, lr: float, epochs: int) -> Recipe:
    values = {"depth": depth, "hidden": hidden, "dropout": drop, "lr": lr, "epochs": epochs}
    return Recipe(values | {"eval_every": 1}, stop)


def _gcnii(depth: int, hidden: int, lamda: float, dropout: float, decay: float) -> Recipe:
    recipe = _paper(_ON_LOSS, depth, hidden, dropout, 0.01, 1_500).but(beta=math.log1p(lamda))
    return replace(recipe, decay={"weights": decay})


_ON_LOSS, _ON_EITHER = Stopping("loss", 100), Stopping("accuracy", 100, accuracy_counts=True)
_NO_RULE = "The paper gives no stopping rule, so APPNP's is used."
_NO_DROPOUT = "On this graph the recipe has no dropout, which would cut the signal's only path."
_NO_LABELS = "The recipe is for labels. Without them, it stops as APPNP does, at weight_decay 0."
_CITATIONS = ("cora", "citeseer", "pubmed")
_KIPF = _paper(Stopping("last", window=10, penalised=True), 2, 16, 0.5, 0.01, 200)
_KIPF_DEEP = replace(
    _paper(Stopping("last"), 2, 16, 0.5, 0.01, 400),
    note="The paper's depth experiment cross-validates on all labels, so it scores higher.",
)
_SGC = _paper(Stopping("last"), 2, 32, 0.0, 0.2, 100)
_JKNET = replace(_paper(_ON_EITHER, 6, 32, 0.5, 0.005, 1_500), note=_NO_RULE)
_APPNP = replace(
    _paper(_ON_EITHER, 10, 64, 0.5, 0.01, 10_000),
    note="The paper has no public-split run. This is its recipe with biases and weight decay 5e-4 "
    "throughout, and no dropout on Â, as in the public-split benchmarks.",
)
_GPRGNN = _paper(Stopping("loss", window=200), 10, 64, 0.5, 0.01, 1_000)
_EGNN = _paper(_ON_LOSS, 64, 64, 0.6, 0.005, 1_500)
_GAT = _paper(replace(_ON_EITHER, keep="both"), 2, 64, 0.6, 0.005, 10_000)

PAPERS: dict[str, dict[str, Recipe]] = {
    **_each(("gcn", "mlp"), _each(_CITATIONS, _KIPF)),
    "resgcn": _each(_CITATIONS, _KIPF_DEEP),
    "sgc": {
        "cora": _SGC.but(weight_decay=1.303e-5),
        "citeseer": _SGC.but(weight_decay=2.355e-5, epochs=150),
        "pubmed": _SGC.but(weight_decay=7.404e-5),
    },
    **_each(
        ("jknet", "jknet-concat", "jknet-lstm"), {"cora": _JKNET, "citeseer": _JKNET.but(depth=1)}
    ),
    **_each(("appnp", "ppnp"), _each(_CITATIONS, _APPNP)),
    "gprgnn": {
        "cora": _GPRGNN,
        "citeseer": _GPRGNN,
        "pubmed": _GPRGNN.but(lr=0.05, alpha=0.2),
        "texas": _GPRGNN.but(lr=0.05, alpha=1.0),
    },
    **_each(
        ("gcnii", "gcnii-star"),
        {
            "cora": _gcnii(depth=64, hidden=64, lamda=0.5, dropout=0.6, decay=0.01),
            "citeseer": _gcnii(32, 256, 0.6, 0.7, 0.01),
            "pubmed": _gcnii(16, 256, 0.4, 0.5, 5e-4),
            "texas": _gcnii(32, 64, 1.5, 0.5, 1e-4).but(alpha=0.5, weight_decay=1e-4),
            "wisconsin": _gcnii(16, 64, 1.0, 0.5, 5e-4).but(alpha=0.5),
        },
    ),
    "egnn": {
        "cora": _EGNN,
        "pubmed": _EGNN.but(lr=0.01, dropout=0.5, alpha=0.11, last_share=0.0, drop_output=False),
    },
    **_each(("gat", "gat-res"), {"cora": _GAT, "citeseer": _GAT}),
    **_each(GATED, {"pubmed": replace(_paper(_ON_EITHER, 2, 64, 0.2, 0.01, 1_500), note=_NO_RULE)}),
}


def recipe_for(kind: type[Model], settings: Settings, graph: str) -> Recipe:
    model = kind.name
    recipe = CLASSROOM.get(model, Recipe(kind.defaults))
    if settings.recipe == "paper":
        paper = _published(model, graph.removesuffix("-public"))
        recipe = replace(paper, decay=paper.decay or recipe.decay, clip=recipe.clip)
    elif graph in CATALOGUE and CATALOGUE[graph].is_long_range:
        recipe = replace(recipe.but(dropout=0.0), note=_NO_DROPOUT)
    if settings.objective == "unsupervised":
        recipe = recipe.but(weight_decay=0.0)  # no labels to over-fit; GraphSAGE uses none either
        if settings.recipe == "paper":
            recipe = replace(
                recipe, stopping=_ON_EITHER, note=f"{recipe.note} {_NO_LABELS}".strip()
            )
    values = Settings(
        **{**recipe.settings, **settings.only(("depth", "beta", "beta_decay")).given()}
    )
    if model.startswith("gcnii") and values.beta == 1 and not values.beta_decay:
        return replace(recipe, decay={})  # strong decay pulls a layer to I; without I, it kills it
    if model == "egnn" and values.depth >= 32:
        return recipe.but(last_share=recipe.settings.get("last_share", 0.05))
    return recipe


def _published(model: str, graph: str) -> Recipe:
    if model not in PAPERS:
        return replace(
            _KIPF, note="gnnlab has no published recipe for this model, so GCN's is used."
        )
    if graph in PAPERS[model]:
        return PAPERS[model][graph]
    stand_in, found = next(iter(PAPERS[model].items()))
    note = f"gnnlab has no published recipe for this graph, so {stand_in.title()}'s is used."
    return replace(found, note=f"{note} {found.note}".strip())
