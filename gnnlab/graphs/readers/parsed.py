"""What a file says about a graph, before any cleaning or choice of columns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gnnlab.errors import InputError, counted
from gnnlab.graphs.graph import Array, Matrix, Split, numbered
from gnnlab.graphs.readers.source import check_size
from gnnlab.graphs.readers.tables import Table


@dataclass
class Parsed:
    ids: Array  # of the nodes that the file describes, then of those found in edges only
    pairs: Array  # (rows, 2) positions in `ids`
    columns: dict[str, Array] = field(default_factory=dict)  # node attributes, as text
    blocks: dict[str, Matrix] = field(default_factory=dict)  # those that are vectors already
    label: str | None = None  # the class's column, where the format or a file's name tells
    features: set[str] = field(default_factory=set)  # likewise, columns that are features
    splits: list[Split] = field(default_factory=list)
    weighted: bool = False
    tables: list[Table] = field(default_factory=list)
    homes: dict[str, tuple[Table, str]] = field(default_factory=dict)  # of each column
    notes: list[str] = field(default_factory=list)


def linked(ids: Array | None, ends: Array) -> Parsed:
    """Turn edges between ids into edges between positions. Nodes keep the order of their source."""
    listed = np.empty(0, dtype=object) if ids is None else np.asarray(ids, dtype=object)
    check_size(len(listed), len(ends))
    repeated = listed[pd.Index(listed).duplicated()]
    if len(repeated):
        raise InputError(f"the node {repeated[0]!r} is listed twice, with different values.")
    codes, names = pd.factorize(np.concatenate([listed, np.asarray(ends, dtype=object).ravel()]))
    check_size(len(names))
    parsed = Parsed(np.asarray(names, dtype=object), codes[len(listed) :].reshape(-1, 2))
    if len(listed) and len(ends) and (parsed.pairs >= len(listed)).all():
        raise InputError(f"no id in the edges, such as {names[len(listed)]!r}, is among the nodes.")
    if ids is not None and len(extra := parsed.ids[len(listed) :]):
        parsed.notes.append(
            f"{counted(len(extra), 'id')} (first: {extra[0]!r}) found in edges only: "
            "kept, unlabelled and in no split."
        )
    return parsed


def from_adjacency(matrix: Any) -> Parsed:
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError("its matrix is {} × {}; an adjacency is square.".format(*matrix.shape))
    check_size(matrix.shape[0])
    entries = sp.coo_array(matrix)
    present = entries.data != 0
    pairs = np.column_stack(entries.coords)[present]
    if (entries != entries.T).nnz == 0:  # symmetric: the other half repeats nothing
        pairs = pairs[pairs[:, 0] <= pairs[:, 1]]
    weighted = bool((entries.data[present] != 1).any())
    return Parsed(numbered(matrix.shape[0]), pairs, weighted=weighted)


def class_column(labels: Array) -> Array:
    """Labels, or one-hot rows, as text."""
    if labels.ndim == 2 and labels.shape[1] > 1:
        if ((labels != 0).sum(axis=1) > 1).any():
            raise InputError("some nodes have several classes, and gnnlab needs one each.")
        return np.where(labels.any(axis=1), labels.argmax(axis=1).astype(str), "").astype(object)
    labels = labels.astype(int) if labels.dtype == bool else labels
    return labels.ravel().astype(str).astype(object)
