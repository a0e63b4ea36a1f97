"""Graphs that another library has already read: NetworkX's and PyTorch Geometric's."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gnnlab.errors import InputError, counted
from gnnlab.graphs.graph import Array, Split, numbered
from gnnlab.graphs.readers.headers import CLASSES, WEIGHTS, plain
from gnnlab.graphs.readers.numbers import ZEROS, matching
from gnnlab.graphs.readers.parsed import Parsed, class_column, from_adjacency, linked
from gnnlab.graphs.readers.source import MAX_CELLS, MAX_COLUMNS, check_limit, check_size
from gnnlab.graphs.readers.tables import as_typed
from gnnlab.graphs.tensors import to_array, to_matrix

_SPLIT_FORMS = "{}_mask {}_masks {}_idx {}_index idx_{} mask_{} {}_indices {}_ids"
SPLIT_NAMES = [
    [form.format(word) for word in words for form in _SPLIT_FORMS.split()]
    for words in (("train",), ("val", "valid"), ("test",))
]


def from_networkx(graph: Any) -> Parsed:
    defaults = graph.graph.get("node_default") or {}
    ids = {node: str(node) for node in graph}  # an edge may spell its end otherwise: 1.0 for 1
    return from_records(
        list(ids.values()),
        [{**defaults, **attributes} for attributes in graph.nodes.values()],
        [(ids[u], ids[v], weight_in(attributes)) for u, v, attributes in graph.edges(data=True)],
    )


def weight_in(attributes: Mapping[Any, Any]) -> str:
    """An edge's, as typed; empty if it has none, and "?" if a value or a count may be one."""
    named = {str(name).lower(): value for name, value in attributes.items()}
    return as_typed(named["weight"]) if "weight" in named else "?" * bool(WEIGHTS & named.keys())


def from_records(
    ids: Sequence[str], nodes: Sequence[Mapping[Any, Any]], edges: Sequence[Sequence[str]]
) -> Parsed:
    """Plain attributes become columns of text, and arrays blocks of features.

    An edge is its two ends and its weight.
    """
    listed = np.array(edges, dtype=object).reshape(-1, 3)
    zeros = matching(listed[:, 2], ZEROS)
    parsed = linked(np.array(ids, dtype=object), listed[~zeros, :2])
    parsed.weighted = any(listed[:, 2])
    if zeros.any():
        parsed.notes.append(f"Left out {counted(int(zeros.sum()), 'edge')} whose weight is 0.")
    names = list(dict.fromkeys(name for node in nodes for name in node))
    check_limit(len(names), MAX_COLUMNS, "node attributes")
    check_limit(len(names) * len(nodes), MAX_CELLS, "values")
    for name in names:
        values = [node.get(name) for node in nodes]
        sizes = {len(one) if getattr(one, "ndim", 0) else 0 for one in values if one is not None}
        if plain(str(name)) in CLASSES:  # as a block, a one-hot class would be a feature
            values = [to_array(v).squeeze().tolist() if hasattr(v, "ndim") else v for v in values]
            sizes.clear()
        if len(sizes) == 1 and (width := sizes.pop()):
            check_limit(width * len(nodes), MAX_CELLS, "values")
            rows = [np.full(width, np.nan) if one is None else to_array(one) for one in values]
            parsed.blocks[str(name)] = np.array(rows, dtype=np.float64).reshape(len(rows), -1)
        else:
            parsed.columns[str(name)] = np.array(list(map(as_typed, values)), dtype=object)
    return parsed


def is_data(source: Any) -> bool:
    """A PyG Data, or any object or dict with the same names."""
    if isinstance(source, Mapping):
        return "edge_index" in source or "adj_t" in source
    return any(hasattr(source, name) for name in ("edge_index", "adj_t", "edge_types"))


def attributes_of(data: Any) -> dict[str, Any]:
    if hasattr(type(data), "edge_types"):
        raise InputError(
            "it is heterogeneous, and gnnlab needs one kind of node and edge: try "
            "data.to_homogeneous()."
        )
    is_dataset = hasattr(type(data), "indices")
    if (count := len(data) if is_dataset else getattr(data, "num_graphs", 1)) > 1:
        raise InputError(f"it holds {count:,} graphs, and gnnlab classifies the nodes of one.")
    data = data[0] if is_dataset else data
    found = data.to_dict() if hasattr(data, "to_dict") else data
    return {
        name: value
        for name, value in (found if isinstance(found, Mapping) else vars(found)).items()
        if value is not None
    }


def from_pyg(data: Any) -> Parsed:
    given = attributes_of(data)
    pairs, weighted = _pairs(given)
    x = to_matrix(given["x"]) if "x" in given else None
    x = x.reshape(len(x), -1) if isinstance(x, np.ndarray) else x
    square = given["adj_t"].shape[0] if hasattr(given.get("adj_t"), "shape") else None
    size = (
        given.get("num_nodes") or square or (pairs.max(initial=-1) + 1 if x is None else x.shape[0])
    )
    size = max(size, len(given["y"]) if x is None and np.ndim(given.get("y", 0)) else 0)
    check_size(size := int(size), len(pairs) // 2)
    # PyG stores an undirected edge in both directions, which repeats nothing.
    if np.array_equal(np.sort(pairs @ [size, 1]), np.sort(pairs @ [1, size])):
        pairs = pairs[pairs[:, 0] <= pairs[:, 1]]
    if isinstance(x, np.ndarray) and np.array_equal(x.ravel(), np.arange(size)):
        x = None  # the nodes' numbers, for an embedding
    parsed = Parsed(numbered(size), pairs, blocks={} if x is None else {"x": x}, weighted=weighted)
    if "y" in given:
        y = np.atleast_1d(to_array(given["y"]))
        if len(y := y.T if y.shape == (1, size) else y) == size:
            parsed.columns, parsed.label = {"y": class_column(y)}, "y"
        else:
            parsed.notes.append(f"Left out the classes: there are {len(y):,}, for {size:,} nodes.")
    parsed.splits = splits_in(given, size)
    return parsed


def splits_in(given: Mapping[str, Any], size: int) -> list[Split]:
    """From masks, perhaps with a column for each split, or from lists of positions."""
    parts = []
    for names in SPLIT_NAMES:
        found = next((to_array(given[name]) for name in names if name in given), np.empty(0, int))
        if found.dtype == bool or (len(found) == size and np.isin(found, (0, 1)).all()):
            if len(found) != size:
                raise InputError(f"a mask has {len(found):,} entries, for {size:,} nodes.")
            parts.append([np.flatnonzero(mask) for mask in found.reshape(size, -1).T])
        elif len(found) and not 0 <= found.min() <= found.max() < size:
            raise InputError(f"its split names a node outside 0 to {size - 1}.")
        else:
            parts.append([found.astype(int).ravel()])
    count = max(map(len, parts))
    splits = [Split(*(part[which % len(part)] for part in parts)) for which in range(count)]
    return splits if any(map(len, splits[0])) else []


def _pairs(given: Mapping[str, Any]) -> tuple[Array, bool]:
    """The edges, one in each row, and whether they have weights."""
    if "edge_index" in given:
        index = to_array(given["edge_index"])
        if index.size and (index.ndim != 2 or 2 not in index.shape):
            raise InputError(f"edge_index has shape {index.shape}, and must have (2, edges).")
        return (index.T if len(index) == 2 else index).reshape(-1, 2), "edge_weight" in given
    if "adj_t" not in given:
        raise InputError("it has no edge_index.")
    found = from_adjacency(to_matrix(given["adj_t"]))
    return found.pairs, found.weighted
