"""GraphSAGE: a node's own state and a summary of its neighbours each get their own weights."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from gnnlab.graphs.sampling import ranks_in_rows, row_of_entries
from gnnlab.models.adjacency import Adjacency
from gnnlab.models.base import Model, widths
from gnnlab.models.operators import Features, Linear
from gnnlab.models.randomness import generator

LSTM_NEIGHBOURS = 10


class Mean(nn.Module):
    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.out = Linear(inputs, outputs, bias=False)

    def forward(self, h: Features, adj: Adjacency) -> Tensor:
        return adj.mean(self.out(h))  # the weights go first, where the rows get narrower


class Pool(nn.Module):
    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.pool, self.out = Linear(inputs, hidden), Linear(hidden, outputs, bias=False)

    def forward(self, h: Features, adj: Adjacency) -> Tensor:
        return self.out(adj.max(self.pool(h).relu_()))


class Recurrent(nn.Module):
    """An LSTM reads up to ten neighbours: in a fresh order in training, else in a fixed one."""

    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.narrow, self.out = (
            Linear(inputs, hidden, bias=False),
            Linear(hidden, outputs, bias=False),
        )
        self.lstm = nn.LSTM(hidden, hidden)

    def forward(self, h: Features, adj: Adjacency) -> Tensor:
        h, lists = self.narrow(h), adj.neighbours
        if lists.nnz == 0:
            return self.out(0 * h)
        turn = ranks_in_rows(lists, generator() if self.training else np.random.default_rng(0))
        # A packed sequence goes turn by turn, each with the longest lists first.
        nodes, degrees = row_of_entries(lists), np.diff(lists.indptr)
        order = np.lexsort((nodes, -degrees[nodes], turn))[: (turn < LSTM_NEIGHBOURS).sum()]
        inputs = h.index_select(0, torch.from_numpy(lists.indices[order]))
        last = self.lstm(PackedSequence(inputs, torch.from_numpy(np.bincount(turn[order]))))[1][0][
            0
        ]
        readers = torch.from_numpy(nodes[order[: len(last)]])
        return self.out(torch.zeros_like(h).index_copy(0, readers, last))


class SAGE(Model):
    """Unlike the paper's, the layers are not normalised to unit length: the last gives logits."""

    family = "Aggregation"
    paper = "Hamilton, Ying and Leskovec 2017, Inductive Representation Learning on Large Graphs"
    uses = ("pair_norm",)

    def build(self, features: int, hidden: int, classes: int) -> None:
        sizes = widths(features, hidden, classes, self.depth)
        self.own = nn.ModuleList(Linear(*size) for size in sizes)
        self.around = nn.ModuleList(self.parts[0](i, hidden, o) for i, o in sizes)

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        h = self.keep(x)
        for layer, (own, around) in enumerate(zip(self.own, self.around, strict=True), 1):
            h = self.drop(h)
            z = own(h).add_(around(h, adj))  # [h_v ‖ a_v] W
            h = self.keep(z if layer == self.depth else self.norm(z).relu_())
        return z


def _equation(summary: str) -> str:
    return rf"h_v' = \mathrm{{ReLU}}\big([h_v \,\|\, a_v]\, W\big),\quad a_v = {summary}"


class SAGEMean(SAGE):
    name = "sage-mean"
    title = "GraphSAGE mean"
    idea = "Keep a node's own state apart from the mean of its neighbours."
    equation = _equation(r"\mathrm{mean}_{u \sim v}\, h_u")
    parts = (Mean,)


class SAGEPool(SAGE):
    name = "sage-pool"
    title = "GraphSAGE pool"
    idea = "Pass each neighbour through a small network, and keep each channel's maximum."
    equation = _equation(r"\max_{u \sim v} \mathrm{ReLU}(h_u U + b)")
    parts = (Pool,)
    footprint = (8, 0)


class SAGELSTM(SAGE):
    name = "sage-lstm"
    title = "GraphSAGE LSTM"
    idea = "Read the neighbours one after another, in random order, with an LSTM."
    equation = _equation(r"\mathrm{LSTM}_{u \sim v}(h_u U)")
    parts = (Recurrent,)
    footprint = (6, 10)
