"""Find a module's layers by watching one pass, and show them in later ones."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn

from gnnlab.errors import InputError
from gnnlab.settings import unknown


@dataclass(frozen=True)
class Layout:
    """Which submodules are the layers, in the order of their calls."""

    layers: tuple[str, ...]
    # A layer then lasts until the next begins, so it includes the activation in between.
    chained: bool
    take_edges: bool  # if not, they are only its weights, and the last lasts until the output
    classifier: str | None  # the weights that come after the last layer, if any do


@dataclass
class _Call:
    name: str
    rows_in: Tensor | None
    takes_edges: bool
    has_matrix: bool
    gives_rows: bool = False
    inner: list[_Call] = field(default_factory=list)

    def all(self) -> Iterator[_Call]:
        yield self
        for call in self.inner:
            yield from call.all()

    def graph_layers(self) -> list[_Call]:
        """A block around one convolution is the layer, since it holds the skip and the norm."""
        inner = [layer for call in self.inner for layer in call.graph_layers()]
        return [self] if self.takes_edges and self.gives_rows and len(inner) <= 1 else inner


def node_rows(values: Any, nodes: int) -> Tensor | None:
    """The tensor among them with a row for each node. A square one may be the adjacency."""
    rows = [t for t in _tensors(values) if t.is_floating_point() and t.dim() > 1]
    return min(
        (t for t in rows if len(t) == nodes), key=lambda t: t.shape[1] == nodes, default=None
    )


@contextmanager
def hooked(
    module: nn.Module,
    names: Sequence[str],
    before: Callable[[str, nn.Module, list[Any]], None],
    after: Callable[[str, Any], None],
) -> Iterator[None]:
    """Within it, those submodules report their arguments and their output."""
    with ExitStack() as hooks:
        for name in dict.fromkeys(names):

            def entered(part: nn.Module, args: Any, kwargs: Any, name: str = name) -> None:
                before(name, part, [*args, *kwargs.values()])

            def left(part: nn.Module, args: Any, output: Any, name: str = name) -> None:
                after(name, output)

            part = module.get_submodule(name)
            hooks.enter_context(part.register_forward_pre_hook(entered, with_kwargs=True))
            hooks.enter_context(part.register_forward_hook(left))
        yield


def find_layout(
    module: nn.Module, run: Callable[[], object], nodes: int, named: Sequence[str] = ()
) -> Layout:
    """The layers are the `named` ones, or those that are handed the edges, or else the weights."""
    stack = [_Call("", None, takes_edges=False, has_matrix=False)]

    def before(name: str, part: nn.Module, values: list[Any]) -> None:
        rows = node_rows(values, nodes)
        edges = any(_are_edges(t, nodes) for t in _tensors(values) if t is not rows)
        has_matrix = any(
            n == "weight" and w.dim() == 2 for n, w in part.named_parameters("", False)
        )
        call = _Call(name, rows, edges or hasattr(part, "message"), has_matrix)
        stack[-1].inner.append(call)
        stack.append(call)

    def after(name: str, output: Any) -> None:
        call = stack.pop()
        call.gives_rows = call.rows_in is not None and node_rows(output, nodes) is not None

    with hooked(module, [name for name, _ in module.named_modules() if name], before, after):
        run()
    calls = [call for call in stack[0].all() if call.gives_rows]
    layers = _named(module, named, calls) if named else stack[0].graph_layers()
    if not layers:
        weights = tuple(call.name for call in calls if call.has_matrix)
        return Layout(weights, chained=True, take_edges=False, classifier=None)
    place = {id(call): index for index, call in enumerate(calls)}
    later = calls[max(place.get(id(call), 0) for call in layers[-1].all()) + 1 :]
    classifier = next((call.name for call in reversed(later) if call.has_matrix), None)
    side_by_side = len({id(call.rows_in) for call in layers}) < len(layers)
    return Layout(
        tuple(call.name for call in layers), not (named or side_by_side), True, classifier
    )


def _named(module: nn.Module, names: Sequence[str], calls: list[_Call]) -> list[_Call]:
    """The name of a list of modules stands for all in it."""
    parts, wanted = dict(module.named_modules()), set[str]()
    for name in names:
        if name not in parts:
            raise InputError(unknown("submodule", name, filter(None, parts)))
        members = {name}
        if isinstance(parts[name], nn.ModuleList | nn.ModuleDict):
            members = {f"{name}.{member}" for member, _ in parts[name].named_children()}
        if not any(call.name in members for call in calls):
            raise InputError(
                f"{name!r} is no layer: no call of it takes and gives the nodes' rows."
            )
        wanted |= members
    return [call for call in calls if call.name in wanted]


def _are_edges(tensor: Tensor, nodes: int) -> bool:
    is_index = tensor.dim() == 2 and len(tensor) == 2 and tensor.dtype in (torch.int32, torch.int64)
    return is_index or tensor.shape == (nodes, nodes)


def _tensors(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _tensors(item)
