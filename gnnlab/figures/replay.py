"""A finished run's training, as a figure whose scrubber goes through the lab's own pictures."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from gnnlab.experiments.diagnosis import Diagnosis
from gnnlab.figures.run_panel import HEIGHT, Shown, run_panel
from gnnlab.figures.style import Figure, Trace, short, with_frames
from gnnlab.graphs.graph import Array
from gnnlab.training.frames import Frame
from gnnlab.training.history import column

EARLY, LATER = 5, 7


def replayed_frames(frames: Sequence[Frame]) -> list[Frame]:
    """The first few, where most happens, and an even spread of the rest."""
    later = np.linspace(EARLY, len(frames) - 1, LATER).round().astype(int)
    return [frames[index] for index in sorted({*range(EARLY), *later}) if index < len(frames)]


def replay_figure(
    run: Shown,
    frames: Sequence[Frame],
    tsnes: Mapping[int, Array],
    final_tsne: Array,
    diagnosis: Diagnosis | None,
) -> Figure:
    """`tsnes` are by epoch, and each stays until the next. The last position is the result."""
    outcome, moments = run.recording.outcome, {}
    tsnes = {**tsnes, outcome.best_epoch: final_tsne}
    for frame in frames:
        drawn_at = max(epoch for epoch in tsnes if epoch <= frame.epoch)
        history = outcome.history[column(outcome.history, "epoch") <= frame.epoch]
        coarse = replace(frame, true_scale=short(frame.true_scale, 2))  # still about a pixel
        moments[frame.epoch] = run_panel(
            run.graph, run.plan, coarse, history, tsnes[drawn_at], drawn_at
        )
    result = outcome.frame, outcome.history, final_tsne, outcome.best_epoch, HEIGHT, diagnosis
    moments[max(moments) + 1] = base = run_panel(
        run.graph, run.plan, *result, outcome.test_accuracy
    )
    positions = [
        {
            "name": str(epoch),
            "traces": list(range(len(base["data"]))),
            "data": list(map(_moving, moment["data"])),
            "layout": {key: moment["layout"][key] for key in ("annotations", "shapes")}
            | {"meta": {"lead": ""} | moment["layout"]["meta"]},
        }
        for epoch, moment in moments.items()
    ]
    positions[-1]["layout"]["meta"]["position"] = "result"  # type: ignore[index]
    return with_frames(base, positions, "epoch", start=len(positions) - 1)


def _moving(trace: Trace) -> Trace:
    return {key: trace[key] for key in ("x", "y", "customdata", "marker") if key in trace}
