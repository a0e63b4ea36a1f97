"""The eight Planetoid files (Yang, Cohen and Salakhutdinov 2016), which are pickles."""

import collections
import io
import pickle
from typing import Any

import numpy as np
import scipy.sparse as sp

from gnnlab.errors import InputError
from gnnlab.graphs.graph import Split, numbered
from gnnlab.graphs.readers.parsed import Parsed, class_column
from gnnlab.graphs.readers.source import MAX_CELLS, Source, blame, check_limit, check_size

PARTS = ("x", "y", "tx", "ty", "allx", "ally", "graph", "test.index")
NUM_VAL = 500


class _SparseParts:
    """Takes a pickled CSR matrix's attributes, so that no SciPy code runs on unchecked ones."""

    def matrix(self) -> sp.csr_array:
        state = vars(self)
        parts = state["data"], state["indices"], state["indptr"]
        matrix = sp.csr_array(parts, shape=state["_shape"])
        matrix.check_format()
        return matrix


_ALLOWED: dict[tuple[str, str], Any] = {
    ("numpy", "_reconstruct"): np.empty(0).__reduce__()[0],
    ("numpy", "ndarray"): np.ndarray,
    ("numpy", "dtype"): np.dtype,
    ("numpy", "scalar"): lambda kind, data: np.frombuffer(data, kind)[0],
    ("numpy", "_frombuffer"): lambda data, kind, shape, order: np.frombuffer(data, kind).reshape(
        shape, order=order
    ),
    ("_codecs", "encode"): lambda text, _: text.encode("latin1"),  # bytes, in protocol 2
    ("scipy", "csr_matrix"): _SparseParts,
    ("scipy", "csr_array"): _SparseParts,
    ("collections", "defaultdict"): collections.defaultdict,
    ("__builtin__", "list"): list,
    ("builtins", "list"): list,
}


class _ArraysOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        allowed = _ALLOWED.get((module.partition(".")[0], name))
        if allowed is None:
            raise InputError(f"it asks for {module}.{name}, which Planetoid files never hold.")
        return allowed


def part_of(name: str) -> str | None:
    """Which of the eight files this is, by its name: ind.<graph>.<part>."""
    name = name.lower()
    return next((p for p in PARTS if name.startswith("ind.") and name.endswith(f".{p}")), None)


def read_planetoid(sources: list[Source]) -> Parsed:
    if not all(source.on_disk for source in sources):
        raise InputError(
            "Planetoid files are pickles, and uploads are never unpickled. "
            "Open them from disk with `gnnlab train --graph` or `gnnlab.load_graph`."
        )
    own = [source for source in sources if part_of(source.name)]
    files = {part_of(source.name): source for source in own}
    graphs = sorted({s.name.lower().removesuffix(f".{part_of(s.name)}") for s in own})
    if len(graphs) > 1:
        raise InputError(
            f"it holds several graphs: {', '.join(graphs[:8])}. Name one's eight files."
        )
    if missing := [part for part in PARTS if part not in files]:
        raise InputError(f"Planetoid needs eight files; missing: {', '.join(missing)}.")
    y, tx, ty, allx, ally, neighbours = (
        _unpickle(files[part]) for part in ("y", "tx", "ty", "allx", "ally", "graph")
    )
    test = np.array(files["test.index"].text.split(), dtype=np.int64)
    # Citeseer's test range has gaps: nodes with edges, but no features or class.
    size = max(len(neighbours), int(test.max()) + 1)
    check_size(size, sum(map(len, neighbours.values())))
    check_limit(size * ally.shape[1], MAX_CELLS, "values")
    order = np.concatenate([np.arange(allx.shape[0]), test])
    place = sp.csr_array((np.ones(len(order)), (order, np.arange(len(order)))), (size, len(order)))
    val = np.arange(len(y), min(len(y) + NUM_VAL, allx.shape[0]))
    return Parsed(
        ids=numbered(size),
        pairs=np.array([(u, v) for u, others in neighbours.items() for v in others]),
        columns={"class": class_column(place @ np.concatenate([ally, ty]))},
        blocks={"x": place @ sp.vstack([allx, tx], format="csr")},
        label="class",
        splits=[Split(np.arange(len(y)), val, np.sort(test))],
        notes=[f"Left out {s.name}: it is no Planetoid file." for s in sources if s not in own],
    )


def _unpickle(source: Source) -> Any:
    with blame(source.name):
        value = _ArraysOnly(io.BytesIO(source.data), encoding="latin1").load()
        return value.matrix() if isinstance(value, _SparseParts) else value
