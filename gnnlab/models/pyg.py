"""What PyG's layers need in order to work inside a model. Nothing here imports PyG."""

import sys
import types
import typing
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from torch import nn

from gnnlab.models.adjacency import Adjacency
from gnnlab.models.kernels.sparse import filled


def feed_tensors(model: nn.Module) -> None:
    """Its PyG layers get dense features, and an `edge_index` in the place of an Adjacency."""
    for part in model.modules():
        if any(kind.__module__.startswith("torch_geometric") for kind in type(part).__mro__):
            part.register_forward_pre_hook(_as_tensors)


def forget_caches(module: nn.Module) -> None:
    """With `cached=True`, a layer would answer for the graph that it saw first."""
    for part in module.modules():
        vars(part).update({name: None for name in vars(part) if name.startswith("_cached_")})


@contextmanager
def homes_for_layers() -> Iterator[None]:
    """PyG looks up a new layer's module, and a user's class arrives without its own."""
    pyg = sys.modules.get("torch_geometric")
    kinds = [pyg.nn.MessagePassing] if pyg else []
    for kind in kinds:
        kinds += kind.__subclasses__()
    missing = {kind.__module__ for kind in kinds} - sys.modules.keys()
    for name in missing:
        sys.modules[name] = types.ModuleType(name)
        for hints in (typing, sys.modules["torch_geometric.typing"]):
            vars(sys.modules[name]).update({n: v for n, v in vars(hints).items() if n[0] != "_"})
    try:
        yield
    finally:
        for name in missing:
            del sys.modules[name]


def _as_tensors(layer: nn.Module, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(a.edge_index if isinstance(a, Adjacency) else filled(a) for a in arguments)
