"""The one graph type: simple, undirected, with features, labels and a split."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from gnnlab.fingerprints import tensor_parts

type Array = NDArray[Any]
type Matrix = Array | sp.csr_array

UNLABELLED = -1
MOST_DRAWN = 3_500


class Split(NamedTuple):
    """Positions of the training, validation and test nodes."""

    train: Array
    val: Array
    test: Array


class Copies(NamedTuple):
    """Of a repeated small graph. A copy's first node is labelled, and its last are sources."""

    size: int
    sources: int
    shown: int  # side by side in a drawing, where the others lie on top of those

    def is_labelled(self, nodes: Any) -> Any:
        return nodes % self.size == 0

    def is_source(self, nodes: Any) -> Any:
        return nodes % self.size >= self.size - self.sources


class Reading(NamedTuple):
    """How a user's files were read."""

    label: str | None = None
    features: tuple[str, ...] = ()
    left_out: Mapping[str, str] = {}  # each column, with what it holds
    tables: tuple[Mapping[str, Any], ...] = ()
    question: str = ""  # where it cannot tell which column is the class
    splits: int = 0


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """A graph with one row of features and one class (or UNLABELLED) per node."""

    name: str
    edges: Array  # (m, 2), each edge once, the lower position first
    features: Matrix  # as in the source, so perhaps with no columns; training scales them
    labels: Array
    class_names: tuple[str, ...]
    node_names: Array  # the ids, as typed
    split: Split
    display_names: Array | None = None
    credit: str = ""
    notes: tuple[str, ...] = ()  # what was changed or assumed in reading it
    reading: Reading = field(default_factory=Reading)
    origin: Mapping[str, Any] = field(default_factory=dict)  # the settings that load it again
    positions: Array | None = None  # a ready-made drawing
    copies: Copies | None = None
    private: bool = False  # an upload: nothing made from it may be written to disk
    # The tensors of the Data that it was read from. `replace` drops them, as it must.
    given: Mapping[str, Any] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        """Results are cached under the graph's digest, so nothing in it may change afterwards."""
        for one in fields(self):
            vars(self)[one.name] = read_only(getattr(self, one.name))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()

    def __repr__(self) -> str:
        return (
            f"Graph({self.name!r}, nodes={self.num_nodes}, edges={self.num_edges}, "
            f"features={self.num_features}, classes={self.num_classes})"
        )

    def __getstate__(self) -> dict[str, Any]:
        # Workers rebuild the derived arrays faster than a pipe carries them.
        return {f.name: getattr(self, f.name) for f in fields(self)} | {"digest": self.digest}

    @property
    def num_nodes(self) -> int:
        return len(self.labels)

    @property
    def num_edges(self) -> int:
        return len(self.edges)

    @property
    def num_features(self) -> int:
        return int(self.features.shape[1])

    @property
    def num_classes(self) -> int:
        return len(self.class_names)

    @property
    def num_components(self) -> int:
        return int(self.components.max()) + 1

    @property
    def size_in_bytes(self) -> int:
        """Roughly, with its derived matrices."""
        return int(8 * self.features.size + 60 * self.num_edges + 100 * self.num_nodes)

    @cached_property
    def adjacency(self) -> sp.csr_array:
        """A: symmetric, zero or one, with an empty diagonal."""
        rows, columns = np.concatenate([self.edges, self.edges[:, ::-1]]).T
        return read_only(sp.csr_array((np.ones(len(rows)), (rows, columns)), (self.num_nodes,) * 2))

    @cached_property
    def a_hat(self) -> sp.csr_array:
        """Â = D̃^(-1/2) (A + I) D̃^(-1/2)."""
        return read_only(normalised(with_self_loops(self.adjacency)))

    @cached_property
    def degrees(self) -> Array:
        return read_only(np.diff(self.adjacency.indptr))

    @cached_property
    def components(self) -> Array:
        """The number of each node's connected component."""
        return read_only(connected_components(self.adjacency, directed=False)[1])

    @cached_property
    def homophily(self) -> float:
        """Among edges with two labelled ends, the share that stay within a class."""
        ends = self.labels[self.edges]
        ends = ends[(ends != UNLABELLED).all(axis=1)]
        return float(np.mean(ends[:, 0] == ends[:, 1])) if len(ends) else float("nan")

    @cached_property
    def drawn(self) -> Array:
        """Whose embeddings are pictured: all nodes', a fixed sample's, or the labelled ones'."""
        if self.copies is not None:
            return read_only(np.flatnonzero(self.labels != UNLABELLED))
        return read_only(np.sort(np.random.default_rng(0).permutation(self.num_nodes)[:MOST_DRAWN]))

    @cached_property
    def digest(self) -> str:
        """A hash of everything that a result can depend on."""
        x = self.features
        stored = (x,) if isinstance(x, np.ndarray) else (x.indptr, x.indices, x.data)
        digest = hashlib.sha256(
            repr((x.shape, self.class_names, self.copies, self.private)).encode()
        )
        names = [n for n in (self.node_names, self.display_names) if n is not None]
        for array in (self.edges, self.labels, *names, *self.split, *stored):
            digest.update(repr(array.shape).encode())
            digest.update(
                repr(array.tolist()).encode() if array.dtype == object else array.tobytes()
            )
        for name, value in self.given.items():
            parts = tensor_parts(value) if hasattr(value, "detach") else value
            digest.update(repr((name, parts)).encode())
        return digest.hexdigest()

    @cached_property
    def on_paper(self) -> Array:
        """The nodes in a drawing of the graph itself."""
        if self.copies is None:
            return self.drawn
        return read_only(np.arange(self.copies.size * self.copies.shown))

    def majority_share(self, nodes: Array) -> float:
        """The accuracy on some labelled nodes of always naming their largest class."""
        return float(np.bincount(self.labels[nodes]).max() / len(nodes))


