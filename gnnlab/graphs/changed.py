"""A graph that a user has changed with `dataclasses.replace`, which checks nothing."""

from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from gnnlab.errors import InputError
from gnnlab.graphs.catalogue import CATALOGUE, named_graph
from gnnlab.graphs.gaps import with_gaps_filled
from gnnlab.graphs.graph import UNLABELLED, Array, Graph, Matrix, Split, per_graph, simple_edges
from gnnlab.graphs.splits import labelled_parts
from gnnlab.graphs.tensors import to_array, to_matrix
from gnnlab.settings import Settings


def checked(graph: Graph) -> Graph:
    """As a reader would have made it. Raises InputError if it is unsound."""
    return graph if graph.given else _mended(graph) or graph  # `replace` drops what was given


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
    notes = list(graph.notes)
    try:
        labels = _labels(to_array(graph.labels), graph.num_classes)
        parts: dict[str, Any] = {
            "labels": labels,
            "features": _features(graph.features, len(labels), notes),
            "edges": _edges(to_array(graph.edges), len(labels)),
            "split": _split(graph.split, labels),
            "node_names": _names(graph.node_names, len(labels)),
        }
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"The changed graph {graph.name!r} cannot be used: {error}") from error
    classes = tuple(map(str, graph.class_names))
    if classes == graph.class_names and all(one is getattr(graph, n) for n, one in parts.items()):
        return None
    return replace(graph, **parts, class_names=classes, notes=tuple(notes))


def _labels(labels: Array, classes: int) -> Array:
    if labels.ndim != 1 or not np.isin(labels, range(UNLABELLED, classes)).all():
        raise InputError(
            f"its labels must be one number for each node: 0 to {classes - 1}, as in class_names, "
            f"or {UNLABELLED} for none."
        )
    return labels.astype(np.int64, copy=False)


def _features(given: Any, size: int, notes: list[str]) -> Matrix:
    x = given if isinstance(given, sp.csr_array) and given.ndim == 2 else to_matrix(given)
    if x.ndim != 2 or x.shape[0] != size:
        raise InputError(f"its features have shape {x.shape}, for {size:,} labels.")
    if x.dtype.kind == "f" and np.isfinite(x.data if sp.issparse(x) else x).all():
        return x
    return with_gaps_filled(x.astype(np.float32), size, notes)


def _edges(edges: Array, size: int) -> Array:
    if edges.shape[1:] != (2,) or ((edges < 0) | (edges >= size) | (edges % 1 != 0)).any():
        raise InputError(f"its edges must be rows of two positions from 0 to {size - 1:,}.")
    simple = simple_edges(edges, size)
    return edges if np.array_equal(simple, edges) else simple


def _split(given: Any, labels: Array) -> Split:
    """From positions or masks. An unlabelled node is in no part."""
    parts = []
    for part in map(to_array, given):
        if len(part) == len(labels) and np.isin(part, (0, 1)).all():
            part = np.flatnonzero(part)
        if part.dtype == bool or not np.isin(part, np.arange(len(labels))).all():
            raise InputError(
                f"its split must hold masks, or positions from 0 to {len(labels) - 1}."
            )
        parts.append(part.astype(np.int64, copy=False))
    split = labelled_parts(parts, labels)
    is_same = isinstance(given, Split) and all(
        part is old and len(new) == len(old)
        for old, part, new in zip(given, parts, split, strict=True)
    )
    return given if is_same else split


def _names(given: Any, size: int) -> Array:
    if len(given) != size:
        raise InputError(f"it has {len(given):,} node_names, for {size:,} labels.")
    is_text = isinstance(given, np.ndarray) and all(isinstance(name, str) for name in given[:1])
    return given if is_text else np.array(list(map(str, given)), dtype=object)
