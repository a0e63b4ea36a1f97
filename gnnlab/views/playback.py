"""Watching a run: where one viewer is in it, and which t-SNEs are drawn on the way."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gnnlab.analysis.projections import tsne
from gnnlab.experiments.run_jobs import Training
from gnnlab.fingerprints import digest_of
from gnnlab.graphs.graph import Array, Graph
from gnnlab.jobs.job import Job, Priority
from gnnlab.jobs.scheduler import Scheduler
from gnnlab.jobs.viewer import Viewer
from gnnlab.training.frames import Frame

PREVIEW_SECONDS = 1.3  # of training before each t-SNE, which costs a third as much again
MOST_PREVIEWS, PREVIEW_EVERY = 2, 4  # in a replay, where they take as long as the training


@dataclass
class Playhead:
    runs: tuple[str, ...]
    epoch: int | None = None  # None follows the newest frame, and then shows the result
    playing: bool = True
    seen: int = 0  # the epoch that was last on screen
    steps: int = 0  # asked for, and not yet taken

    def pause(self) -> None:
        self.epoch, self.playing = self.seen, False

    def play(self) -> None:
        self.playing = True

    def step(self) -> None:
        self.pause()
        self.steps += 1

    def replay(self) -> None:
        self.epoch, self.playing, self.steps = -1, True, 0

    def restart_paused(self) -> None:
        self.epoch, self.playing, self.steps = -1, False, 1

    def move(self, epochs: Sequence[int], finished: bool) -> None:
        """Go on by one frame, if playing or asked to. `epochs` are the frames that exist."""
        if self.epoch is not None and (self.playing or self.steps):
            later = [epoch for epoch in epochs if epoch > self.epoch]
            if later:
                self.epoch, self.steps = min(later), max(self.steps - 1, 0)
            elif finished or self.playing:
                self.epoch, self.playing, self.steps = None, True, 0
        self.seen = max(epochs, default=0) if self.epoch is None else self.epoch


class Preview(Job[Array]):
    """The t-SNE of one frame. Whichever picture it continues from, it is the same job."""

    def __init__(self, training: Training, frame: Frame, start: Array | None = None) -> None:
        super().__init__(_preview, training.graph, priority=Priority.USUAL, stored=False)
        self.arguments, self.epoch = (frame.embeddings, start), frame.epoch
        self.key = digest_of("preview", training.key, frame.epoch)


class Previews(Job[list[Array]]):
    """The t-SNEs of a few of a finished run's frames, each continued from the one before."""

    def __init__(self, training: Training, frames: Sequence[Frame]) -> None:
        chosen = frames[: MOST_PREVIEWS * PREVIEW_EVERY : PREVIEW_EVERY]
        super().__init__(_previews, training.graph, priority=Priority.USUAL)
        self.arguments = ([frame.embeddings for frame in chosen],)
        self.epochs = [frame.epoch for frame in chosen]
        self.key = digest_of(self.key, training.key, self.epochs)


def newest_preview(
    scheduler: Scheduler, training: Training, frames: Sequence[Frame]
) -> tuple[Array | None, int]:
    """The latest of these frames that anyone has had drawn, and its epoch."""
    for frame in reversed(frames):
        if (found := scheduler.peek(Preview(training, frame))) and found.result is not None:
            return found.result, frame.epoch
    return None, 0


def ask_for_preview(
    scheduler: Scheduler,
    viewer: Viewer,
    training: Training,
    frames: Sequence[Frame],
    following: bool,
) -> None:
    """Of the last frame: one at a time per run, and none while other people wait for a worker."""
    asked = (found for frame in frames if (found := scheduler.peek(Preview(training, frame))))
    last = max(asked, key=lambda found: found.asked_at, default=None)
    if last is not None and not last.done:
        scheduler.want(viewer, last.job)
        return
    start, drawn = newest_preview(scheduler, training, frames)
    seconds, epochs = scheduler.want(viewer, training).seconds, training.plan.settings.epochs
    is_due = not following or _is_due(seconds, epochs, frames[-1].epoch, drawn)
    if is_due and not scheduler.others_waiting(viewer):
        scheduler.want(viewer, Preview(training, frames[-1], start))


def _is_due(seconds: float, epochs: int, epoch: int, drawn: int) -> bool:
    """The first comes in half the time, and none so late that the final one is about to follow."""
    since, left = (epoch - drawn) * (1 if drawn else 2), epochs - epoch
    return seconds * min(since, 2 * left) > PREVIEW_SECONDS * epoch


def _preview(graph: Graph, embeddings: Array, start: Array | None) -> Array:
    return tsne(embeddings.astype(np.float32), start).astype(np.float32)


def _previews(graph: Graph, embeddings: list[Array]) -> list[Array]:
    pictures: list[Array] = []
    for rows in embeddings:
        pictures.append(_preview(graph, rows, pictures[-1] if pictures else None))
    return pictures
