"""GCNII: an initial residual and an identity mapping."""

import math

import torch
from torch import Tensor, nn

from gnnlab.models.adjacency import Adjacency
from gnnlab.models.base import Model
from gnnlab.models.operators import Features, Linear, dense, uniform
from gnnlab.models.recipe import Stopping, recipes
from gnnlab.settings import Settings

LAYER_DECAY = 0.01


def betas(settings: Settings) -> list[float]:
    """β_l = ln(λ/l + 1), with λ chosen so that β_1 is the setting; or constant."""
    if not settings.beta_decay:
        return [settings.beta] * settings.depth
    strength = math.expm1(settings.beta)
    return [math.log1p(strength / layer) for layer in range(1, settings.depth + 1)]


def _paper(
    depth: int, hidden: int, lamda: float, dropout: float, decay: float
) -> dict[str, object]:
    values = {"depth": depth, "hidden": hidden, "beta": math.log1p(lamda), "dropout": dropout}
    return values | {"extras": {"layer_decay": decay}}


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
    reads = "a_hat"
    classroom = {"depth": 32}
    published = recipes(
        Stopping(keep="loss", patience=100),
        {"lr": 0.01, "epochs": 1_500},
        cora=_paper(depth=64, hidden=64, lamda=0.5, dropout=0.6, decay=0.01),
        citeseer=_paper(depth=32, hidden=256, lamda=0.6, dropout=0.7, decay=0.01),
        pubmed=_paper(depth=16, hidden=256, lamda=0.4, dropout=0.5, decay=5e-4),
        texas=_paper(depth=32, hidden=64, lamda=1.5, dropout=0.5, decay=1e-4)
        | {"alpha": 0.5, "weight_decay": 1e-4},
        wisconsin=_paper(depth=16, hidden=64, lamda=1.0, dropout=0.5, decay=5e-4) | {"alpha": 0.5},
    )
    inputs_per_layer = 1

    def build(self, features: int, hidden: int, classes: int) -> None:
        self.input = Linear(features, hidden)
        self.weights = nn.ParameterList(
            uniform(self.inputs_per_layer * hidden, hidden, bound=hidden**-0.5)
            for _ in range(self.depth)
        )
        self.output = Linear(hidden, classes)
        self.identity, self.betas = torch.eye(hidden), betas(self.settings)

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        h_0 = self.keep(self.input(self.drop(x)).relu_())
        residual, h = self.alpha * h_0, self.drop(h_0)
        for weight, beta in zip(self.weights, self.betas, strict=True):
            s = adj.propagate(h, 1 - self.alpha, plus=residual)  # (1−α) Â H + α H⁰
            mapping = torch.lerp(self.identity, weight, beta)  # (1−β) I + β W
            h = self.keep(self.relu_drop(dense(s, mapping)))
        return self.classify(h, drop=False)

    def weight_decay(self, parameter: str) -> float:
        # Strong decay pulls a layer towards I. With the identity mapping off, it would kill it.
        identity_mapping = self.settings.beta_decay or self.settings.beta < 1
        if parameter.startswith("weights.") and identity_mapping:
            return self.extras.get("layer_decay", LAYER_DECAY)
        return self.settings.weight_decay


class GCNIIStar(GCNII):
    name = "gcnii-star"
    title = "GCNII*"
    idea = "GCNII with separate weights for the neighbours' part and for the initial residual."
    equation = (
        r"\begin{aligned} H^{(l)} = \mathrm{ReLU}\Big(&(1-\beta_l)\big(<1-alpha>\,\hat A H^{(l-1)}"
        r" + <alpha>\,H^{(0)}\big) \\ &+ \beta_l\big(\hat A H^{(l-1)} W_l + H^{(0)} V_l\big)\Big)"
        r"\end{aligned}"
    )
    footprint = (5, 0)
    inputs_per_layer = 2

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        h = h_0 = self.keep(self.input(self.drop(x)).relu_())
        # As in the authors' code, α weighs only the identity part.
        identity = torch.cat([(1 - self.alpha) * self.identity, self.alpha * self.identity])
        for weight, beta in zip(self.weights, self.betas, strict=True):
            w, v = torch.lerp(identity, weight, beta).chunk(2)
            s = adj.propagate(dense(self.drop(h), w), plus=dense(h_0, v))
            h = self.keep(s.relu_())
        return self.classify(h)
