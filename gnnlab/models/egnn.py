"""EGNN: keep each layer's Dirichlet energy between two bounds."""

import torch
from torch import Tensor, nn

from gnnlab.models.adjacency import Adjacency
from gnnlab.models.base import Model
from gnnlab.models.operators import Features, Linear, dense
from gnnlab.models.recipe import Stopping, recipes

ORTHOGONALITY = 20.0
FIRST_SHIFT = -10.0


class EGNN(Model):
    name = "egnn"
    family = "Propagation"
    idea = "Residuals, weights held near I and a shifted ReLU keep the Dirichlet energy in bounds."
    paper = "Zhou et al. 2021, Dirichlet Energy Constrained Learning for Deep Graph Neural Networks"
    equation = (
        r"\begin{aligned} S &= (<1-alpha> - r)\,\hat A H^{(l-1)} + r H^{(l-1)} + <alpha>\,H^{(0)} "
        r"\\ H^{(l)} &= \max(b_l,\ S W_l) \end{aligned}"
    )
    uses = ("alpha",)  # the paper calls it β, and its c_min is α + r
    reads = "a_hat"
    plots = ("energy",)
    footprint = (6, 0)
    classroom = {"depth": 16}
    published = recipes(
        Stopping(keep="loss", patience=100),
        {"depth": 64, "hidden": 64, "epochs": 1_500},
        cora={"lr": 0.005, "dropout": 0.6},
        pubmed={
            "lr": 0.01,
            "dropout": 0.5,
            "alpha": 0.11,
            "extras": {"skip": 0, "output_dropout": 0},
        },
    )

    def build(self, features: int, hidden: int, classes: int) -> None:
        self.input = Linear(features, hidden)
        self.weights = nn.ParameterList(torch.eye(hidden) for _ in range(self.depth))
        self.shifts = nn.ParameterList(torch.full([hidden], FIRST_SHIFT) for _ in range(self.depth))
        self.shifts[-1].requires_grad_(False)
        self.output = Linear(hidden, classes)
        self.skip = min(self.extras.get("skip", 0.1 if self.depth < 32 else 0.05), 1 - self.alpha)

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        h = self.keep(self.input(self.drop(x)).relu_())
        residual = self.alpha * h
        for weight, shift in zip(self.weights, self.shifts, strict=True):
            h = self.drop(h)
            skips = torch.add(residual, h, alpha=self.skip)  # r H + α H⁰
            s = adj.propagate(h, 1 - self.alpha - self.skip, plus=skips)
            h = self.keep(torch.maximum(dense(s, weight), shift))  # shifted ReLU
        return self.classify(h, drop=self.extras.get("output_dropout", 1) > 0)

    def penalty(self) -> Tensor:
        offsets = torch.stack(list(self.weights)) - torch.eye(len(self.weights[0]))
        return ORTHOGONALITY * torch.linalg.matrix_norm(offsets).sum()

    def weight_decay(self, parameter: str) -> float:
        return {"weights": 0.0, "shifts": 1e-4}.get(
            parameter.split(".")[0], self.settings.weight_decay
        )
