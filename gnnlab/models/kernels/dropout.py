"""Dropout whose mask is one random byte per entry, which is all that the backward pass keeps."""

from typing import Any

import torch
from torch import Tensor

from gnnlab.models.kernels.randomness import random_bytes
from gnnlab.models.kernels.sparse import Features, Sparse

_ZERO = torch.zeros(())


def dropout[Input: Features](x: Input, rate: float) -> Input:
    """Zero each entry with probability `rate`, rounded to 1/256, and keep the mean."""
    threshold = round(rate * 256)
    if threshold == 0:
        return x
    if isinstance(x, Sparse):
        return Sparse(x.pattern, dropout(x.entries, rate))  # type: ignore[return-value]
    kept = (random_bytes(x.numel()) >= threshold).reshape(x.shape)
    return _Masked.apply(x, torch.from_numpy(kept.view("u1")), 256 / (256 - threshold))


class _Masked(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, kept: Tensor, scale: float) -> Tensor:
        ctx.kept, ctx.scale = kept, scale
        return _mask(x, kept, scale)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return _mask(gradient, ctx.kept, ctx.scale), None, None


def _mask(x: Tensor, kept: Tensor, scale: float) -> Tensor:
    result = kept.to(x.dtype)
    return torch.addcmul(_ZERO, x, result, value=scale, out=result)
