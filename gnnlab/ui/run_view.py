"""Runs side by side, live."""

import time
from collections.abc import Sequence

import streamlit as st

from gnnlab.errors import InputError
from gnnlab.figures.run_panel import HEIGHT, run_panel
from gnnlab.figures.style import model_colour
from gnnlab.graphs.graph import Array
from gnnlab.jobs.runs import Preview, Training, final_picture
from gnnlab.training.frames import Frame
from gnnlab.training.history import column
from gnnlab.ui.chart import chart
from gnnlab.ui.engine import scheduler, viewer
from gnnlab.ui.lab_controls import Side
from gnnlab.ui.live import BRIEF_WAIT_SECONDS, explained, live, queue_note, redraw_soon, want
from gnnlab.ui.playhead import Playhead, playhead, transport
from gnnlab.ui.text import class_legend, status_bar

PREVIEW_SECONDS = 1.5  # between t-SNEs of a run in training, which they slow down


def run_view(sides: Sequence[Side], height: int = HEIGHT) -> None:
    live("run", lambda: _draw(sides, height))


def trainings(sides: Sequence[Side]) -> list[Training | InputError]:
    """Each side's run, or the reason why it has none."""
    found: list[Training | InputError] = []
    for side in sides:
        try:
            found.append(want(side.training()))
        except InputError as error:
            found.append(error)
    return found


def healthy_runs(sides: Sequence[Side]) -> list[tuple[str, Training]]:
    """The titles and runs of the sides that were not refused."""
    found = zip(sides, trainings(sides), strict=True)
    return [(side.title, run) for side, run in found if isinstance(run, Training) and not run.error]


def _draw(sides: Sequence[Side], height: int) -> None:
    found = trainings(sides)
    runs = [run for run in found if isinstance(run, Training)]
    if not scheduler().others_waiting(viewer()):  # a first frame is too quick for a blank screen
        scheduler().wait(lambda: all(run.frames or run.done for run in runs), BRIEF_WAIT_SECONDS)
    finished = all(run.done for run in runs)
    head = playhead(tuple(run.key for run in runs))
    head.move([frame.epoch for run in runs for frame in run.frames], finished)
    if head.epoch is not None and (head.playing or head.steps):
        redraw_soon(ticks=1.5)
    same_classes = len({side.graph.class_names for side in sides}) == 1
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        transport(head, at_end=finished and head.epoch is None)
        if same_classes:
            with st.container(key="legend"):
                class_legend(sides[0].graph)
    for index, place in enumerate(st.columns(len(sides), gap="medium")):
        with place, st.container(gap="xsmall"), explained():
            run = found[index]
            if isinstance(run, InputError):
                raise run
            if run.error is not None:
                raise InputError(run.error)
            _panel(f"run-{index}", sides[index].title, run, head, height)
            if not same_classes:
                class_legend(run.graph)


def _panel(name: str, title: str, run: Training, head: Playhead, height: int) -> None:
    plan, result, history, frames = run.plan, run.result, run.history, run.frames
    final = want(final_picture(run))
    frame: Frame | None
    if result is not None and head.epoch is None:
        frame, share = result.outcome.frame, 1.0
        status = f"Test accuracy {result.outcome.test_accuracy:.1%} at epoch {frame.epoch}"
        if result.outcome.diverged_at is not None:
            status = f"Diverged (NaN) at epoch {result.outcome.diverged_at} · {status}"
        tsne, tsne_epoch = final.result, frame.epoch
        if tsne is None:
            tsne, tsne_epoch = _preview_at(run, frames[-1].epoch)
    else:
        frame = next(
            (f for f in reversed(frames) if head.epoch is None or f.epoch <= head.epoch), None
        )
        status, share, tsne, tsne_epoch = queue_note() or "Starting…", 0.0, None, 0
        if frame is not None:
            history = history[column(history, "epoch") <= frame.epoch]
            status = f"Epoch {frame.epoch} of {plan.settings.epochs}"
            share = frame.epoch / plan.settings.epochs
            _ask_for_preview(run, frame, following=head.epoch is None)
            tsne, tsne_epoch = _preview_at(run, frame.epoch)
    heading = title if "depth" in plan.model.ignores else f"{title} · depth {plan.settings.depth}"
    status_bar(heading, status, share, model_colour(plan.settings.model))
    moment = frame and frame.epoch, len(history), tsne is None, tsne is final.result, tsne_epoch
    arguments = run.graph, plan, frame, history, tsne, tsne_epoch, height
    chart(name, run_panel, *arguments, same=(run.key, moment, height))


def _preview_at(run: Training, epoch: int) -> tuple[Array | None, int]:
    drawn = run.preview_before(epoch)
    return (None, 0) if drawn is None else (run.previews[drawn], drawn)


def _ask_for_preview(run: Training, frame: Frame, following: bool) -> None:
    """One t-SNE at a time per run, and none while other people wait for a worker."""
    last = run.last_preview
    if frame.epoch in run.previews:
        return
    if last is None or last.done:
        too_soon = (
            following and last is not None and time.monotonic() - last.created_at < PREVIEW_SECONDS
        )
        if too_soon or scheduler().others_waiting(viewer()):
            redraw_soon(ticks=3)
            return
        last = Preview(run, frame)
    run.last_preview = want(last)
    if run.last_preview.result is not None:  # it may have been drawn before this run was evicted
        run.previews[last.epoch] = run.last_preview.result
