"""GPR-GNN: APPNP whose hop weights are learned."""

import torch
from torch import Tensor, nn

from gnnlab.models.adjacency import Adjacency
from gnnlab.models.appnp import PredictThenPropagate
from gnnlab.models.operators import Features
from gnnlab.models.recipe import Stopping, recipes


class GPRGNN(PredictThenPropagate):
    name = "gprgnn"
    title = "GPR-GNN"
    idea = "Learn how much each hop counts, starting from PageRank's weights; they may go negative."
    paper = "Chien et al. 2021, Adaptive Universal Generalized PageRank Graph Neural Network"
    equation = (
        r"Z = \sum_{k=0}^{<depth>} \gamma_k\, \hat A^k\, \mathrm{MLP}(X),"
        r"\quad \gamma_k \text{ starts at } <alpha> \cdot <1-alpha>^k"
    )
    footprint = (1, 0)
    published = recipes(
        Stopping(keep="loss", window=200),
        {"depth": 10, "hidden": 64, "dropout": 0.5, "lr": 0.01, "epochs": 1_000},
        cora={},
        citeseer={},
        pubmed={"lr": 0.05, "alpha": 0.2},
        texas={"lr": 0.05, "alpha": 1.0},
    )

    def build(self, features: int, hidden: int, classes: int) -> None:
        super().build(features, hidden, classes)
        start = (1 - self.alpha) ** torch.arange(self.depth + 1.0)
        start[:-1] *= self.alpha
        self.hop_weights = nn.Parameter(start)

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        self.show("hop weights", self.hop_weights)
        first, *others = self.hop_weights
        h = self.drop(self.predict(x))
        z = self.keep(first * h)
        for gamma in others:
            h = adj.propagate(h)
            z = self.keep(z + gamma * h)  # a layer's embeddings are the sum so far
        return z

    def weight_decay(self, parameter: str) -> float:
        return 0.0 if parameter == "hop_weights" else self.settings.weight_decay
