"""Graph attention, plain and residual."""

import math
from typing import Any

import torch
import torch.nn.functional as F  # noqa: N812
from torch import Tensor, nn

from gnnlab.models.adjacency import Adjacency
from gnnlab.models.base import Model, widths
from gnnlab.models.operators import Features, dense, glorot
from gnnlab.models.recipe import Stopping, recipes

HEADS = 8


class Attention(nn.Module):
    """Heads side by side: each weighs the neighbours for its own share of the channels."""

    def __init__(self, inputs: int, outputs: int, heads: int = HEADS) -> None:
        super().__init__()
        heads = math.gcd(outputs, heads)
        self.weight = glorot(inputs, outputs)
        self.for_source, self.for_target = (glorot(heads, outputs // heads) for _ in range(2))
        self.bias = nn.Parameter(torch.zeros(outputs))
        # (heads, channels): which channels belong to which head.
        self.owner = torch.eye(heads).repeat_interleave(outputs // heads, dim=1)

    def forward(self, x: Features, adj: Adjacency, model: Model) -> Tensor:
        edges, h = adj.edges, dense(x, self.weight)
        as_source = dense(h, (self.owner * self.for_source.ravel()).t())  # a₂ᵀ W h_j
        as_target = dense(h, (self.owner * self.for_target.ravel()).t())  # a₁ᵀ W h_i
        scores = F.leaky_relu_(edges.source(as_source).add_(edges.target(as_target)), 0.2)
        attention = edges.softmax(scores)
        model.show("attention", attention)
        return edges.weighted_sum(model.drop(attention), model.drop(h)) + self.bias


class GAT(Model):
    name = "gat"
    family = "Aggregation"
    idea = "Each node learns how much attention to pay to each of its neighbours."
    paper = "Veličković et al. 2018, Graph Attention Networks"
    equation = (
        r"\begin{aligned} h_i' &= \mathrm{ELU}\big(\textstyle\sum_j a_{ij} W h_j\big) \\ a_{ij} &= "
        r"\mathrm{softmax}_j\,\mathrm{LeakyReLU}(u^\top W h_i + v^\top W h_j)\end{aligned}"
    )
    uses = ("pair_norm",)
    plots = ("attention",)
    parts = (Attention,)
    clip = 1e3  # through dozens of sharp softmaxes, gradients would overflow
    footprint = (8, 1.5)
    published = recipes(
        Stopping(keep="both", patience=100, accuracy_counts=True),
        {"depth": 2, "hidden": 64, "dropout": 0.6, "lr": 0.005, "epochs": 10_000},
        cora={},
        citeseer={},
    )

    def build(self, features: int, hidden: int, classes: int) -> None:
        *inner, last = widths(features, hidden, classes, self.depth)
        self.layers = nn.ModuleList(
            [*(Attention(*size) for size in inner), Attention(*last, heads=1)]
        )

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        *inner, last = self.layers
        h = self.keep(x)
        for layer in inner:
            h = self.keep(F.elu(self.norm(layer(self.drop(h), adj, self))))
        return self.keep(last(self.drop(h), adj, self))


class ResidualGAT(GAT):
    name = "gat-res"
    title = "Residual GAT"
    idea = "A GAT whose hidden layers add their input back."
    equation = r"h_i' = \mathrm{ELU}\big(\textstyle\sum_j a_{ij} W h_j\big) + h_i"

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        *inner, last = self.layers
        h: Any = self.keep(x)
        for index, layer in enumerate(inner):
            update = F.elu(self.norm(layer(self.drop(h), adj, self)))
            h = self.keep(update + h if index else update)  # the first layer changes the width
        return self.keep(last(self.drop(h), adj, self))
