"""The graphs that have a name: bundled, generated or downloaded."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any

from cachetools import LRUCache, cached

from gnnlab.errors import InputError
from gnnlab.graphs import distant, generators
from gnnlab.graphs.bundle import load_bundle
from gnnlab.graphs.downloads import downloaded_graph
from gnnlab.graphs.graph import Graph
from gnnlab.settings import SETTINGS, Settings, unknown

LARGE_ABOVE = 10_000  # nodes; few such graphs are kept in memory
_making_large = threading.Lock()  # making one takes five times its size


@dataclass(frozen=True)
class Entry:
    title: str
    make: Callable[..., Graph]
    controls: tuple[str, ...] = ()  # the settings that `make` takes
    defaults: Mapping[str, Any] = field(default_factory=dict)  # where they differ from Settings'
    is_long_range: bool = False  # a class shows only far from its node


CATALOGUE = {
    "cora": Entry("Cora", partial(load_bundle, "cora")),
    "citeseer": Entry("Citeseer", partial(load_bundle, "citeseer")),
    "pubmed": Entry("Pubmed", partial(load_bundle, "pubmed")),
    "karate": Entry("Karate club", generators.karate),
    "sbm": Entry("Block model", generators.block_model, ("homophily", "size")),
    "barbell": Entry("Barbell", generators.barbell, ("bridge", "size"), {"size": 40}),
    "core-tree": Entry("Core and trees", generators.core_tree, ("size",), {"size": 300}),
    "grid": Entry("Grid", generators.grid, ("size",), {"size": 256}),
    "chains": Entry("Chains", distant.chains, ("distance",), is_long_range=True),
    "bottleneck": Entry("Bottleneck", distant.bottleneck, ("bridge",), is_long_range=True),
    "cora-public": Entry("Cora, public split", partial(downloaded_graph, "cora-public")),
    "texas": Entry("Texas", partial(downloaded_graph, "texas"), ("split",)),
    "wisconsin": Entry("Wisconsin", partial(downloaded_graph, "wisconsin"), ("split",)),
}


def catalogue_name(name: object) -> str:
    """`name` as the catalogue spells it."""
    spelled = str(name).strip().lower()
    if spelled not in CATALOGUE:
        raise InputError(unknown("graph", spelled, list(CATALOGUE)))
    return spelled


def origin_of(settings: Settings) -> dict[str, Any]:
    """The graph's name and the values of its controls; other graphs' controls are left out."""
    name = catalogue_name(settings.graph)
    entry = CATALOGUE[name]
    values = {**entry.defaults, **settings.given()}
    return {"graph": name} | {c: values.get(c, SETTINGS[c].default) for c in entry.controls}


def named_graph(settings: Settings) -> Graph:
    origin = origin_of(settings)
    return (_small if origin.get("size", 0) <= LARGE_ABOVE else _large)(**origin)


def _make(graph: str, **controls: Any) -> Graph:
    made = CATALOGUE[graph].make(**controls)
    return replace(made, name=graph, origin={"graph": graph, **controls})


_small = lru_cache(maxsize=24)(_make)


@cached(LRUCache(2), condition=threading.Condition())
def _large(**origin: Any) -> Graph:
    with _making_large:
        return _make(**origin)
