"""A graph that a user has changed with `dataclasses.replace`, which checks nothing."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from gnnlab.errors import InputError
from gnnlab.graphs.catalogue import CATALOGUE, named_graph
from gnnlab.graphs.graph import UNLABELLED, Array, Graph, Matrix, per_graph, simple_edges
from gnnlab.settings import Settings


def checked(graph: Graph) -> Graph:
    """With arrays in the place of tensors, tables and lists. Raises InputError if it is unsound."""
    return _mended(graph) or graph


def named_apart(graph: Graph) -> Graph:
    """A changed copy of a catalogue graph must not pass for that graph in a table or a legend."""
    name = graph.origin.get("graph")
    if name not in CATALOGUE or "label" in graph.origin:
        return graph
    if named_graph(Settings(**graph.origin)).digest == graph.digest:
        return graph
    own = f"{name} (changed)" if graph.name == name else graph.name
    return replace(graph, origin={**graph.origin, "graph": own})


@per_graph
def _mended(graph: Graph) -> Graph | None:
    size = len(graph.node_names)
    try:
        parts = {
            "features": _features(graph.features, size),
            "labels": _labels(np.asarray(graph.labels), size, graph.num_classes),
            "edges": _edges(np.asarray(graph.edges), size),
        }
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"The changed graph {graph.name!r} cannot be used: {error}") from error
    changes = {name: part for name, part in parts.items() if part is not getattr(graph, name)}
    return replace(graph, **changes) if changes else None  # type: ignore[arg-type]


def _features(x: Matrix, size: int) -> Matrix:
    if not (sp.issparse(x) or (isinstance(x, np.ndarray) and x.dtype.kind == "f")):
        x = np.asarray(x).astype(np.float32)
    x = x[:, None] if x.ndim == 1 else x
    if x.ndim != 2 or x.shape[0] != size:
        raise InputError(f"its features have shape {x.shape}, for {size:,} nodes.")
    if not np.isfinite(x.data if sp.issparse(x) else x).all():
        raise InputError("some features are NaN or infinite. Fill them in.")
    return x


def _labels(labels: Array, size: int, classes: int) -> Array:
    if labels.shape != (size,) or not np.isin(labels, range(UNLABELLED, classes)).all():
        raise InputError(
            f"its labels must be {size:,} numbers from 0 to {classes - 1}, as in class_names, "
            f"or {UNLABELLED} for none."
        )
    return labels if labels.dtype == np.int64 else labels.astype(np.int64)


def _edges(edges: Array, size: int) -> Array:
    if edges.shape[1:] != (2,) or ((edges < 0) | (edges >= size) | (edges % 1 != 0)).any():
        raise InputError(f"its edges must be rows of two positions from 0 to {size - 1:,}.")
    simple = simple_edges(edges, size)
    return edges if np.array_equal(simple, edges) else simple
