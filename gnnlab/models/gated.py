"""A recurrent cell across layers, after Huang and Carley: any graph layer with any cell."""

from typing import Any, ClassVar

import torch
import torch.nn.functional as F  # noqa: N812
from torch import Tensor, nn

from gnnlab.models.adjacency import Adjacency
from gnnlab.models.base import Model
from gnnlab.models.gat import Attention
from gnnlab.models.operators import Features, Linear, dense, glorot
from gnnlab.models.recipe import Stopping, recipes

DECAY = 0.1
State = tuple[Tensor, Tensor]  # the hidden state, and the LSTM's memory


def lstm_update(gates: Tensor, candidate: Tensor, memory: Tensor, model: Model) -> State:
    """`gates` holds the input, forget and output gates, before squashing."""
    enter, forget, leave = gates.sigmoid().chunk(3, dim=1)
    model.show("gate", enter)
    memory = torch.addcmul(forget * memory, enter, candidate.tanh())
    return leave * memory.tanh(), memory


class Cell(nn.Module):
    """Gates and a candidate, read from the message and the state. The candidate is the message
    plus a learned part, so that an untrained cell already passes the graph's signal on."""

    first_biases: tuple[float, ...]

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gates = nn.Parameter(torch.zeros(2 * width, len(self.first_biases) * width))
        self.bias = nn.Parameter(torch.tensor(self.first_biases).repeat_interleave(width))
        self.candidate = nn.Parameter(torch.zeros(2 * width, width))


class LSTMCell(Cell):
    first_biases = (-1.0, 1.0, 2.0)  # lets a quarter in, keeps the rest, and shows most of it

    def forward(self, message: Tensor, state: State, model: Model) -> State:
        both = torch.cat([message, state[0]], dim=1)
        gates = dense(both, self.gates).add_(self.bias)
        return lstm_update(gates, dense(both, self.candidate).add_(message), state[1], model)


class GRUCell(Cell):
    first_biases = (-1.0, 0.0)

    def forward(self, message: Tensor, state: State, model: Model) -> State:
        h, unused = state
        gates = dense(torch.cat([message, h], dim=1), self.gates).add_(self.bias)
        update, reset = gates.sigmoid_().chunk(2, dim=1)
        model.show("gate", update)
        candidate = dense(torch.cat([message, reset * h], dim=1), self.candidate).add_(message)
        return torch.lerp(h, candidate.tanh_(), update), unused  # (1 − Z) H + Z Ĥ


class Convolution(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = glorot(inputs, outputs)

    def forward(self, h: Tensor, adj: Adjacency, model: Model) -> Tensor:
        return adj.propagate(dense(h, self.weight))


class Gated(Model):
    """`parts` names the graph layer, which each depth has its own of, and the one shared cell."""

    family = "Gated"
    paper = "After Huang and Carley 2019, Residual or Gate?"
    plots: ClassVar[tuple[str, ...]] = ("gate",)
    footprint: ClassVar[tuple[float, float]] = (20, 0)
    published = recipes(
        Stopping(patience=100, accuracy_counts=True),
        {"depth": 2, "hidden": 64, "dropout": 0.2, "lr": 0.01, "epochs": 1_500},
        note="The paper gives no stopping rule, so APPNP's is used.",
        pubmed={},
    )

    def build(self, features: int, hidden: int, classes: int) -> None:
        layer, cell = self.parts
        self.input = Linear(features, hidden, bias=False)
        self.layers = nn.ModuleList(layer(hidden, hidden) for _ in range(self.depth))
        self.graph_weights: list[Any] = [each.weight for each in self.layers]
        for weight in self.graph_weights:
            nn.init.eye_(weight)
        self.cell = cell(hidden)
        self.output = Linear(hidden, classes)

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        own = self.input(self.drop(x))
        state = self.cell(own, (torch.zeros_like(own),) * 2, self)
        for layer in self.layers:
            message = F.elu(layer(self.drop(self.keep(state[0])), adj, self))
            state = self.cell(message, state, self)
        return self.classify(self.keep(state[0]))

    def penalty(self) -> Tensor:
        """Hold the graph layers near I. Otherwise, with few labels, the cell learns each node's
        own words by heart and ignores its neighbours. The paper gives no regularisation."""
        weights = torch.stack(self.graph_weights)
        return DECAY / 2 * (weights - torch.eye(len(weights[0]))).square().sum()

    def weight_decay(self, parameter: str) -> float:
        if parameter in ("cell.gates", "cell.candidate"):
            return DECAY
        return self.settings.weight_decay if parameter == "input.weight" else 0.0


def _equation(cell: str, layer: str) -> str:
    return rf"H^{{(l)}} = \mathrm{{{cell}}}\Big(\mathrm{{ELU}}\big({layer}\big),\ H^{{(l-1)}}\Big)"


_CONVOLVED, _ATTENDED = r"\hat A H^{(l-1)} W_l", r"\mathrm{GAT}_l(H^{(l-1)})"


class RGCNLSTM(Gated):
    name, title = "rgcn-lstm", "RGCN-LSTM"
    idea = "An LSTM decides, node by node, how much of each GCN layer to let in."
    equation = _equation("LSTM", _CONVOLVED)
    parts, reads = (Convolution, LSTMCell), "a_hat"


class RGCNGRU(Gated):
    name, title = "rgcn-gru", "RGCN-GRU"
    idea = "A GRU decides, node by node, how much of each GCN layer to let in."
    equation = _equation("GRU", _CONVOLVED)
    parts, reads = (Convolution, GRUCell), "a_hat"


class RGATLSTM(Gated):
    name, title = "rgat-lstm", "RGAT-LSTM"
    idea = "An LSTM decides, node by node, how much of each attention layer to let in."
    equation = _equation("LSTM", _ATTENDED)
    parts, plots, footprint = (Attention, LSTMCell), ("gate", "attention"), (22, 1.5)


class RGATGRU(Gated):
    name, title = "rgat-gru", "RGAT-GRU"
    idea = "A GRU decides, node by node, how much of each attention layer to let in."
    equation = _equation("GRU", _ATTENDED)
    parts, plots, footprint = (Attention, GRUCell), ("gate", "attention"), (22, 1.5)
