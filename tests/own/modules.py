"""Modules as students write them."""

import random

import numpy as np
import torch
import torch.nn.functional as F  # noqa: N812
from torch import nn
from torch_geometric.nn import APPNP, GatedGraphConv, GCNConv, SGConv


def a_hat(edge_index, nodes):
    a = torch.eye(nodes)
    a[edge_index[1], edge_index[0]] = 1
    return a / (a.sum(1, keepdim=True) * a.sum(0)).sqrt()


class ByHand(nn.Module):
    """No PyG, and no submodule that sees the edges."""

    def __init__(self, in_channels, hidden_channels, num_layers, out_channels):
        super().__init__()
        sizes = [in_channels, *[hidden_channels] * (num_layers - 1), out_channels]
        self.linears = nn.ModuleList(map(nn.Linear, sizes[:-1], sizes[1:], strict=True))

    def forward(self, x, edge_index):
        a = a_hat(edge_index, len(x))
        for linear in self.linears[:-1]:
            x = (a @ linear(x)).relu()
        return a @ self.linears[-1](x)


class Tutorial(nn.Module):
    """It takes a Data, keeps an activation, and returns log-probabilities."""

    def __init__(self, features, classes):
        super().__init__()
        self.conv1, self.conv2 = GCNConv(features, 16, cached=True), GCNConv(16, classes)

    def forward(self, data):
        self.hidden = self.conv1(data.x, data.edge_index).relu()
        x = F.dropout(self.hidden, training=self.training)
        return self.conv2(x, data.edge_index).log_softmax(dim=1)


class Weighted(nn.Module):
    def __init__(self, features, classes):
        super().__init__()
        self.conv1 = GCNConv(-1, 16, add_self_loops=False)
        self.conv2 = GCNConv(16, classes, add_self_loops=False)

    def forward(self, x, edge_index, edge_weight):
        h = self.conv1(x, edge_index, edge_weight).relu()
        return self.conv2(h, edge_index, edge_weight).softmax(dim=1), h


class Residual(Tutorial):
    def __init__(self, features, classes):
        super().__init__(features, classes)
        self.middle = GCNConv(16, 16)

    def forward(self, x, edge_index):
        h = self.conv1(x, edge_index).relu()
        h = h + self.middle(h, edge_index).relu() + 0 * (random.random() + np.random.rand())
        return self.conv2(h, edge_index)


class Propagated(nn.Module):
    def __init__(self, features, classes):
        super().__init__()
        self.mlp = nn.Sequential(nn.Linear(features, 16), nn.ReLU(), nn.Linear(16, classes))
        self.propagation = APPNP(K=10, alpha=0.2)

    def forward(self, x, edge_index):
        return self.propagation(self.mlp(x), edge_index)


class Unrolled(nn.Linear):
    def forward(self, x, edge_index):
        h = h_0 = super().forward(x)
        for _ in range(3):
            h = (a_hat(edge_index, len(x)) @ h + h_0).tanh()
        return h


class Averaging(nn.Module):
    def __init__(self, steps):
        super().__init__()
        self.steps = steps

    def forward(self, h, edge_index):
        source, target = edge_index
        for _ in range(self.steps):
            h = h.index_add(0, target, h[source]) / (1 + target.bincount(minlength=len(h))[:, None])
        return h


class Looping(nn.Module):
    """One hand-written layer, whose steps may outnumber the graph's diameter."""

    def __init__(self, features, classes, steps=40):
        super().__init__()
        self.input, self.averaging = nn.Linear(features, classes), Averaging(steps)

    def forward(self, x, edge_index):
        return self.averaging(self.input(x), edge_index)


class Remembering(Looping):
    """It keeps the first edges that it sees."""

    def forward(self, x, edge_index):
        return super().forward(x, vars(self).setdefault("edges", edge_index))


def simple(in_channels, hidden_channels, num_layers, out_channels):
    return SGConv(in_channels, out_channels, K=num_layers, cached=True)


class Recurrent(nn.Module):
    """One layer that takes twelve steps."""

    def __init__(self, features, classes):
        super().__init__()
        self.input, self.conv = nn.Linear(features, classes), GatedGraphConv(classes, 12)

    def forward(self, x, edge_index):
        return self.conv(self.input(x), edge_index)


class InPlace(nn.Module):
    def __init__(self, features, classes):
        super().__init__()
        self.first, self.second = GCNConv(features, 8), GCNConv(8, classes)

    def forward(self, x, edge_index):
        return self.second(self.first(x, edge_index).relu_(), edge_index)
