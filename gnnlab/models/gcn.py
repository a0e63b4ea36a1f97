"""GCN, and the two controls that each keep half of it: MLP and SGC."""

from typing import Any

import torch
from torch import Tensor, nn

from gnnlab.models.adjacency import Adjacency
from gnnlab.models.base import Model, widths
from gnnlab.models.operators import Features, dense, glorot, uniform
from gnnlab.models.recipe import Stopping, recipes

KIPF = recipes(
    Stopping(keep="last", window=10, penalised=True),
    {"depth": 2, "hidden": 16, "dropout": 0.5, "lr": 0.01, "epochs": 200},
    cora={},
    citeseer={},
    pubmed={},
)


class Stack(Model):
    """One weight matrix per layer and no biases; only the first matrix decays."""

    published = KIPF

    def build(self, features: int, hidden: int, classes: int) -> None:
        sizes = widths(features, hidden, classes, self.depth)
        self.weights = nn.ParameterList(glorot(*size) for size in sizes)

    def weight_decay(self, parameter: str) -> float:
        return self.settings.weight_decay if parameter == "weights.0" else 0.0


class GCN(Stack):
    name = "gcn"
    family = "Propagation"
    idea = "Each layer averages a node with its neighbours, then applies learned weights."
    paper = (
        "Kipf and Welling 2017, Semi-Supervised Classification with Graph Convolutional Networks"
    )
    equation = r"H^{(l)} = \mathrm{ReLU}\big(\hat A\, H^{(l-1)} W_l\big)"
    uses = ("pair_norm",)
    reads = "a_hat"

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        *inner, last = self.weights
        h = self.drop(self.keep(x))
        for weight in inner:
            h = adj.propagate(dense(h, weight))  # Â H W
            h = self.keep(self.relu_drop(self.norm(h)))
        return self.keep(adj.propagate(dense(h, last)))  # logits: no ReLU

    def gains(self) -> list[float] | None:
        return [float(torch.linalg.matrix_norm(weight.detach(), 2)) for weight in self.weights]


class ResGCN(GCN):
    name = "resgcn"
    idea = "A GCN whose hidden layers add their input back, which makes its walk lazy."
    paper = "Kipf and Welling 2017, appendix B"
    equation = r"H^{(l)} = \mathrm{ReLU}\big(\hat A\, H^{(l-1)} W_l\big) + H^{(l-1)}"

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        *inner, last = self.weights
        h: Any = self.keep(x)
        for layer, weight in enumerate(inner):
            update = self.norm(adj.propagate(dense(self.drop(h), weight))).relu_()
            h = self.keep(update + h if layer else update)  # the first layer changes the width
        return self.keep(adj.propagate(dense(self.drop(h), last)))

    def gains(self) -> None:
        return None


class MLP(Stack):
    name = "mlp"
    family = "Control"
    idea = "A GCN's weights without the graph: what depth alone does."
    paper = "The baseline of Kipf and Welling 2017"
    equation = r"H^{(l)} = \mathrm{ReLU}\big(H^{(l-1)} W_l\big)"
    reads = "nothing"

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        *inner, last = self.weights
        h = self.drop(self.keep(x))
        for weight in inner:
            h = self.keep(self.relu_drop(dense(h, weight)))
        return self.keep(dense(h, last))


class SGC(Model):
    name = "sgc"
    family = "Control"
    idea = "A GCN's graph without its deep weights: what propagation alone does."
    paper = "Wu et al. 2019, Simplifying Graph Convolutional Networks"
    equation = r"Z = \hat A^{<depth>} X W + b"
    uses = ("pair_norm",)
    reads = "a_hat"
    ignores = ("hidden",)
    footprint = (0, 0)
    # A linear model has no hidden layer to regularise, and needs large weights on unit-sum rows.
    classroom = {"dropout": 0.0, "lr": 0.2, "weight_decay": 1e-5}
    published = recipes(
        Stopping(keep="last"),
        {"depth": 2, "dropout": 0.0, "lr": 0.2, "epochs": 100},
        cora={"weight_decay": 1.303e-5},
        citeseer={"weight_decay": 2.355e-5, "epochs": 150},
        pubmed={"weight_decay": 7.404e-5},
    )

    def build(self, features: int, hidden: int, classes: int) -> None:
        self.weight = uniform(features, classes, bound=features**-0.5)
        self.bias = uniform(classes, bound=features**-0.5)

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        h = self.keep(dense(self.drop(x), self.weight))  # X W first: it is narrower than X
        for _ in range(self.depth):
            h = self.keep(self.norm(adj.propagate(h)))
        self.show("representation", h)
        return h + self.bias

    def gains(self) -> list[float]:
        return [1.0] * self.depth
