"""What a user's own module is given: their data as it is, not as gnnlab would prepare it."""

from dataclasses import replace
from typing import Any

import numpy as np

from gnnlab.errors import InputError
from gnnlab.graphs.features import dense, scaled
from gnnlab.graphs.graph import UNLABELLED, Array, Graph, Split, numbered
from gnnlab.graphs.loading import is_name, load_graph
from gnnlab.graphs.splits import completed

LARGEST_AS_GIVEN = 100.0
MOST_DENSE_VALUES = 250_000_000
OWN_EDGES = (
    "The model gets the edges as given. Only the measures and the probes take them as undirected, "
    "without weights or self-loops."
)


def given_features(graph: Graph, fit_on: Array | None = None) -> Array:
    """Dense and unscaled, unless there are none or they are too large to train on."""
    features = graph.features
    if graph.num_nodes * (graph.num_features or graph.num_nodes) > MOST_DENSE_VALUES:
        raise InputError("This graph's features are too many to hand to a module as one tensor.")
    unusable = not graph.num_features or (
        abs(features).max() > LARGEST_AS_GIVEN and not graph.given
    )
    return np.array(dense(scaled(features, fit_on) if unusable else features), dtype=np.float32)


def load_as_given(source: Any, **options: Any) -> Graph:
    """As `load_graph`, but a Data's tensors stay with it, and its classes keep their numbers."""
    from gnnlab.graphs.readers.objects import is_data

    graph = load_graph(source, **options)
    return _with_given(graph, source, "label" not in options) if is_data(source) else graph


def as_examined(source: Any, split: int) -> Graph:
    """With a Data's masks as they are, since the module was trained with those."""
    from gnnlab.graphs.readers.objects import attributes_of, is_data, splits_in
    from gnnlab.graphs.readers.source import blame

    if not is_data(source):
        graph = load_graph(source, **({"split": split} if split else {}))
        is_ours = isinstance(source, Graph) or (isinstance(source, str) and is_name(source))
        if not (is_ours or graph.reading.splits):
            raise InputError(
                f"{graph.name} does not say which nodes the model was trained on. Pass a Data with "
                "a train_mask, such as the one from gnnlab.as_data if it was trained on that."
            )
        return graph
    with blame("PyG Data"):
        found = attributes_of(source)
    tensors = {
        name: found[name]
        for name in ("x", "edge_index", "adj_t", "y", "num_nodes")
        if name in found
    }
    graph = _with_given(load_graph(tensors), source, True)
    with blame(graph.name):
        splits = splits_in(found, graph.num_nodes)
        if not splits or not len(splits[0].train):
            raise InputError("it has no train_mask, to say which nodes the model was trained on.")
        if not 0 <= split < len(splits):
            raise InputError(f"it has no split {split}; the last is {len(splits) - 1}.")
    train, val, test = (part[graph.labels[part] != UNLABELLED] for part in splits[split])
    spare = np.setdiff1d(np.flatnonzero(graph.labels != UNLABELLED), [*train, *val, *test])
    if len(spare) > 1:
        parts, notes = completed(graph.labels, [train, val, test])
    else:  # it has seen its training nodes, so none of them can stand in
        other = max(val, test, key=len) if len(val) or len(test) else train
        parts = Split(train, val if len(val) else other, test if len(test) else other)
        same = "With no nodes left over, it validates and tests on the same ones."
        notes = [] if len(val) and len(test) else [same]
    examined = replace(graph, split=parts, notes=(*graph.notes, *notes))
    vars(examined)["given"] = graph.given
    return examined


def _with_given(graph: Graph, data: Any, by_y: bool) -> Graph:
    import torch

    from gnnlab.graphs.readers.objects import attributes_of

    found = attributes_of(data)
    tensors = {
        name: torch.as_tensor(value).detach().cpu().clone()
        for name, value in found.items()
        if isinstance(value, torch.Tensor)
        or (isinstance(value, np.ndarray) and value.dtype.kind in "biuf")
    }
    if not graph.num_classes and "y" in tensors and tensors["y"].numel() < graph.num_nodes:
        raise InputError(
            "Its y has no class for each node, and gnnlab classifies nodes, not whole graphs."
        )
    labels, names = graph.labels, graph.class_names
    if by_y and names and all(name.isdigit() for name in names):
        numbers = np.array([*map(int, names), UNLABELLED])
        labels, names = numbers[labels], tuple(numbered(int(numbers.max()) + 1))
        if len(found.get("class_names", ())) >= len(names):
            names = tuple(map(str, found["class_names"]))
    name = found["name"] if isinstance(found.get("name"), str) else graph.name
    graph = replace(graph, name=name, labels=labels, class_names=names)
    plain = {n: one for n, one in found.items() if isinstance(one, int | float | str)}
    vars(graph)["given"] = plain | tensors
    if not has_plain_edges(graph):
        vars(graph)["notes"] = (OWN_EDGES, *graph.notes)
    return graph


def has_plain_edges(graph: Graph) -> bool:
    """Whether the given edges are the graph's own: both ways, with no loops and nothing on them."""
    tensors = (name for name, value in graph.given.items() if hasattr(value, "shape"))
    if {name for name in tensors if name.startswith(("edge_", "adj"))} != {"edge_index"}:
        return False
    place = np.array([graph.num_nodes, 1])
    own = np.concatenate([graph.edges @ place, graph.edges @ place[::-1]])
    index = graph.given["edge_index"].numpy()
    return len(index) == 2 and np.array_equal(np.sort(place @ index), np.sort(own))
