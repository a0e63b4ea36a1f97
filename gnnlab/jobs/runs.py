"""The jobs of one run: its training, t-SNE previews on the way, and what is asked after."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gnnlab.analysis.projections import tsne
from gnnlab.graphs.graph import Array, Graph
from gnnlab.jobs.codec import size_in_bytes
from gnnlab.jobs.job import Job, Result
from gnnlab.training.frames import Frame
from gnnlab.training.inspection import final_tsne
from gnnlab.training.loop import Checkpoint, Outcome, advance
from gnnlab.training.memory import check_fits
from gnnlab.training.plan import Plan

SLICE_SECONDS, LONGEST_SLICE = 0.2, 3.0
SECONDS_PER_BYTE = 5e-8


@dataclass(frozen=True)
class Trained:
    outcome: Outcome
    frames: list[Frame]


class Sliced(Job[Result]):
    """A run that advances one slice per call. The first is short, so a picture comes at once."""

    def __init__(self, function: Callable[..., Any], graph: Graph, plan: Plan) -> None:
        super().__init__(function, graph, plan)
        self.plan, self.checkpoint = plan, Checkpoint()

    def check(self, budget_bytes: int) -> None:
        check_fits(self.graph, self.plan, budget_bytes)

    def next_arguments(self) -> tuple[Any, ...]:
        # A large checkpoint takes long to carry, and a longer slice repays that.
        seconds = SLICE_SECONDS + size_in_bytes(self.checkpoint) * SECONDS_PER_BYTE
        return (
            self.plan,
            self.checkpoint,
            min(seconds, LONGEST_SLICE) if self.checkpoint.epoch >= 0 else 0.0,
        )

    def size_in_bytes(self) -> int:
        return size_in_bytes(self.result or self.checkpoint)


class Training(Sliced[Trained]):
    def __init__(self, graph: Graph, plan: Plan) -> None:
        super().__init__(advance, graph, plan)
        self._frames: list[Frame] = []
        self.previews: dict[int, Array] = {}  # t-SNEs by epoch
        self.last_preview: Preview | None = None

    @property
    def frames(self) -> list[Frame]:
        return self.result.frames if self.result else self._frames

    @property
    def history(self) -> Array:
        return self.result.outcome.history if self.result else self.checkpoint.history

    def accept(self, value: tuple[Checkpoint, list[Frame]]) -> None:
        self.checkpoint, frames = value
        self._frames = self._frames + frames
        if self.checkpoint.outcome is not None:
            self.result = Trained(self.checkpoint.outcome, self._frames)

    def size_in_bytes(self) -> int:
        return size_in_bytes([self.result or [self.checkpoint, self._frames], self.previews])

    def preview_before(self, epoch: int) -> int | None:
        """The epoch of the newest t-SNE that is not from the future."""
        return max((drawn for drawn in list(self.previews) if drawn <= epoch), default=None)


class Preview(Job[Array]):
    """The t-SNE of one frame, continued from the one before."""

    urgent = stored = False

    def __init__(self, training: Training, frame: Frame) -> None:
        super().__init__(_preview, training.graph, training.key, frame.epoch)
        self.previews, self.epoch = training.previews, frame.epoch
        before = training.preview_before(frame.epoch)
        self.arguments = frame.embeddings, None if before is None else self.previews[before]

    def accept(self, value: Array) -> None:
        self.result = self.previews[self.epoch] = value


class Inspection(Job[Result]):
    """function(graph, plan, outcome, *arguments), once the run has ended."""

    urgent, deferred = False, True

    def __init__(self, function: Callable[..., Result], training: Training, *arguments: Any):
        super().__init__(function, training.graph, training.plan, *arguments)
        self.after = training

    def next_arguments(self) -> tuple[Any, ...]:
        assert self.after is not None
        assert self.after.result is not None
        plan, *others = self.arguments
        return plan, self.after.result.outcome, *others


def final_picture(training: Training) -> Inspection[Array]:
    job = Inspection(final_tsne, training)
    job.deferred = False
    return job


def _preview(graph: Graph, embeddings: Array, start: Array | None) -> Array:
    return tsne(embeddings.astype(np.float32), start).astype(np.float32)
