"""Predict, then propagate."""

from typing import ClassVar

from torch import Tensor

from gnnlab.models.adjacency import Adjacency
from gnnlab.models.base import Model, Reads
from gnnlab.models.operators import Features, Linear
from gnnlab.models.recipe import Stopping, recipes


class PredictThenPropagate(Model):
    """A two-layer MLP predicts from each node's own features; the graph comes afterwards."""

    family = "Propagation"
    uses = ("alpha",)
    reads: ClassVar[Reads] = "a_hat"
    footprint = (0, 0)  # propagation is linear, so its backward pass needs no activations
    classroom = {"depth": 10}
    published = recipes(
        Stopping(patience=100, accuracy_counts=True),
        {"depth": 10, "hidden": 64, "dropout": 0.5, "lr": 0.01, "epochs": 10_000},
        note="The paper has no public-split run. This is its recipe with biases and weight decay "
        "5e-4 throughout, and no dropout on Â, as in the public-split benchmarks.",
        cora={},
        citeseer={},
        pubmed={},
    )

    def build(self, features: int, hidden: int, classes: int) -> None:
        self.input = Linear(features, hidden)
        self.output = Linear(hidden, classes)

    def predict(self, x: Features) -> Tensor:
        return self.output(self.relu_drop(self.input(self.drop(x))))


class APPNP(PredictThenPropagate):
    name = "appnp"
    idea = "Predict first, then spread the predictions, teleporting back with probability α."
    paper = "Gasteiger, Bojchevski and Günnemann 2019, Predict then Propagate"
    equation = (
        r"Z^{(l)} = <1-alpha>\,\hat A\, Z^{(l-1)} + <alpha>\, Z^{(0)},"
        r"\quad Z^{(0)} = \mathrm{MLP}(X)"
    )

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        z = self.keep(self.predict(x))
        teleport = self.alpha * z
        for _ in range(self.depth):
            z = self.keep(adj.propagate(z, 1 - self.alpha, plus=teleport))  # (1−α) Â Z + α Z⁰
        return z
