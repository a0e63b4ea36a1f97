"""A PyG model through gnnlab: training against a plain loop, and `examine` with a diagnosis."""

import copy
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F  # noqa: N812
from torch_geometric.nn import GAT, GCN, GIN, GraphSAGE

import gnnlab
from benchmarks.report import duration, seconds, table

EPOCHS, REPEATS = 100, 3
CASES = [
    ("cora", GCN, 2), ("cora", GCN, 32), ("cora", GraphSAGE, 4), ("cora", GAT, 8),
    ("cora", GIN, 4), ("pubmed", GCN, 4),
]  # fmt: skip


def plain_loop(net: torch.nn.Module, data: Any) -> None:
    """On torch's default threads. Like gnnlab, it validates every fifth epoch."""
    net = copy.deepcopy(net)
    optimiser = torch.optim.Adam(net.parameters(), lr=0.01, weight_decay=5e-4)
    for epoch in range(1, EPOCHS + 1):
        optimiser.zero_grad()
        logits = net.train()(data.x, data.edge_index)
        F.cross_entropy(logits[data.train_mask], data.y[data.train_mask]).backward()
        optimiser.step()
        if epoch % 5 == 0:
            with torch.no_grad():
                (net.eval()(data.x, data.edge_index).argmax(1) == data.y)[data.val_mask].sum()


def diagnosed(net: torch.nn.Module, data: Any) -> None:
    gnnlab.examine(net, data).diagnose()


def row(name: str, kind: Any, depth: int) -> list[str]:
    data = gnnlab.as_data(name)
    net = kind(data.num_features, 32, depth, len(data.class_names))
    works = partial(plain_loop, net, data), partial(gnnlab.train, data, model=net)
    plain, ours = map(min, zip(*([*map(seconds, works)] for _ in range(REPEATS)), strict=True))
    times = [duration(plain), duration(ours), f"{ours / plain:.2f}"]
    return [
        f"{kind.__name__}-{depth}, {name}",
        *times,
        duration(seconds(partial(diagnosed, net, data))),
    ]


def main() -> None:
    header = ["PyG model", "Plain loop", "gnnlab.train", "Ratio", "examine and diagnose"]
    table("Your own module", header, (row(*case) for case in CASES))
