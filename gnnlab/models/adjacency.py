"""The graph as a model sees it: every way to move values along edges."""

from functools import cached_property

import scipy.sparse as sp
from torch import Tensor

from gnnlab.graphs.graph import normalised, with_self_loops
from gnnlab.models.sparse import Sparse


class Adjacency:
    """Row i of `neighbours` lists the nodes that node i hears from, itself aside."""

    def __init__(self, neighbours: sp.csr_array) -> None:
        self.neighbours = neighbours

    @cached_property
    def a_hat(self) -> Sparse:
        return Sparse.of(normalised(with_self_loops(self.neighbours)), symmetric=True)

    def propagate(self, h: Tensor, scale: float = 1.0, plus: Tensor | None = None) -> Tensor:
        """scale · Â h + plus."""
        spread = (scale * self.a_hat) @ h
        return spread if plus is None else spread.add_(plus)
