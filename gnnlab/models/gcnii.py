"""GCNII: an initial residual and an identity mapping."""

import math

import torch
from torch import Tensor, nn

from gnnlab.models.adjacency import Adjacency
from gnnlab.models.base import Model
from gnnlab.models.kernels.sparse import Features
from gnnlab.models.layers import Linear, uniform
from gnnlab.settings import Settings


def betas(settings: Settings) -> list[float]:
    """β_l = ln(λ/l + 1), with λ chosen so that β_1 is the setting; or constant."""
    if not settings.beta_decay:
        return [settings.beta] * settings.depth
    strength = math.expm1(settings.beta)
    return [math.log1p(strength / layer) for layer in range(1, settings.depth + 1)]


class GCNII(Model):
    name = "gcnii"
    family = "Propagation"
    idea = "Every layer mixes layer 0 back in (α) and keeps its weights close to the identity (β)."
    paper = "Chen et al. 2020, Simple and Deep Graph Convolutional Networks"
    equation = (
        r"H^{(l)} = \mathrm{ReLU}\Big(\big(<1-alpha>\,\hat A H^{(l-1)} + <alpha>\,H^{(0)}\big)"
        r"\big((1-\beta_l) I + \beta_l W_l\big)\Big)"
    )
    uses = ("alpha", "beta")
    reads, walk = "a_hat", "teleport"
    matrices_per_layer = 1

    def build(self, features: int, hidden: int, classes: int) -> None:
        self.input = Linear(features, hidden)
        self.weights = nn.ParameterList(
            uniform(self.matrices_per_layer * hidden, hidden, bound=hidden**-0.5)
            for _ in range(self.depth)
        )
        self.output = Linear(hidden, classes)

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        alpha, eye = self.alpha, torch.eye(self.settings.hidden)
        h = h_0 = self.keep(self.input(self.drop(x)).relu())  # (nodes, hidden)
        residual = alpha * h_0
        for w, beta in zip(self.weights, betas(self.settings), strict=True):
            s = (1 - alpha) * adj.propagate(self.drop(h)) + residual
            h = self.keep((s @ ((1 - beta) * eye + beta * w)).relu())
        return self.classify(h)


class GCNIIStar(GCNII):
    name = "gcnii-star"
    title = "GCNII*"
    idea = "GCNII with separate weights for the neighbours' part and for the initial residual."
    equation = (
        r"\begin{aligned} H^{(l)} = \mathrm{ReLU}\Big(&(1-\beta_l)\big(<1-alpha>\,\hat A H^{(l-1)}"
        r" + <alpha>\,H^{(0)}\big) \\ &+ \beta_l\big(\hat A H^{(l-1)} W_l + H^{(0)} V_l\big)\Big)"
        r"\end{aligned}"
    )
    matrices_per_layer = 2

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        alpha = self.alpha
        h = h_0 = self.keep(self.input(self.drop(x)).relu())  # (nodes, hidden)
        for both, beta in zip(self.weights, betas(self.settings), strict=True):
            w, v = both.chunk(2)
            a_h = adj.propagate(self.drop(h))
            s = (1 - alpha) * a_h + alpha * h_0  # as in the authors' code, α weighs only this part
            h = self.keep(((1 - beta) * s + beta * (a_h @ w + h_0 @ v)).relu())
        return self.classify(h)
