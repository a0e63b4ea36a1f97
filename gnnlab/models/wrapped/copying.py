"""A copy of a user's module, which shares nothing with theirs."""

import copy
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode


class _Detaching(TorchFunctionMode):
    """A module often keeps an activation, which `deepcopy` refuses while it has a history."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is Tensor.__deepcopy__:
            return args[0].detach().cpu().clone()
        return func(*args, **(kwargs or {}))


def cpu_copy(module: nn.Module) -> nn.Module:
    with _Detaching():
        own = copy.deepcopy(getattr(module, "_orig_mod", module))  # past torch.compile
    own.cpu().zero_grad()
    if dtype_of(own) in (torch.float16, torch.bfloat16):
        own.float()
    return own


def dtype_of(module: nn.Module) -> torch.dtype:
    kinds = (one.dtype for one in module.parameters() if one.is_floating_point())
    return next(kinds, torch.float32)
