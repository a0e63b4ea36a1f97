"""The positions at which each control is recorded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from gnnlab.experiments.studies import RESCUE
from gnnlab.graphs.catalogue import CATALOGUE
from gnnlab.jobs.job import Job
from gnnlab.models.base import OWN
from gnnlab.models.registry import HEADLINE, models
from gnnlab.settings import MAX_DEPTH
from gnnlab.site.boards import Control
from gnnlab.views.graph import nodes_by_role
from gnnlab.views.link import NOTHING, Link
from gnnlab.views.options import Options, setting_named
from gnnlab.views.table import VIEWS

MOST_WORDS = 6
RESCUED = "rescued"
LAB_SLIDERS = ("depth", "alpha", "beta")
STOPS: Mapping[str, Sequence[Any]] = {
    "depth": (1, 2, 4, 8, 16, 32, 64),
    "alpha": (0.0, 0.05, 0.1, 0.2, 0.5),
    "beta": (0.0, 0.2, 0.405, 1.0),
    "seed": (0, 1, 2),
    "lr": (0.0003, 0.003, 0.03),
    "dropout": (0.0, 0.3),
    "rewire": (0.0, 0.25),
    "bridge": (1, 2, 4, 8),
    "distance": (3, 6, 12),
    "layers": (2, 4, 8),
    "graph": ("cora", "karate", "sbm", "barbell", "core-tree"),
}


@dataclass(frozen=True)
class Grid:
    stops: Mapping[str, Sequence[Any]] = field(default_factory=lambda: STOPS)
    # Whether a lesson's settings move, each position of which may train a run of its own.
    trains_lessons: bool = True

    def control(self, name: str, link: Link, moves: bool = True) -> Control:
        """The link's own value is always among its positions."""
        setting, start = setting_named(name), _value(name, link)
        labels = dict(self._labels(name, link)) if moves else {}
        labels.setdefault(start, _words(name).get(start) or _label(start))
        if all(type(value) in (int, float) for value in labels):
            labels = dict(sorted(labels.items()))
        return Control(name, setting.title, labels, start)

    def _labels(self, name: str, link: Link) -> Mapping[Any, str]:
        setting, words = setting_named(name), _words(name)
        if name in self.stops:
            return {value: words.get(value) or _label(value) for value in self.stops[name]}
        if name in ("node", "other"):
            graph = link.graph()
            return {graph.node_names[n]: role for role, n in nodes_by_role(graph).items()}
        if name in ("model", "models", "versus"):
            return {model: words[model] for model in (*HEADLINE, "mlp", "sgc", *own_models())}
        if setting.kind is bool:
            return {False: "Off", True: "On"}
        if setting.low is not None and setting.high is not None and not setting.typed:
            spread = (setting.low + (setting.high - setting.low) * n / 2 for n in range(3))
            return {value: _label(value) for value in map(setting.kind, spread)}
        return dict(list(words.items())[:MOST_WORDS])


QUICK = Grid(
    {**STOPS, "depth": (2, 32), "alpha": (0.1, 0.5), "beta": (0.405,), "graph": ("cora", "karate")},
    trains_lessons=False,
)


def lab_link(name: str, **values: Any) -> Link:
    """That model, or the rescued GCN, alone in the lab."""
    own = RESCUE if name == RESCUED else {"model": name}
    return Link(sides=(0,)).but(versus=NOTHING, **values, **own)


def lab_jobs() -> list[Job[Any]]:
    """The lab's opening pair at every depth, and then the runs that the site's lab records."""
    pairs = [Link().but(depth=depth) for depth in range(1, MAX_DEPTH + 1)]
    shown = [(view, link) for link in pairs for view in ("lab", "layers")]
    for name, *values in product((*HEADLINE, RESCUED), *(STOPS[one] for one in LAB_SLIDERS)):
        shown.append(("lab", lab_link(name, **dict(zip(LAB_SLIDERS, values, strict=True)))))
    return [job for view, link in shown for job in VIEWS[view].jobs(link)]


def own_models() -> list[str]:
    return [name for name, model in models().items() if model.family == OWN]


def _value(name: str, link: Link) -> Any:
    if name in Options.declared:
        return link.versus if name == "versus" else link.value(name)
    return link.value_for(name, link.models())


def _words(name: str) -> Mapping[Any, str]:
    if name == "graph":
        return {graph: entry.title for graph, entry in CATALOGUE.items()}
    if name in ("model", "models", "versus"):
        return {key: model.title for key, model in models().items()} | {NOTHING: "Nothing"}
    return setting_named(name).labels


def _label(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else "As set" if value is None else str(value)
