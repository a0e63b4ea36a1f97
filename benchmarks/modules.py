"""A PyG model through gnnlab: training against a plain loop, and `examine` with a diagnosis."""

import copy
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F  # noqa: N812
from torch_geometric.nn import GAT, GCN, GIN, GraphSAGE

import gnnlab

EPOCHS, REPEATS = 100, 2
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


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def main() -> None:
    print("| Graph | Model | Plain loop, s | gnnlab, s | Ratio | examine and diagnose, s |")
    for name, kind, depth in CASES:
        data = gnnlab.as_data(name)
        net = kind(data.num_features, 32, depth, len(data.class_names))
        works = partial(plain_loop, net, data), partial(gnnlab.train, data, model=net)
        rounds = [list(map(seconds, works)) for _ in range(REPEATS)]
        plain, ours = map(min, zip(*rounds, strict=True))
        examining = seconds(partial(diagnosed, net, data))
        print(
            f"| {name} | {kind.__name__}-{depth} | {plain:.2f} | {ours:.2f} | {ours / plain:.2f} "
            f"| {examining:.2f} |"
        )