def read_only(value: Any) -> Any:
    """An array that nobody can write to: a copy, unless it is such a one already."""
    if isinstance(value, Split):
        return Split(*map(read_only, value))
    if isinstance(value, np.ndarray) and (value.flags.writeable or not value.flags.owndata):
        value = value.copy()
        value.flags.writeable = False
    elif sp.issparse(value) and not isinstance(value, _ReadOnlyMatrix):
        value = _ReadOnlyMatrix.of(value)
    return value


class _ReadOnlyMatrix(sp.csr_array):
    """SciPy changes a matrix by swapping its arrays too, which their own flags do not stop."""

    @classmethod
    def of(cls, matrix: Any) -> sp.csr_array:
        own = sp.csr_array(matrix, copy=True)
        own.sum_duplicates()
        own.data, own.indices, own.indptr = map(read_only, (own.data, own.indices, own.indptr))
        own.__class__ = cls
        return own

    def __new__(cls, *arguments: Any, **options: Any) -> Any:
        return sp.csr_array(*arguments, **options)  # what is computed from one is a plain matrix

    def __reduce__(self) -> tuple[Any, ...]:
        return read_only, (self.copy(),)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("data", "indices", "indptr", "_shape"):
            raise ValueError("a graph's arrays are read-only")
        super().__setattr__(name, value)


def per_graph[Value](compute: Callable[[Graph], Value]) -> Callable[[Graph], Value]:
    """Remember a function's value for as long as its graph lives, and no longer."""
    known: WeakKeyDictionary[Graph, Value] = WeakKeyDictionary()
    return lambda graph: known[graph] if graph in known else known.setdefault(graph, compute(graph))


def subgraph(graph: Graph, nodes: Array) -> Graph:
    """Among some nodes, in rising order."""
    return Graph(
        name=graph.name,
        edges=np.searchsorted(nodes, graph.edges[np.isin(graph.edges, nodes).all(axis=1)]),
        features=graph.features[nodes],
        labels=graph.labels[nodes],
        class_names=graph.class_names,
        node_names=graph.node_names[nodes],
        split=Split(*(np.searchsorted(nodes, part[np.isin(part, nodes)]) for part in graph.split)),
    )


def simple_edges(pairs: Array, num_nodes: int) -> Array:
    """Pairs of positions as sorted undirected edges, without repeats or self-loops."""
    pairs = np.asarray(pairs, dtype=np.int64).reshape(-1, 2)
    low, high = np.minimum(*pairs.T), np.maximum(*pairs.T)
    codes = np.sort((low * num_nodes + high)[low != high])
    codes = codes[np.diff(codes, prepend=-1) > 0]
    return np.column_stack(np.divmod(codes, num_nodes)).astype(np.int32)


def with_self_loops(adjacency: sp.csr_array) -> sp.csr_array:
    return adjacency + sp.eye_array(adjacency.shape[0], format="csr")


def normalised(adjacency: sp.csr_array, random_walk: bool = False) -> sp.csr_array:
    """D^(-1/2) A D^(-1/2), or D^(-1) A, whose rows sum to one."""
    counts = np.diff(adjacency.indptr)
    degrees = np.maximum(counts, 1).astype(np.float64)
    own = np.repeat(degrees, counts)
    values = 1 / (own if random_walk else np.sqrt(own * degrees[adjacency.indices]))
    return sp.csr_array((values, adjacency.indices, adjacency.indptr), shape=adjacency.shape)


def fixed_vectors(components: Array, degrees: Array) -> sp.csr_array:
    """One unit column per component, proportional to √degree: Â's eigenvectors of 1."""
    values = np.sqrt(degrees / np.bincount(components, degrees)[components])
    return sp.csr_array((values, (np.arange(len(values)), components)))


def no_features(num_nodes: int) -> sp.csr_array:
    return sp.csr_array((num_nodes, 0), dtype=np.float32)


def numbered(count: int) -> Array:
    """The names "0", "1", … for things that have no others."""
    return np.arange(count).astype(str).astype(object)
