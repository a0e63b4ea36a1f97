"""The jobs of one run: its training, and what is asked of it afterwards."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from gnnlab.graphs.graph import Array, Graph
from gnnlab.inspection.layers import final_tsne
from gnnlab.jobs.codec import size_in_bytes
from gnnlab.jobs.job import Job, Priority
from gnnlab.training.frames import Frame
from gnnlab.training.loop import Checkpoint, Outcome, advance
from gnnlab.training.memory import check_fits, is_heavy
from gnnlab.training.plan import Plan

SLICE_SECONDS, LONGEST_SLICE = 0.2, 1.5
SECONDS_PER_BYTE = 5e-8


@dataclass(frozen=True)
class Recording:
    """A run so far. At its end, the checkpoint has the outcome."""

    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    frames: list[Frame] = field(default_factory=list)

    @property
    def outcome(self) -> Outcome:
        assert self.checkpoint.outcome is not None
        return self.checkpoint.outcome


class Sliced[Result](Job[Result]):
    """A run that advances one slice per call. The first is short, so a picture comes at once."""

    def __init__(
        self, function: Callable[..., Any], graph: Graph, plan: Plan, priority: Priority, *more: Any
    ):
        super().__init__(
            function, graph, plan, *more, priority=priority, heavy=is_heavy(graph, plan)
        )
        self.graph, self.plan = graph, plan

    def check(self, budget_bytes: int) -> None:
        check_fits(self.graph, self.plan, budget_bytes)

    def next_arguments(self, progress: Recording | None) -> tuple[Any, ...]:
        if progress is None:
            return self.plan, Checkpoint(), 0.0, *self.arguments[1:]
        # A large checkpoint takes long to carry, and a longer slice repays that.
        seconds = SLICE_SECONDS + size_in_bytes(progress.checkpoint) * SECONDS_PER_BYTE
        return self.plan, progress.checkpoint, min(seconds, LONGEST_SLICE), *self.arguments[1:]

    def outcome_of(self, progress: Any, value: Any) -> tuple[Any, Result | None]:
        return (Recording(value), None) if isinstance(value, Checkpoint) else (None, value)


class Training(Sliced[Recording]):
    def __init__(self, graph: Graph, plan: Plan) -> None:
        super().__init__(advance, graph, plan, Priority.URGENT)

    def outcome_of(self, progress: Recording | None, value: Any) -> tuple[Any, Recording | None]:
        checkpoint, frames = value
        so_far = Recording(checkpoint, (progress or Recording()).frames + frames)
        return (so_far, None) if checkpoint.outcome is None else (None, so_far)

    def as_argument(self, result: Recording) -> Outcome:
        return result.outcome

    def then[Next](self, function: Callable[..., Next], *arguments: Any, **how: Any) -> Job[Next]:
        """function(graph, plan, outcome, *arguments), once the run has ended."""
        how = {"priority": Priority.LATER, **how}
        return Job(function, self.graph, self.plan, self, *arguments, **how)

    def final_picture(self) -> Job[Array]:
        return self.then(final_tsne, priority=Priority.USUAL)
