"""GeniePath: attention chooses the breadth, and gates choose the depth."""

import torch
from torch import Tensor, nn

from gnnlab.models.adjacency import Adjacency
from gnnlab.models.base import Model
from gnnlab.models.gated import lstm_update
from gnnlab.models.operators import Features, Linear, dense, glorot


class Breadth(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.own, self.other = glorot(width, width), glorot(width, width)
        self.weight = nn.Parameter(torch.eye(width))
        self.score = glorot(width, 1)

    def forward(self, h: Tensor, adj: Adjacency, model: Model) -> Tensor:
        edges = adj.edges
        pairs = edges.target(dense(h, self.own)).add_(edges.source(dense(h, self.other)))
        attention = edges.softmax(dense(pairs.tanh_(), self.score))
        model.show("attention", attention)
        return dense(edges.weighted_sum(attention, h), self.weight).tanh_()


class GeniePath(Model):
    name = "geniepath"
    family = "Gated"
    idea = "Attention picks which neighbours count, and LSTM-like gates pick which hops count."
    paper = "Liu et al. 2019, GeniePath: Graph Neural Networks with Adaptive Receptive Paths"
    equation = (
        r"\begin{aligned} t_i &= \tanh\big(W_l \textstyle\sum_j a_{ij} h_j\big) \\ C' &= f(t) "
        r"\odot C"
        r" + i(t) \odot \tanh(W_c t),\quad h' = o(t) \odot \tanh C' \end{aligned}"
    )
    plots = ("gate", "attention")
    parts = (Breadth, lstm_update)
    footprint = (20, 2)
    inputs_per_gate = 1

    def build(self, features: int, hidden: int, classes: int) -> None:
        self.input = Linear(features, hidden, bias=False)
        self.breadths = nn.ModuleList(Breadth(hidden) for _ in range(self.depth))
        inputs = self.inputs_per_gate * hidden
        self.gates = nn.ParameterList(torch.zeros(inputs, 3 * hidden) for _ in range(self.depth))
        # Half-open gates let a third through; this start makes up for that.
        self.candidates = nn.ParameterList(3 * torch.eye(inputs, hidden) for _ in range(self.depth))
        self.output = Linear(hidden, classes)

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        h = self.keep(self.input(self.drop(x)))
        memory = torch.zeros_like(h)
        for breadth, gates, candidate in zip(
            self.breadths, self.gates, self.candidates, strict=True
        ):
            t = breadth(self.drop(h), adj, self)
            h, memory = lstm_update(dense(t, gates), dense(t, candidate), memory, self)
            self.keep(h)
        return self.classify(h)

    def weight_decay(self, parameter: str) -> float:
        return self.settings.weight_decay if parameter == "input.weight" else 0.0


class LazyGeniePath(GeniePath):
    name = "geniepath-lazy"
    title = "GeniePath lazy"
    idea = "The attention layers run on by themselves, and the gates pick from them afterwards."
    equation = (
        r"\begin{aligned} h_i^{(l)} &= \tanh\big(W_l \textstyle\sum_j a_{ij} h_j^{(l-1)}\big) \\ "
        r"\mu^{(l)} &= \mathrm{gates}\big([h^{(l)} \,\|\, \mu^{(l-1)}]\big) \end{aligned}"
    )
    inputs_per_gate = 2

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        h = mu = self.keep(self.input(self.drop(x)))
        memory = torch.zeros_like(h)
        for breadth, gates, candidate in zip(
            self.breadths, self.gates, self.candidates, strict=True
        ):
            h = breadth(self.drop(h), adj, self)  # this chain never sees the gates
            t = torch.cat([h, mu], dim=1)
            mu, memory = lstm_update(dense(t, gates), dense(t, candidate), memory, self)
            self.keep(mu)
        return self.classify(mu)
