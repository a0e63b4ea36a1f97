"""The same models in PyTorch Geometric as a careful user writes them: with a CSR adjacency, CSR
features wherever the first layer takes them, and fused Adam."""

import warnings
from collections.abc import Callable
from itertools import pairwise

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F  # noqa: N812
from torch import Tensor, nn
from torch_geometric import nn as pyg

from gnnlab.graphs.features import dense, scaled
from gnnlab.graphs.graph import Graph
from gnnlab.graphs.sampling import thinned

warnings.filterwarnings("ignore", message=".*[Ss]parse.*")


def drop(x: Tensor, rate: float, training: bool) -> Tensor:
    if not (x.is_sparse_csr and training):
        return F.dropout(x, rate, training)
    values = F.dropout(x.values(), rate)
    return torch.sparse_csr_tensor(x.crow_indices(), x.col_indices(), values, x.shape)


class Stack(nn.Module):
    """Convolutions with dropout before each, and an activation between them."""

    def __init__(
        self,
        layers: list[nn.Module],
        dropout: float,
        activation: Callable[[Tensor], Tensor] = F.relu,
        residual: bool = False,
    ) -> None:
        super().__init__()
        self.layers, self.dropout = nn.ModuleList(layers), dropout
        self.activation, self.residual = activation, residual

    def forward(self, x: Tensor, adj: Tensor) -> Tensor:
        for index, layer in enumerate(self.layers):
            h = layer(drop(x, self.dropout, self.training), adj)
            if index == len(self.layers) - 1:
                break
            x = self.activation(h) + x if self.residual and index else self.activation(h)
        return h


class Ends(nn.Module):
    """A dense layer on either side of the graph layers."""

    def __init__(self, features: int, hidden: int, classes: int, dropout: float, read: int = 0):
        super().__init__()
        self.input, self.output = nn.Linear(features, hidden), nn.Linear(read or hidden, classes)
        self.dropout = dropout

    def drop(self, x: Tensor) -> Tensor:
        return drop(x, self.dropout, self.training)


class APPNP(Ends):
    def __init__(self, features: int, hidden: int, classes: int, depth: int, dropout: float):
        super().__init__(features, hidden, classes, dropout)
        self.propagate = pyg.APPNP(depth, alpha=0.1, cached=True)

    def forward(self, x: Tensor, adj: Tensor) -> Tensor:
        return self.propagate(self.output(self.drop(self.input(self.drop(x)).relu())), adj)


class GCNII(Ends):
    def __init__(
        self,
        features: int,
        hidden: int,
        classes: int,
        depth: int,
        dropout: float,
        star: bool = False,
    ):
        super().__init__(features, hidden, classes, dropout)
        self.layers = nn.ModuleList(
            pyg.GCN2Conv(hidden, 0.1, 0.5, layer + 1, shared_weights=not star, normalize=False)
            for layer in range(depth)
        )

    def forward(self, x: Tensor, adj: Tensor) -> Tensor:
        self.representation = x_0 = self.input(self.drop(x)).relu()
        for layer in self.layers:
            self.representation = layer(self.drop(self.representation), x_0, adj).relu()
        return self.output(self.drop(self.representation))


class JKNet(Ends):
    def __init__(
        self, features: int, hidden: int, classes: int, depth: int, dropout: float, mode: str
    ):
        super().__init__(features, hidden, classes, dropout, (depth + 1) * hidden * (mode == "cat"))
        self.layers = nn.ModuleList(gcn_conv(hidden, hidden) for _ in range(depth))
        self.jump = pyg.JumpingKnowledge(mode, hidden, num_layers=1)
        if mode == "lstm":  # gnnlab's capped width, not PyG's wider one
            self.jump.lstm = nn.LSTM(hidden, 32, bidirectional=True, batch_first=True)
            self.jump.att = nn.Linear(64, 1)

    def forward(self, x: Tensor, adj: Tensor) -> Tensor:
        layers = [self.input(self.drop(x))]
        for layer in self.layers:
            layers.append(layer(self.drop(layers[-1]), adj).relu())
        return self.output(self.drop(self.jump(layers)))


class SGC(nn.Module):
    def __init__(self, features: int, classes: int, depth: int) -> None:
        super().__init__()
        self.layer = pyg.SGConv(features, classes, K=depth, cached=True)

    def forward(self, x: Tensor, adj: Tensor) -> Tensor:
        return self.layer(x, adj)


