"""The sweeps that the app offers by name."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gnnlab.models.registry import HEADLINE, model_class
from gnnlab.settings import GRAPH_SETTINGS, Settings, in_group

DEPTHS = (2, 4, 8, 16, 32, 64)
REACHES = (1, 2, 3, 4, 5, 6, 8, 12, 16, 32)
ALPHAS = (0.0, 0.05, 0.1, 0.2, 0.5, 1.0)
BETAS = (0.0, 0.1, 0.405, 0.7, 1.0)
SHARES = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)


@dataclass(frozen=True)
class Study:
    """One line per series, along the setting `x`. A series overrides `x` and any other setting."""

    title: str
    x: str
    values: Sequence[Any]
    series: Mapping[str, Mapping[str, Any]]
    seeds: int = 3
    graphs: Sequence[str] = ("cora", "citeseer")  # those for which it ships precomputed
    note: str = ""
    fixed: Sequence[str] = ()  # settings that its lines' names rest on
    has_measures: bool = True  # else it shows only test accuracy

    def controls(self) -> list[str]:
        """The settings that a user may change. All others keep their usual values."""
        set_by_all = set.intersection(*map(set, self.series.values()))
        taken = {self.x, *self.fixed, *set_by_all}
        return [name for name in in_group("model", "training", "variation") if name not in taken]

    def runs(self, base: Settings) -> Iterator[tuple[str, Any, Settings]]:
        """Seed by seed, so that whole curves appear early and then firm up."""
        on_its_graph = all(
            own.get("graph", base.graph) == base.graph for own in self.series.values()
        )
        base = base.only([*self.controls(), *(GRAPH_SETTINGS if on_its_graph else ())])
        for seed in range(self.seeds):
            for value in self.values:
                for name, own in self.series.items():
                    yield name, value, base.but(**{self.x: value, **own, "seed": seed})


def of_models(names: Sequence[str], **fixed: Any) -> dict[str, dict[str, Any]]:
    return {model_class(name).title: {"model": name, **fixed} for name in names}


MLP_BASELINE = {"MLP, 2 layers": {"model": "mlp", "depth": 2}}
# A better start and a gentler step. It is one recipe for every depth and graph.
RESCUE = {"model": "gcn", "recipe": "classroom", "init": "identity", "lr": 0.003, "dropout": 0.0}
RESCUED_TITLE = "Rescued GCN"
_GATES = ("gcn", "resgcn", "rgcn-lstm", "rgcn-gru", "gat", "gat-res", "rgat-lstm", "rgat-gru")
_PAPER = (
    "Huang and Carley found gates best at depth and under both noises, on other graphs with far "
    "more labels. These are our own runs, whether or not they agree."
)
# Without I in the layers, the usual decay stops learning. This one was chosen on validation.
_NO_IDENTITY = {"beta": 1.0, "beta_decay": False, "weight_decay": 5e-5}


def depth_study(models: Sequence[str]) -> Study:
    """With the controls that tell what training loses from what propagation loses."""
    rescued = {RESCUED_TITLE: RESCUE} if "gcn" in models else {}
    series = of_models(models) | rescued | of_models(["sgc"]) | MLP_BASELINE
    note = "SGC has no deep weights; on Cora, half of its fall is decay and short training."
    if rescued:
        note += " The rescued GCN starts at the identity, with learning rate 0.003 and no dropout."
    return Study("Depth", "depth", DEPTHS, series, seeds=5, note=note)


def _gates(title: str, x: str, values: Sequence[Any], noise: str = "", end: str = "") -> Study:
    series, note = of_models([*_GATES, "gcnii"]), _PAPER
    if noise:
        series = of_models(_GATES, depth=3) | MLP_BASELINE
        note = (
            f"Three layers. {noise} with this probability, in training and testing. {end} {_PAPER}"
        )
    return Study(f"Residual or gate? {title}", x, values, series, graphs=("cora",), note=note)


STUDIES = {
    "depth": depth_study(HEADLINE),
    "alpha": Study("α", "alpha", ALPHAS, of_models(["appnp", "gcnii"]) | MLP_BASELINE),
    "beta": Study(
        "β",
        "beta",
        BETAS,
        {"β decays": {"model": "gcnii"}, "β constant": {"model": "gcnii", "beta_decay": False}},
        fixed=("beta_decay",),
    ),
    "heat": Study(
        "α × β",
        "alpha",
        ALPHAS,
        {f"{b:g}": {"model": "gcnii", "beta": b} for b in BETAS},
        note=(
            "At α = 0, the cell with β = 0 has all of the smoothing and no deep weights. What "
            "the cells above it lose beyond that is lost to training."
        ),
    ),
    "ablation": Study(
        "GCNII's two ideas",
        "depth",
        DEPTHS,
        {
            "both": {"model": "gcnii"},
            "initial residual only": {"model": "gcnii", **_NO_IDENTITY},
            "identity mapping only": {"model": "gcnii", "alpha": 0.0},
            "neither": {"model": "gcnii", "alpha": 0.0, **_NO_IDENTITY},
        },
        note=(
            "α = 0 removes the initial residual, and a constant β = 1 the identity mapping. The "
            "two variants with β = 1 get weight decay 0.00005, not 0.01 in the layers and 0.0005 "
            "elsewhere. With 0.0005, the deep ones do not train."
        ),
        fixed=("alpha", *_NO_IDENTITY),
    ),
    "homophily": Study(
        "Homophily",
        "homophily",
        (0.0, 0.1, 0.25, 0.4, 0.55, 0.7, 0.85, 1.0),
        of_models(["gcn"], graph="sbm", depth=2)
        | of_models(["jknet", "appnp", "gcnii"], graph="sbm", depth=16)
        | {name: own | {"graph": "sbm"} for name, own in MLP_BASELINE.items()},
        graphs=("sbm",),
        note=(
            "Always on the block model. GCN has 2 layers, and the other three 16. With four "
            "classes, 0.25 is a random graph."
        ),
    ),
    "degree": Study(
        "Node degree",
        "depth",
        (2, 8, 32),
        of_models(["gcn", "gcnii"]),
        seeds=5,
        has_measures=False,
        note=(
            "Hubs reach the limit first, in theory. But on Cora and Citeseer, the deep models that "
            "train do best on them. One that names a single class shows only that class's share."
        ),
    ),
    "gates": _gates("Depth", "depth", DEPTHS[:-1]),
    "edge-noise": _gates(
        "Edge noise",
        "edge_noise",
        SHARES,
        "Each edge moves to a random pair of nodes",
        "Our gates start mostly shut, which helps them here.",
    ),
    "feature-noise": _gates(
        "Feature noise",
        "feature_noise",
        SHARES,
        "Each node's features become Gaussian noise of the same length",
        "At 1 they only tell the nodes apart, and what is left is the labels' spread along edges.",
    ),
    "reach": Study(
        "Reach",
        "depth",
        REACHES,
        of_models(["gcn", "sgc", "appnp", "gcnii"]),
        seeds=5,
        graphs=("chains", "bottleneck"),
    ),
    "published": Study(
        "The published depth table",
        "depth",
        DEPTHS,
        of_models(["gcn", "jknet", "gcnii"], graph="cora-public", recipe="paper"),
        graphs=("cora-public",),
        note=(
            "Published: Chen et al. 2020, table 3. Its GCN and JKNet rows come from Rong et al. "
            "2020, who tuned each depth at width 128. Ours keep one recipe throughout. "
            "Its width of 16 and early stop explain our GCN's gap at depth 8; from 16 on it fails "
            "without them too, and we have not reproduced that tuning. The rescued GCN has the "
            "classroom recipe, the identity as its start, lr 0.003 and no dropout."
        ),
    ),
}
