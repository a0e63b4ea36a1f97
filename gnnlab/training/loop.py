"""The training loop, as a function of plain data that can be cut into slices anywhere."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from gnnlab.compute import one_core
from gnnlab.errors import InputError
from gnnlab.graphs.graph import Array, Graph
from gnnlab.training.frames import Frame, make_frame
from gnnlab.training.history import Scores, is_better, should_stop
from gnnlab.training.network import Network
from gnnlab.training.plan import Plan
from gnnlab.training.trainer import Trainer

DENSE_FRAMES = 20  # later frames thin out, so that a long run keeps a few dozen


@dataclass(frozen=True)
class Outcome:
    """A finished run, at the epoch chosen on validation."""

    history: Array  # one row of Scores per evaluation
    best_epoch: int
    weights: list[Array]
    train_accuracy: float
    val_accuracy: float
    test_accuracy: float
    parameters: int
    diverged_at: int | None
    frame: Frame

    @property
    def summary(self) -> str:
        diverged = (
            "" if self.diverged_at is None else f"Diverged (NaN) at epoch {self.diverged_at} · "
        )
        return f"{diverged}Test accuracy {self.test_accuracy:.1%} at epoch {self.best_epoch}"


@dataclass
class Checkpoint:
    """A run between slices. It needs no random state: each epoch is seeded afresh."""

    epoch: int = -1
    parameters: int = 0
    weights: list[Array] | None = None
    optimiser: list[Array] | None = None
    history: Array = field(default_factory=lambda: np.empty((0, len(Scores._fields))))
    best: Scores | None = None
    best_weights: list[Array] | None = None
    last_frame: Frame | None = None
    outcome: Outcome | None = None  # set when the run has ended


def advance(
    graph: Graph,
    plan: Plan,
    checkpoint: Checkpoint,
    budget: float,
    draw: bool = True,
    progress: Callable[[int, int], object] | None = None,
) -> tuple[Checkpoint, list[Frame]]:
    """Train for about `budget` seconds, and at least one epoch. Epoch 0 only evaluates."""
    deadline = time.monotonic() + budget
    state = replace(checkpoint)
    frames: list[Frame] = []
    settings, stopping = plan.settings, plan.recipe.stopping
    # A user's module trains on their threads, as in their own loop. A worker has only one.
    with one_core(keep_threads=plan.model.wrapped):
        trainer = Trainer(graph, plan, state.weights)
        state.parameters = sum(parameter.numel() for parameter in trainer.parameters)
        if state.optimiser is not None:
            trainer.restore_optimiser(state.optimiser)
        while True:
            epoch = state.epoch = state.epoch + 1
            if epoch and not trainer.train_epoch(epoch):
                return _finish(graph, trainer, state, diverged=True), frames
            if progress is not None:
                progress(epoch, settings.epochs)
            if epoch % settings.eval_every == 0 or epoch == settings.epochs:
                evaluation = trainer.evaluate()
                if not math.isfinite(evaluation.logits.abs().max()):
                    return _finish(graph, trainer, state, diverged=True), frames
                scores = Scores(
                    epoch,
                    *trainer.score(evaluation, trainer.full.train),
                    *trainer.score(evaluation, trainer.full.val),
                    trainer.l2_term() if stopping.penalised else 0.0,
                )
                state.history = np.vstack([state.history, scores])
                if state.best is None or is_better(scores, state.best, stopping):
                    state.best, state.best_weights = scores, trainer.weights()
                if draw and _frame_is_due(epoch, state.last_frame):
                    state.last_frame = make_frame(graph, epoch, evaluation, _view(state))
                    frames.append(state.last_frame)
                if epoch == settings.epochs or should_stop(state.history, stopping):
                    return _finish(graph, trainer, state, diverged=False), frames
            if time.monotonic() >= deadline:
                state.weights, state.optimiser = trainer.weights(), trainer.optimiser_state()
                return state, frames


def as_it_stands(graph: Graph, plan: Plan) -> Outcome:
    """Of a model that was trained elsewhere: it has no history."""
    with one_core():
        network = Network(graph, plan)
        evaluation, task = network.evaluate(), network.full
        if not math.isfinite(evaluation.logits.abs().max()):
            raise InputError("The model's output is NaN or infinite: its training has diverged.")
        train, val, test = (
            network.score(evaluation, n)[0] for n in (task.train, task.val, task.test)
        )
        parameters = sum(parameter.numel() for parameter in network.model.parameters())
        frame = make_frame(graph, 0, evaluation, None)
        history = Checkpoint().history
        return Outcome(history, 0, network.weights(), train, val, test, parameters, None, frame)


def _frame_is_due(epoch: int, last: Frame | None) -> bool:
    return last is None or epoch - last.epoch >= max(5, epoch // DENSE_FRAMES)


def _view(state: Checkpoint) -> Array | None:
    return None if state.last_frame is None else state.last_frame.true_scale


def _finish(graph: Graph, network: Network, state: Checkpoint, diverged: bool) -> Checkpoint:
    if state.best is None or state.best_weights is None:
        raise InputError("The model's output is NaN or infinite even before training.")
    network.load(state.best_weights)
    evaluation = network.evaluate()
    outcome = Outcome(
        history=state.history,
        best_epoch=int(state.best.epoch),
        weights=state.best_weights,
        train_accuracy=state.best.train_accuracy,
        val_accuracy=state.best.val_accuracy,
        test_accuracy=network.score(evaluation, network.full.test)[0],
        parameters=state.parameters,
        diverged_at=state.epoch if diverged else None,
        frame=make_frame(graph, int(state.best.epoch), evaluation, _view(state)),
    )
    return Checkpoint(state.epoch, state.parameters, history=state.history, outcome=outcome)
