"""Jumping knowledge: run GCN layers, keep them all, and let each node combine them."""

import torch
from torch import Tensor, nn

from gnnlab.models.adjacency import Adjacency
from gnnlab.models.base import Model
from gnnlab.models.kernels.layer_max import layer_max
from gnnlab.models.kernels.sparse import Features
from gnnlab.models.layers import Linear, glorot

MOST_LSTM_WIDTH = 32  # depth × hidden / 2 would be 2,048 at 64 × 64


def _with_layers(jump: str) -> str:
    layers = r"H^{(0)} = X W_0,\quad H^{(l)} = \mathrm{ReLU}\big(\hat A H^{(l-1)} W_l\big)"
    return rf"\begin{{gathered}} {layers} \\ {jump} \end{{gathered}}"


class JKNet(Model):
    name = "jknet"
    family = "Jumping"
    idea = "Keep every layer, and let each node take the strongest signal from any of them."
    paper = "Xu et al. 2018, Representation Learning on Graphs with Jumping Knowledge Networks"
    equation = _with_layers(r"Z = \max\big(H^{(0)}, \dots, H^{(<depth>)}\big)\, W")
    reads, walk, jumps = "a_hat", "skips", True

    def build(self, features: int, hidden: int, classes: int) -> None:
        self.input = Linear(features, hidden)
        self.weights = nn.ParameterList(glorot(hidden, hidden) for _ in range(self.depth))
        self.output = Linear(hidden, classes)

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        h = self.keep(self.input(self.drop(x)))  # (nodes, hidden)
        layers = [h]
        for w in self.weights:
            h = self.keep(adj.propagate(self.drop(h) @ w).relu())
            layers.append(h)
        return self.classify(self.jump(layers))

    def jump(self, layers: list[Tensor]) -> Tensor:
        return layer_max(layers)

    def layer_use(self, layers: list[Tensor]) -> Tensor:
        """(nodes, layers): the share of each node's aggregate that each layer supplies."""
        highest = layer_max(layers)
        return torch.stack([(h * (h == highest)).sum(dim=1) for h in layers], dim=1)


class JKNetConcat(JKNet):
    name = "jknet-concat"
    title = "JKNet concat"
    idea = "Keep every layer, and show the classifier all of them side by side."
    equation = _with_layers(r"Z = \big[H^{(0)} \,\|\, \cdots \,\|\, H^{(<depth>)}\big]\, W")

    def build(self, features: int, hidden: int, classes: int) -> None:
        super().build(features, hidden, classes)
        self.output = Linear((self.depth + 1) * hidden, classes)

    def jump(self, layers: list[Tensor]) -> Tensor:
        return torch.cat(layers, dim=1)

    def layer_use(self, layers: list[Tensor]) -> Tensor:
        blocks = self.output.weight.chunk(len(layers))
        return torch.stack([(h @ w).norm(dim=1) for h, w in zip(layers, blocks, strict=True)], 1)


class JKNetLSTM(JKNet):
    name = "jknet-lstm"
    title = "JKNet LSTM"
    idea = "Keep every layer, and let an LSTM decide, node by node, how much each one counts."
    equation = _with_layers(
        r"z_v = \textstyle\sum_l a_v^{(l)} h_v^{(l)} W,\quad "
        r"a_v = \mathrm{softmax}(\mathrm{BiLSTM}(h_v))"
    )

    def build(self, features: int, hidden: int, classes: int) -> None:
        super().build(features, hidden, classes)
        width = max(1, min((self.depth + 1) * hidden // 2, MOST_LSTM_WIDTH))
        self.lstm = nn.LSTM(hidden, width, bidirectional=True)
        self.score = Linear(2 * width, 1)

    def jump(self, layers: list[Tensor]) -> Tensor:
        stack = torch.stack(layers)
        return (self.attention(stack) * stack).sum(dim=0)

    def attention(self, stack: Tensor) -> Tensor:
        return self.score(self.lstm(stack)[0]).softmax(dim=0)

    def layer_use(self, layers: list[Tensor]) -> Tensor:
        return self.attention(torch.stack(layers)).squeeze(2).t()
