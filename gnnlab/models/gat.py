"""Graph attention, plain and residual."""

import math
from typing import Any, ClassVar

import torch
import torch.nn.functional as F  # noqa: N812
from torch import Tensor, nn

from gnnlab.models.adjacency import Adjacency
from gnnlab.models.base import Model, Walk
from gnnlab.models.kernels.dropout import dropout
from gnnlab.models.kernels.sparse import Features
from gnnlab.models.layers import glorot, norms, widths
from gnnlab.models.trace import show_attention
from gnnlab.settings import NORMS

HEADS = 8


class Attention(nn.Module):
    """Heads side by side: each weighs the neighbours for its own share of the channels."""

    def __init__(self, inputs: int, outputs: int, rate: float, heads: int = HEADS) -> None:
        super().__init__()
        heads = math.gcd(outputs, heads)
        self.rate, self.weight = rate, glorot(inputs, outputs)
        self.a_2, self.a_1 = glorot(heads, outputs // heads), glorot(heads, outputs // heads)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, h: Features, adj: Adjacency) -> Tensor:
        edges, rate = adj.edges, self.rate if self.training else 0.0
        wh = (h @ self.weight).unflatten(1, self.a_1.shape)  # (nodes, heads, channels)
        a_1_wh = torch.einsum("hc,nhc->nh", self.a_1, wh)
        a_2_wh = torch.einsum("hc,nhc->nh", self.a_2, wh)
        e = F.leaky_relu(edges.target(a_1_wh) + edges.source(a_2_wh), 0.2)  # (edges j → i, heads)
        alpha = edges.softmax(e)
        show_attention(alpha)
        return edges.weighted_sum(dropout(alpha, rate), dropout(wh, rate)).flatten(1) + self.bias


_ALPHA = r"\alpha_{ij} = \mathrm{softmax}_j\,\mathrm{LeakyReLU}(a_1^\top W h_i + a_2^\top W h_j)"
_SUM = r"\textstyle\sum_j \alpha_{ij} W h_j + b"


class GAT(Model):
    name = "gat"
    family = "Aggregation"
    idea = "Each node learns how much attention to pay to each of its neighbours."
    paper = "Veličković et al. 2018, Graph Attention Networks"
    equation = rf"h_i' = \mathrm{{ELU}}\big(<norm: \big\Vert_\text{{heads}} {_SUM}>\big)"
    last_layer = rf"z_i = {_SUM} \\ {_ALPHA}"
    uses = NORMS
    walk: ClassVar[Walk] = "plain"
    plots = ("attention",)

    def build(self, features: int, hidden: int, classes: int) -> None:
        *inner, last = widths(features, hidden, classes, self.depth)
        rate = self.settings.dropout
        self.layers = nn.ModuleList(Attention(*size, rate) for size in inner)
        self.layers.append(Attention(*last, rate, heads=1))
        self.norms = norms(self.settings, hidden, len(inner))

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        *inner, last = self.layers
        h = self.keep(x)
        for attend, norm in zip(inner, self.norms, strict=True):
            s = attend(self.drop(h), adj)
            h = self.keep(F.elu(norm(s)))
        return self.keep(last(self.drop(h), adj))


class ResidualGAT(GAT):
    name = "gat-res"
    title = "Residual GAT"
    idea = "A GAT whose hidden layers add their input back."
    equation = GAT.equation + r" + [l \gt 1]\, h_i"
    walk = "skips"

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        *inner, last = self.layers
        h: Any = self.keep(x)
        for layer, (attend, norm) in enumerate(zip(inner, self.norms, strict=True), 1):
            s = attend(self.drop(h), adj)
            update = F.elu(norm(s))
            h = self.keep(update + h if layer > 1 else update)  # layer 1 changes the width
        return self.keep(last(self.drop(h), adj))
