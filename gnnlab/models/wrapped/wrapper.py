"""A user's module behind the interface of `Model`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from gnnlab.compute import default_dtype
from gnnlab.errors import InputError, one_line
from gnnlab.models.adjacency import Adjacency
from gnnlab.models.base import Model
from gnnlab.models.pyg import forget_caches
from gnnlab.models.trace import is_recording, show_layer, show_representation
from gnnlab.models.wrapped.calling import Caller, are_probabilities, scores_in
from gnnlab.models.wrapped.copying import cpu_copy, dtype_of
from gnnlab.models.wrapped.hooks import Layout, find_layout, hooked, node_rows

# PyG's constructor keywords, and the settings that they take.
KEYWORDS = {
    "hidden_channels": "hidden", "num_layers": "depth",
    "dropout": "dropout", "alpha": "alpha", "beta": "beta",
}  # fmt: skip
AT_RANDOM = (
    "Its output is random even in evaluation mode, so no score of it repeats: is there a dropout "
    "without training=self.training?"
)


class Wrapper(Model):
    """`inspection.adoption` makes a subclass for each module, class or function."""

    wrapped = True
    source: ClassVar[tuple[Any]]  # in a tuple, so that a function does not become a method
    keywords: ClassVar[tuple[str, ...]] = ()  # those that it is built with
    named_layers: ClassVar[tuple[str, ...]] = ()
    _inputs: tuple[Any, Any] = None, None  # of the last pass

    def build(self, features: int, hidden: int, classes: int) -> None:
        (source,), self.classes = self.source, classes
        values = {keyword: getattr(self.settings, name) for keyword, name in KEYWORDS.items()}
        values |= {"in_channels": features, "out_channels": classes}
        with self._blamed():
            if not isinstance(source, nn.Module):
                source = source(**{keyword: values[keyword] for keyword in self.keywords})
            if not isinstance(source, nn.Module):
                raise InputError(f"It must return a torch module, not {type(source).__name__}.")
            self.module = cpu_copy(source)  # also of a new one: it may hold a global layer

    def prepare(self, x: Any, adj: Adjacency) -> None:
        """One pass finds the layers, and fills in any lazy weights."""
        with self._blamed():
            self.caller, self.dtype = Caller(self.module, adj.tensors), dtype_of(self.module)
        self.layout = self.layout_of(x, adj, self.named_layers)
        for parameter in self.parameters():
            parameter.data = parameter.data.contiguous()  # fused Adam assumes it

    def layout_of(self, x: Any, adj: Adjacency, named: tuple[str, ...] = ()) -> Layout:
        def run() -> None:
            before = torch.get_rng_state()
            self.gives_probabilities = are_probabilities(self.scores(x, adj))
            self.drew_at_random = not torch.equal(before, torch.get_rng_state())

        self.eval()
        with torch.no_grad():
            return find_layout(self.module, run, adj.neighbours.shape[0], named)

    def scores(self, x: Any, adj: Adjacency) -> Tensor:
        if x is not self._inputs[0] or adj is not self._inputs[1]:
            self._inputs = x, adj
            forget_caches(self.module)
        tensors, nodes = {**adj.tensors, "x": x}, adj.neighbours.shape[0]
        tensors = {name: _in_precision(one, self.dtype) for name, one in tensors.items()}
        with self._blamed(self.caller.advice), default_dtype(self.dtype):
            return scores_in(self.caller(self.module, tensors), (nodes, self.classes))

    def forward(self, x: Any, adj: Adjacency) -> Tensor:
        if is_recording():
            output = self.watched(self.layout, x, adj, show_layer, show_representation)
        else:
            output = self.scores(x, adj)
        # Log-probabilities are logits as they stand.
        return output.clamp(min=1e-30).log() if self.gives_probabilities else output

    def watched(
        self,
        layout: Layout,
        x: Any,
        adj: Adjacency,
        on_layer: Callable[[Tensor], object],
        on_representation: Callable[[Tensor], object] = lambda h: None,
    ) -> Tensor:
        """A pass that reports layer 0, each layer's result, and what the classifier reads."""
        nodes, last, calls = adj.neighbours.shape[0], len(layout.layers), 0

        def report(values: Any, *to: Callable[[Tensor], object]) -> None:
            if (rows := node_rows(values, nodes)) is not None:
                rows = rows.to_dense().flatten(1).float()
                for tell in to:
                    tell(rows)

        def before(name: str, part: nn.Module, values: list[Any]) -> None:
            nonlocal calls
            if name in layout.layers:
                if layout.chained or calls == 0:
                    report(values, on_layer)
                calls += 1
            elif name == layout.classifier:
                report(values, on_representation)

        def after(name: str, output: Any) -> None:
            if (
                name in layout.layers
                and layout.take_edges
                and (calls == last or not layout.chained)
            ):
                report(output, on_layer, on_representation)

        if not layout.layers:
            report(x, on_layer)
        with hooked(
            self.module, [*layout.layers, *filter(None, [layout.classifier])], before, after
        ):
            output = self.scores(x, adj)
        if not layout.take_edges:
            # A log-softmax adds to each row a constant, which is no part of its embedding.
            shift = output.mean(dim=1, keepdim=True) if are_probabilities(output.exp()) else 0
            report(output - shift, on_layer, on_representation)
        return output

    def notes(self) -> list[str]:
        names, layout = list(dict.fromkeys(self.layout.layers)), self.layout
        listed = ", ".join(names if len(names) <= 6 else [*names[:2], "…", names[-1]])
        until = "up to the next one's input" if layout.chained else "at its output"
        until += ", and the last at its output" if layout.chained and layout.take_edges else ""
        return [
            *[AT_RANDOM] * self.is_random,
            f"Called as forward({', '.join(self.caller.passed)}).",
            f"Layers: {listed}, each {until}." if names else "It has no submodules to be layers.",
        ]

    @contextmanager
    def _blamed(self, advice: str = "") -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise InputError(f"{self.title}: {one_line(error)}{advice}") from error


def _in_precision(value: Any, dtype: torch.dtype) -> Any:
    return value.to(dtype) if isinstance(value, Tensor) and value.is_floating_point() else value