class NarrowSAGE(nn.Module):
    """SAGEConv at gnnlab's widths: its own projection and LSTM are as wide as the raw features."""

    def __init__(self, inputs: int, hidden: int, outputs: int, aggregator: str) -> None:
        super().__init__()
        self.narrow = nn.Linear(inputs, hidden)
        self.layer = pyg.SAGEConv((hidden, inputs), outputs, aggregator)

    def forward(self, x: Tensor, adj: Tensor) -> Tensor:
        return self.layer((self.narrow(x).relu(), x), adj)


class Dense(nn.Linear):
    def forward(self, x: Tensor, adj: Tensor) -> Tensor:
        return super().forward(x)


def gcn_conv(inputs: int, outputs: int) -> nn.Module:
    return pyg.GCNConv(inputs, outputs, normalize=False, bias=False)


def gat_conv(inputs: int, outputs: int) -> nn.Module:
    heads = 8 if outputs % 8 == 0 else 1
    return pyg.GATConv(inputs, outputs // heads, heads, dropout=0.5, add_self_loops=False)


def peer(name: str, graph: Graph, hidden: int, depth: int, dropout: float) -> nn.Module:
    shape = graph.num_features, hidden, graph.num_classes, depth, dropout

    def stack(layer: Callable[[int, int], nn.Module], **options: object) -> nn.Module:
        sizes = [graph.num_features, *[hidden] * (depth - 1), graph.num_classes]
        return Stack([layer(*pair) for pair in pairwise(sizes)], dropout, **options)

    return {
        "gcn": lambda: stack(gcn_conv),
        "resgcn": lambda: stack(gcn_conv, residual=True),
        "mlp": lambda: stack(lambda i, o: Dense(i, o, bias=False)),
        "gat": lambda: stack(gat_conv, activation=F.elu),
        "gat-res": lambda: stack(gat_conv, activation=F.elu, residual=True),
        "sage-mean": lambda: stack(pyg.SAGEConv),
        "sage-pool": lambda: stack(lambda i, o: NarrowSAGE(i, hidden, o, "max")),
        "sage-lstm": lambda: stack(lambda i, o: NarrowSAGE(i, hidden, o, "lstm")),
        "sgc": lambda: SGC(graph.num_features, graph.num_classes, depth),
        "appnp": lambda: APPNP(*shape),
        "gcnii": lambda: GCNII(*shape),
        "gcnii-star": lambda: GCNII(*shape, star=True),
        "jknet": lambda: JKNet(*shape, mode="max"),
        "jknet-concat": lambda: JKNet(*shape, mode="cat"),
        "jknet-lstm": lambda: JKNet(*shape, mode="lstm"),
    }[name]()


class PeerRun:
    """A PyG model with its data and optimiser."""

    def __init__(
        self, name: str, graph: Graph, hidden: int, depth: int, dropout: float, seed: int = 0
    ) -> None:
        torch.manual_seed(seed)
        self.model = peer(name, graph, hidden, depth, dropout)
        features = scaled(graph.features)
        needs_dense = name == "sgc" or name.startswith("sage")  # they propagate the features
        self.x = torch.from_numpy(dense(features)) if needs_dense else csr_tensor(features)
        self.labels = torch.tensor(graph.labels)
        self.train, self.val, _ = map(torch.tensor, graph.split)
        normalises_itself = name in ("appnp", "sgc") or name.startswith("sage")
        self.adj = csr_tensor(graph.adjacency if normalises_itself else graph.a_hat)
        if name == "sage-lstm":  # gnnlab's LSTM reads ten neighbours at most, so PyG's does too
            self.adj = csr_tensor(thinned(graph.adjacency, 10, np.random.default_rng(0)))
        deep = [p for n, p in self.model.named_parameters() if name == "gcnii" and "layers" in n]
        rest = [p for p in self.model.parameters() if all(p is not d for d in deep)]
        groups = [{"params": deep, "weight_decay": 0.01}, {"params": rest, "weight_decay": 5e-4}]
        self.optimiser = torch.optim.Adam(groups, lr=0.01, fused=True)

    def epoch(self) -> float:
        """A training step and an evaluation pass. Returns the validation accuracy."""
        self.model.train()
        self.optimiser.zero_grad()
        logits = self.model(self.x, self.adj)
        F.cross_entropy(logits[self.train], self.labels[self.train]).backward()
        self.optimiser.step()
        self.model.eval()
        with torch.no_grad():
            predictions = self.model(self.x, self.adj).argmax(dim=1)
        return float((predictions[self.val] == self.labels[self.val]).float().mean())


def csr_tensor(matrix: sp.csr_array) -> Tensor:
    parts = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data.astype("f")
    return torch.sparse_csr_tensor(*map(torch.from_numpy, parts), size=matrix.shape)
