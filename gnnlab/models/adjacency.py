"""The graph as a model sees it: every way to move values along edges."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gnnlab.graphs.graph import normalised, with_self_loops
from gnnlab.models.kernels.edges import Edges
from gnnlab.models.kernels.sparse import Features, Sparse, filled, row_max


class Adjacency:
    """Row i of `neighbours` lists the nodes that node i hears from, itself aside.

    A sampled graph is not symmetric, and brings its own unbiased `estimate` of Â.
    """

    def __init__(self, neighbours: sp.csr_array, estimate: sp.csr_array | None = None) -> None:
        self.neighbours, self._estimate = neighbours, estimate

    @cached_property
    def a_hat(self) -> Sparse:
        if self._estimate is not None:
            return Sparse.of(self._estimate)
        return Sparse.of(normalised(with_self_loops(self.neighbours)), symmetric=True)

    @cached_property
    def edges(self) -> Edges:
        return Edges(with_self_loops(self.neighbours))

    @cached_property
    def edge_index(self) -> Tensor:
        """As PyG has it: sources above targets, each edge in both directions, no self-loops."""
        entries = self.neighbours.T.tocsr().tocoo()
        return torch.from_numpy(np.array([entries.row, entries.col], dtype=np.int64))

    @cached_property
    def tensors(self) -> Mapping[str, Any]:
        """What a wrapped module may ask for, by PyG's names. A user's own data replaces it."""
        return {"edge_index": self.edge_index, "num_nodes": self.neighbours.shape[0]}

    def propagate(self, h: Features) -> Tensor:
        """Â h."""
        return self.a_hat @ h

    def mean(self, h: Features) -> Tensor:
        """The mean over each node's neighbours; zero where it has none."""
        return self._walk @ h

    def max(self, h: Features) -> Tensor:
        """The element-wise maximum over each node's neighbours; zero where it has none."""
        return row_max(self._walk.pattern, filled(h))

    @cached_property
    def _walk(self) -> Sparse:
        return Sparse.of(normalised(self.neighbours, random_walk=True))
