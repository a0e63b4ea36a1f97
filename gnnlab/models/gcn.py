"""GCN, and the two controls that each keep half of it: MLP and SGC."""

from functools import partial
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from gnnlab.models.adjacency import Adjacency
from gnnlab.models.base import Model, Walk
from gnnlab.models.kernels.sparse import Features
from gnnlab.models.layers import glorot, norms, uniform, widths
from gnnlab.models.trace import show_representation
from gnnlab.settings import NORMS

ACTIVATIONS: dict[str, Any] = {
    "relu": partial(nn.ReLU, inplace=True),
    "tanh": nn.Tanh,
    "none": nn.Identity,
}
STARTS: dict[str, Any] = {
    "glorot": lambda weight: weight,
    "he": partial(nn.init.kaiming_normal_, nonlinearity="relu"),
    "orthogonal": nn.init.orthogonal_,
    "identity": nn.init.eye_,
}


class Stack(Model):
    """One weight matrix per layer, and no biases."""

    uses = ("init", "activation", *NORMS)
    least_depth = dict.fromkeys(uses, 2) | {"init": 3}

    def build(self, features: int, hidden: int, classes: int) -> None:
        sizes = widths(features, hidden, classes, self.depth)
        self.weights = nn.ParameterList(glorot(*size) for size in sizes)
        for square in self.weights[1:-1]:
            STARTS[self.settings.init](square)
        self.norms = norms(self.settings, hidden, self.depth - 1)
        self.sigma = ACTIVATIONS[self.settings.activation]()


class GCN(Stack):
    name = "gcn"
    family = "Propagation"
    idea = "Each layer averages a node with its neighbours, then applies learned weights."
    paper = (
        "Kipf and Welling 2017, Semi-Supervised Classification with Graph Convolutional Networks"
    )
    equation = r"H^{(l)} = <sigma: <norm: \hat A\, H^{(l-1)} W_l>>"
    last_layer = r"Z = \hat A\, H^{(<depth-1>)} W_{<depth>}"
    reads = "a_hat"
    walk: ClassVar[Walk] = "plain"

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        *inner, last = self.weights
        h = self.keep(x)  # (nodes, features)
        for w, norm in zip(inner, self.norms, strict=True):
            s = adj.propagate(self.drop(h) @ w)  # (nodes, hidden)
            h = self.keep(self.sigma(norm(s)))
        return self.keep(adj.propagate(self.drop(h) @ last))  # (nodes, classes)

    def gains(self) -> list[float] | None:
        if (
            any(getattr(self.settings, name) for name in NORMS)
            or self.settings.activation == "tanh"
        ):
            return None
        return [float(torch.linalg.matrix_norm(weight.detach(), 2)) for weight in self.weights]


class ResGCN(GCN):
    name = "resgcn"
    idea = "A GCN whose hidden layers add their input back."
    paper = "Kipf and Welling 2017, appendix B"
    equation = r"H^{(l)} = <sigma: <norm: \hat A\, H^{(l-1)} W_l>> + [l \gt 1]\, H^{(l-1)}"
    walk = "skips"

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        *inner, last = self.weights
        h: Any = self.keep(x)
        for layer, (w, norm) in enumerate(zip(inner, self.norms, strict=True), 1):
            s = adj.propagate(self.drop(h) @ w)
            update = self.sigma(norm(s))
            h = self.keep(update + h if layer > 1 else update)  # layer 1 changes the width
        return self.keep(adj.propagate(self.drop(h) @ last))

    def gains(self) -> None:
        return None


class MLP(Stack):
    name = "mlp"
    family = "Control"
    idea = "A GCN's weights without the graph: what depth alone does."
    paper = "The baseline of Kipf and Welling 2017"
    equation = r"H^{(l)} = <sigma: <norm: H^{(l-1)} W_l>>"
    last_layer = r"Z = H^{(<depth-1>)} W_{<depth>}"
    reads, walk = "nothing", "none"

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        *inner, last = self.weights
        h = self.keep(x)
        for w, norm in zip(inner, self.norms, strict=True):
            h = self.keep(self.sigma(norm(self.drop(h) @ w)))
        return self.keep(self.drop(h) @ last)


class SGC(Model):
    name = "sgc"
    family = "Control"
    idea = "A GCN's graph without its deep weights: what propagation alone does."
    paper = "Wu et al. 2019, Simplifying Graph Convolutional Networks"
    equation = (
        r"H^{(0)} = X W,\quad H^{(l)} = <norm: \hat A\, H^{(l-1)}>,\quad Z = H^{(<depth>)} + b"
    )
    uses = ("pair_norm",)
    reads, walk = "a_hat", "plain"
    ignores = ("hidden",)

    def build(self, features: int, hidden: int, classes: int) -> None:
        self.weight = uniform(features, classes, bound=features**-0.5)
        self.bias = uniform(classes, bound=features**-0.5)
        self.norms = norms(self.settings, classes, self.depth)

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        h = self.keep(self.drop(x) @ self.weight)  # X W first: (nodes, classes) is narrower than X
        for norm in self.norms:
            h = self.keep(norm(adj.propagate(h)))
        show_representation(h)
        return h + self.bias

    def gains(self) -> list[float] | None:
        return None if self.settings.pair_norm else [1.0] * self.depth
