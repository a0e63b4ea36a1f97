"""The small pieces that several models share."""

import math
from functools import partial
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from gnnlab.models.kernels.sparse import Features
from gnnlab.settings import NORMS, Settings

NARROW = 16


class Linear(nn.Module):
    """x W + b. It starts as torch's does, or with Glorot's weights when there is no bias."""

    def __init__(self, inputs: int, outputs: int, bias: bool = True) -> None:
        super().__init__()
        bound = 1 / math.sqrt(inputs)
        self.weight = uniform(inputs, outputs, bound=bound) if bias else glorot(inputs, outputs)
        self.bias = uniform(outputs, bound=bound) if bias else None

    def forward(self, x: Features) -> Tensor:
        product = x @ self.weight
        return product if self.bias is None else product.add_(self.bias)


class PairNorm(nn.Module):
    """Centre the nodes, and hold their mean squared length at one (Zhao and Akoglu 2020)."""

    def forward(self, h: Tensor) -> Tensor:
        centred = h - h.mean(dim=0)
        return centred * torch.rsqrt(1e-6 + centred.square().sum() / len(h))


def norms(settings: Settings, width: int, count: int) -> nn.ModuleList:
    """For each of some layers, the normalisations that are switched on."""
    # The batch is the whole graph. Running statistics, at one step an epoch, would only lag.
    batch_norm = partial(nn.BatchNorm1d, track_running_stats=False)
    kinds = zip(NORMS, (batch_norm, nn.LayerNorm, lambda _: PairNorm()), strict=True)
    chosen: list[Any] = [kind for name, kind in kinds if getattr(settings, name)]
    return nn.ModuleList(nn.Sequential(*(kind(width) for kind in chosen)) for _ in range(count))


def glorot(inputs: int, outputs: int) -> nn.Parameter:
    return uniform(inputs, outputs, bound=math.sqrt(6 / (inputs + outputs)))


def uniform(*shape: int, bound: float) -> nn.Parameter:
    values = torch.empty(shape).uniform_(-bound, bound)
    # Stored by columns, a matrix with few of them multiplies two to three times as fast.
    is_narrow = len(shape) == 2 and shape[1] < NARROW <= shape[0] <= 16 * NARROW
    return nn.Parameter(values.T.contiguous().T if is_narrow else values)


def widths(features: int, hidden: int, classes: int, depth: int) -> list[tuple[int, int]]:
    """Inputs and outputs of each layer in a stack that ends at the logits."""
    return list(pairwise([features, *[hidden] * (depth - 1), classes]))
