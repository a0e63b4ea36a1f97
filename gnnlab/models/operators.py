"""Dense layers and dropout, for dense or sparse inputs alike."""

import math
import platform
from typing import Any, TypeAlias, TypeVar

import torch
from torch import Tensor, nn

from gnnlab.models.randomness import random_bytes
from gnnlab.models.sparse import Sparse

Features: TypeAlias = Tensor | Sparse
Input = TypeVar("Input", bound=Features)

# oneDNN uses the widest vector units on every x86 processor; torch's default BLAS only on Intel's.
_ONEDNN = torch.backends.mkldnn.is_available() and platform.machine() in ("x86_64", "AMD64")
_ONEDNN_FROM_ROWS = 500
_ONEDNN_FROM_WIDTH = 64
_ZERO = torch.zeros(())


def dense(x: Features, weight: Tensor) -> Tensor:
    """x W."""
    if isinstance(x, Tensor) and _ONEDNN and x.dim() == 2 and len(x) >= _ONEDNN_FROM_ROWS:
        return _Dense.apply(x, weight) if torch.is_grad_enabled() else _product(x, weight)
    return x @ weight


def dropout(x: Input, rate: float) -> Input:
    """Zero each entry with probability `rate`, rounded to 1/256, and keep the mean."""
    if isinstance(x, Sparse):
        return Sparse(x.pattern, _drop(x.values, rate))  # type: ignore[return-value]
    return _drop(x, rate)  # type: ignore[return-value]


def relu_dropout(x: Tensor, rate: float) -> Tensor:
    """dropout(ReLU(x)) with one mask, which is all that the backward pass then has to keep."""
    return _drop(x, rate, relu=True) if round(rate * 256) else x.relu()


def _drop(x: Tensor, rate: float, relu: bool = False) -> Tensor:
    threshold = round(rate * 256)
    if threshold == 0:
        return x
    kept = (random_bytes(x.numel()) >= threshold).reshape(x.shape)
    if relu:
        kept &= x.detach().numpy() > 0
    return _Masked.apply(x, torch.from_numpy(kept.view("u1")), 256 / (256 - threshold))


def pair_norm(h: Tensor) -> Tensor:
    """Centre the nodes, and hold their mean squared length at one (Zhao and Akoglu 2020)."""
    centred = h - h.mean(dim=0)
    return centred * torch.rsqrt(1e-6 + centred.square().sum() / len(h))


def layer_max(layers: list[Tensor]) -> Tensor:
    """The element-wise maximum, without stacking the layers."""
    return _LayerMax.apply(*layers)


def glorot(inputs: int, outputs: int) -> nn.Parameter:
    return uniform(inputs, outputs, bound=math.sqrt(6 / (inputs + outputs)))


def uniform(*shape: int, bound: float) -> nn.Parameter:
    return nn.Parameter(torch.empty(shape).uniform_(-bound, bound))


class Linear(nn.Module):
    """x W + b. It starts as torch's does, or with Glorot's weights when there is no bias."""

    def __init__(self, inputs: int, outputs: int, bias: bool = True) -> None:
        super().__init__()
        bound = 1 / math.sqrt(inputs)
        self.weight = uniform(inputs, outputs, bound=bound) if bias else glorot(inputs, outputs)
        self.bias = uniform(outputs, bound=bound) if bias else None

    def forward(self, x: Features) -> Tensor:
        product = dense(x, self.weight)
        return product if self.bias is None else product.add_(self.bias)


def _product(left: Tensor, right: Tensor) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(left, right.t(), None, "none", [], "")


def _outer_sum(x: Tensor, gradient: Tensor) -> Tensor:
    """xᵀ gradient. oneDNN copies its left side transposed, which only wide layers repay."""
    if max(x.shape[1], gradient.shape[1]) < _ONEDNN_FROM_WIDTH:
        return x.t() @ gradient
    if x.shape[1] > gradient.shape[1]:
        return _product(gradient.t(), x).t()
    return _product(x.t(), gradient)


class _Dense(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(x, weight)
        return _product(x, weight)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor | None]:
        x, weight = ctx.saved_tensors
        gradient = gradient.contiguous()
        for_x, for_weight = ctx.needs_input_grad
        return (
            _product(gradient, weight.t()) if for_x else None,
            _outer_sum(x, gradient) if for_weight else None,
        )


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


class _LayerMax(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *layers: Tensor) -> Tensor:
        highest = layers[0].clone()
        for layer in layers[1:]:
            torch.maximum(highest, layer, out=highest)
        ctx.save_for_backward(highest, *layers)
        return highest

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, ...]:
        highest, *layers = ctx.saved_tensors
        # Ties are rare but for zeros, whose gradient the ReLU before them stops anyway.
        return tuple(
            torch.eq(layer, highest, out=torch.empty_like(layer)).mul_(gradient) for layer in layers
        )
