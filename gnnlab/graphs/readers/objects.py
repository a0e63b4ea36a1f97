"""Graphs that another library has already read: NetworkX's and PyTorch Geometric's."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gnnlab.errors import InputError
from gnnlab.graphs.graph import Array, Split, numbered
from gnnlab.graphs.readers.headers import plain
from gnnlab.graphs.readers.parsed import Parsed, class_column, linked
from gnnlab.graphs.readers.source import MAX_CELLS, MAX_COLUMNS, check_limit, check_size

_VECTORS = ("x", "features", "feature", "feat", "embedding")
_WEIGHTS = {"weight", "value"}


def from_networkx(graph: Any) -> Parsed:
    defaults = graph.graph.get("node_default") or {}
    edges = list(graph.edges(data=True))
    return from_records(
        [str(node) for node in graph],
        [{**defaults, **attributes} for attributes in graph.nodes.values()],
        np.array([(str(u), str(v)) for u, v, _ in edges], dtype=object),
        [attributes for *_, attributes in edges],
    )


def from_records(
    ids: Sequence[str],
    nodes: Sequence[Mapping[Any, Any]],
    ends: Array,
    edges: Sequence[Mapping[Any, Any]],
) -> Parsed:
    """Plain attributes become columns, and a vector under a usual name becomes the features."""
    parsed = linked(np.array(ids, dtype=object), ends)
    names = list(dict.fromkeys(name for node in nodes for name in node))
    check_limit(len(names), MAX_COLUMNS, "node attributes")
    check_limit(len(names) * len(nodes), MAX_CELLS, "values")
    columns = {}
    for name in names:
        values = [node.get(name) for node in nodes]
        present = [value for value in values if value is not None]
        if all(
            isinstance(v, str | int | float | np.generic) or getattr(v, "ndim", 1) == 0
            for v in present
        ):
            columns[str(name)] = [
                "" if v is None else str(v.item() if hasattr(v, "item") else v).strip()
                for v in values
            ]
        elif plain(str(name)) in _VECTORS:
            check_limit(len(present[0]) * len(nodes), MAX_CELLS, "values")
            gap = [np.nan] * len(present[0])
            parsed.features = np.array([gap if v is None else v for v in values], dtype=np.float64)
    parsed.columns = pd.DataFrame(columns, dtype=object)
    parsed.weighted = any(_WEIGHTS.intersection(attributes) for attributes in edges)
    return parsed


def from_pyg(data: Any) -> Parsed:
    def array(name: str) -> Any:
        tensor = getattr(data, name, None)
        return None if tensor is None else tensor.detach().cpu().to_dense().numpy()

    if array("edge_index") is None:
        raise InputError("it has no edge_index.")
    check_size(data.num_nodes)
    pairs = array("edge_index").T
    if data.is_undirected():  # PyG stores both directions, which repeats nothing
        pairs = pairs[pairs[:, 0] <= pairs[:, 1]]
    x = array("x")
    parsed = Parsed(
        numbered(data.num_nodes), pairs, features=x if x is None else x.reshape(len(x), -1)
    )
    parsed.weighted = array("edge_weight") is not None
    if (y := array("y")) is not None and len(y) == data.num_nodes:
        parsed.columns, parsed.label_column = class_column(y, "y"), "y"
    masks = [array(f"{part}_mask") for part in Split._fields]
    if all(mask is not None for mask in masks):
        by_split = np.broadcast_arrays(*(mask.reshape(len(mask), -1).T for mask in masks))
        parsed.splits = [Split(*map(np.flatnonzero, one)) for one in zip(*by_split, strict=True)]
    return parsed
