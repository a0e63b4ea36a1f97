"""Units of work. The scheduler asks a job for its next call, and hands back what came of it."""

import time
from collections.abc import Callable
from typing import Any, Generic, Self, TypeVar

from gnnlab.graphs.graph import Graph
from gnnlab.jobs.cache import cache_key
from gnnlab.jobs.codec import size_in_bytes

Result = TypeVar("Result")


class Job(Generic[Result]):
    """function(graph, *arguments), in a worker. Jobs with one key are one job, whoever asks."""

    urgent = True  # someone has an empty screen until its first call returns
    background = False  # it runs only when no interactive job can
    stored = True
    deferred = False  # it is below the fold, so its viewer's other jobs go first

    def __init__(self, function: Callable[..., Result], graph: Graph, *arguments: Any) -> None:
        self.function: Callable[..., Any] = function
        self.graph, self.arguments = graph, arguments
        self.key = cache_key(function.__module__, function.__name__, graph.digest, *arguments)
        self.after: Job[Any] | None = None
        self.result: Result | None = None
        self.error: str | None = None
        self.running = False
        self.cached = False  # whether the result came from disk
        self.created_at = time.monotonic()
        self.seconds = 0.0
        self.deaths = 0
        self.failed_at = float("inf")
        self.weight = 0  # `size_in_bytes` after its last call

    @property
    def done(self) -> bool:
        return self.result is not None or self.error is not None

    @property
    def ready(self) -> bool:
        return not (self.done or self.running) and (self.after is None or self.after.done)

    def later(self) -> Self:
        self.urgent, self.deferred = False, True
        return self

    def check(self, budget_bytes: int) -> None:
        """Raise InputError if the job must not start."""

    def next_arguments(self) -> tuple[Any, ...]:
        return self.arguments

    def own_models(self) -> tuple[Any, ...]:
        """The user's model, if this job runs one."""
        plans = [argument for argument in self.arguments if getattr(argument, "fingerprint", "")]
        return tuple(plan.model for plan in plans)

    def accept(self, value: Any) -> None:
        self.result = value

    def size_in_bytes(self) -> int:
        return size_in_bytes(self.result)
