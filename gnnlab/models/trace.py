"""What a model shows of itself in one pass. This is the only way to look inside one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from torch import Tensor


@dataclass
class Trace:
    """Each list holds what its function made of each value, as it was computed.

    So a deep model's layers need not all be in memory at once.
    """

    of_layer: Callable[[Any], Any] = lambda h: None
    of_attention: Callable[[Tensor], Any] = lambda weights: None
    of_gate: Callable[[Tensor], Any] = lambda gate: None
    layers: list[Any] = field(default_factory=list)
    attention: list[Any] = field(default_factory=list)  # of (edges, heads)
    gates: list[Any] = field(default_factory=list)
    representation: Tensor | None = None  # what the output layer read, if there is one


_current: ContextVar[Trace | None] = ContextVar("trace", default=None)


@contextmanager
def recording(trace: Trace) -> Iterator[None]:
    token = _current.set(trace)
    try:
        yield
    finally:
        _current.reset(token)


def is_recording() -> bool:
    return _current.get() is not None


def show_layer(h: Any) -> None:
    if trace := _current.get():
        trace.layers.append(trace.of_layer(h))


def show_attention(weights: Tensor) -> None:
    if trace := _current.get():
        trace.attention.append(trace.of_attention(weights))


def show_gate(gate: Tensor) -> None:
    if trace := _current.get():
        trace.gates.append(trace.of_gate(gate))


def show_representation(h: Tensor) -> None:
    if trace := _current.get():
        trace.representation = h
