"""What to pass to a user's module, and what to make of its reply."""

import sys
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn

from gnnlab.errors import InputError
from gnnlab.users_code import parameters_of

GRAPH_LEVEL = "gnnlab studies models that classify the nodes of one graph, not whole graphs"
_FEATURES = ("x", "h", "feat", "feats", "features", "input", "inputs")
_PER_EDGE = ("edge_index", "edge_weight", "edge_attr", "edge_type")
# Where a required parameter finds its tensor, if the data has none of its own name.
_STAND_INS = {"edge_weight": "edge_attr", "edge_attr": "edge_weight"}


class Caller:
    """It reads `forward`'s signature once, and passes each tensor by its name."""

    def __init__(self, module: nn.Module, available: Mapping[str, Any]) -> None:
        listed = list(parameters_of(module.forward).values())
        named = [p for p in listed if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        required = [p.name for p in named if p.default is p.empty]
        self.positional, self.by_keyword = ["x", "edge_index"], {}
        if not named:
            return
        first, *others = (p.name for p in named)
        alone = len(required) <= 1 and "edge_index" not in others
        takes_data = alone and first.lower() not in (*_FEATURES, "edge_index")
        self.positional = ["data" if takes_data else first if first == "edge_index" else "x"]
        for name in () if takes_data else others:
            if name == "training" or (
                name in available and (name in required or name in _PER_EDGE)
            ):
                self.by_keyword[name] = name
            elif name in required:
                self.by_keyword[name] = _stand_in(name, name == others[0], available)

    @property
    def passed(self) -> list[str]:
        return [*self.positional, *self.by_keyword.values()]

    @property
    def advice(self) -> str:
        """For when the call fails."""
        guessed = [name for name, given in self.by_keyword.items() if given == "edge_index" != name]
        return "".join(
            f" It got edge_index as {n}; to pass another, set data.{n}." for n in guessed
        )

    def __call__(self, module: nn.Module, tensors: Mapping[str, Any]) -> Any:
        if self.positional == ["data"]:
            return module(as_record(tensors))
        tensors = {**tensors, "training": module.training}
        keywords = {parameter: tensors[name] for parameter, name in self.by_keyword.items()}
        return module(*(tensors[name] for name in self.positional), **keywords)


def _stand_in(name: str, is_second: bool, available: Mapping[str, Any]) -> str:
    if _STAND_INS.get(name) in available:
        return _STAND_INS[name]
    if name == "batch":
        raise InputError(f"Its forward needs `batch`, but {GRAPH_LEVEL}.")
    if is_second and not name.endswith("_dict"):
        return "edge_index" if "edge_index" in available else "adj_t"
    raise InputError(f"Its forward needs `{name}`, and the graph has no tensor of that name.")


def as_record(tensors: Mapping[str, Any]) -> Any:
    """A PyG Data, or where PyG is not in use, a plain object with the same attributes."""
    if sys.modules.get("torch_geometric"):
        from torch_geometric.data import Data

        return Data(**tensors)
    return SimpleNamespace(**tensors)


def scores_in(output: Any, shape: tuple[int, int]) -> Tensor:
    """The one tensor of that shape among what a module returned."""
    parts = list(output) if isinstance(output, tuple | list) else [output]
    fitting = [part for part in parts if isinstance(part, Tensor) and part.shape == shape]
    if len(fitting) == 1:
        return fitting[0].float()
    if fitting:
        raise InputError(
            f"It returns {len(fitting)} tensors of shape {shape}, and must return one."
        )
    first = parts[0] if parts else output
    found = tuple(first.shape) if isinstance(first, Tensor) else type(first).__name__
    if found in ((1, shape[1]), shape[1:]):
        raise InputError(f"It returns one row for the whole graph, but {GRAPH_LEVEL}.")
    raise InputError(
        f"It must return shape {shape}, a score for each node and class, and not {found}."
    )


def are_probabilities(rows: Tensor) -> bool:
    return bool((rows >= 0).all()) and torch.allclose(rows.sum(dim=1), torch.ones(()), atol=1e-4)
