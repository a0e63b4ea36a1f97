"""EGNN: keep each layer's Dirichlet energy between two bounds."""

import torch
from torch import Tensor, nn

from gnnlab.models.adjacency import Adjacency
from gnnlab.models.base import Model
from gnnlab.models.kernels.sparse import Features
from gnnlab.models.layers import Linear
from gnnlab.models.trace import show_representation
from gnnlab.settings import Setting, Settings, share

ORTHOGONALITY = 20.0
FIRST_SHIFT = -10.0


class EGNN(Model):
    name = "egnn"
    family = "Propagation"
    idea = "Residuals, weights held near I and a shifted ReLU keep the Dirichlet energy in bounds."
    paper = "Zhou et al. 2021, Dirichlet Energy Constrained Learning for Deep Graph Neural Networks"
    equation = (
        r"\begin{aligned} S &= (<1-alpha> - r)\,\hat A H^{(l-1)} + r H^{(l-1)} + <alpha>\,H^{(0)} "
        r"\\ H^{(l)} &= \max(b_l,\ S W_l), \quad r = \min(<last_share>, <1-alpha>) \end{aligned}"
    )
    uses = ("alpha",)  # the paper calls it β, and its c_min is α + r
    reads, walk = "a_hat", "teleport"
    plots = ("energy",)
    last_share = share(0.1, "r", "The share of the last layer that EGNN keeps, up to 1 − α.")
    drop_output = Setting(True, "Output dropout", "Drop before EGNN's output.", group="training")

    def build(self, features: int, hidden: int, classes: int) -> None:
        self.input = Linear(features, hidden)
        self.weights = nn.ParameterList(torch.eye(hidden) for _ in range(self.depth))
        self.shifts = nn.ParameterList(torch.full([hidden], FIRST_SHIFT) for _ in range(self.depth))
        self.shifts[-1].requires_grad_(False)
        self.output = Linear(hidden, classes)

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        alpha, r = self.alpha, min(self.last_share, 1 - self.alpha)
        h = h_0 = self.keep(self.input(self.drop(x)).relu())  # (nodes, hidden)
        for w, b in zip(self.weights, self.shifts, strict=True):
            h = self.drop(h)
            s = (1 - alpha - r) * adj.propagate(h) + r * h + alpha * h_0
            h = self.keep(torch.maximum(b, s @ w))
        show_representation(h)
        return self.output(self.drop(h) if self.drop_output else h)

    @staticmethod
    def chance_to_stay(settings: Settings) -> float:
        r, alpha = settings.given()["last_share"], settings.alpha
        return r / (1 - alpha) if r < 1 - alpha else 1.0

    def penalty(self) -> Tensor:
        offsets = torch.stack(list(self.weights)) - torch.eye(len(self.weights[0]))
        return ORTHOGONALITY * torch.linalg.matrix_norm(offsets).sum()
