"""Runs side by side, live."""

from typing import Any

from gnnlab.errors import InputError
from gnnlab.experiments.diagnosis import diagnose
from gnnlab.experiments.run_jobs import Recording
from gnnlab.figures.run_panel import HEIGHT, Shown, run_panel
from gnnlab.figures.style import model_colour
from gnnlab.graphs.graph import Array
from gnnlab.jobs.job import Job, Snapshot, with_results
from gnnlab.training.history import column
from gnnlab.training.naming import particulars, run_heading
from gnnlab.ui.parts.views import inputs_of
from gnnlab.ui.server.engine import scheduler, viewer
from gnnlab.ui.widgets.chart import chart
from gnnlab.ui.widgets.live import BRIEF_WAIT_SECONDS, explained, queue_note, redraw_soon, want
from gnnlab.ui.widgets.safe import st
from gnnlab.ui.widgets.text import class_legend, status_bar
from gnnlab.views.link import Link
from gnnlab.views.playback import Playhead, ask_for_preview, newest_preview
from gnnlab.views.table import VIEWS

LAB = VIEWS["lab"]


def running(link: Link) -> dict[int, Shown]:
    """The runs that were not refused and have not failed, by side. Call it inside `live`."""
    found = {}
    for panel in LAB.panels(link):
        try:
            run, *_ = inputs_of(LAB, panel)
        except InputError:
            continue  # its own panel says why
        if want(run.recording).error is None:
            found[panel.sides[0]] = run
    return found


def show_runs(link: Link, height: int = HEIGHT) -> None:
    """Call it inside `live`."""
    runs = list(running(link).values())
    trainings = [run.recording for run in runs]

    def have_begun() -> bool:
        return all((s := scheduler().peek(t)) and (s.done or s.progress) for t in trainings)

    if not have_begun() and not scheduler().others_waiting(viewer()):
        scheduler().wait(have_begun, BRIEF_WAIT_SECONDS)  # too quick for a blank screen
    snapshots = [want(training) for training in trainings]
    finished = all(snapshot.done for snapshot in snapshots)
    head = _playhead(tuple(training.key for training in trainings))
    head.move([frame.epoch for one in snapshots for frame in recording_of(one).frames], finished)
    if head.epoch is not None and (head.playing or head.steps):
        redraw_soon(ticks=1.5)
    same_classes = len({run.graph.class_names for run in runs}) == 1
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        _transport(head, at_end=finished and head.epoch is None)
        if same_classes:
            with st.container(key="legend"):
                class_legend(runs[0].graph)
    panels = LAB.panels(link)
    for panel, place in zip(panels, st.columns(len(panels), gap="medium"), strict=True):
        with place, st.container(gap="xsmall"), explained():
            run, picture, evidence = inputs_of(LAB, panel)
            _panel(f"run-{panel.sides[0]}", run, picture, evidence, head, height)
            if not same_classes:
                class_legend(run.graph)


def recording_of(snapshot: Snapshot[Recording]) -> Recording:
    return snapshot.result or snapshot.progress or Recording()


def _panel(
    name: str, run: Shown, picture: Job[Array], evidence: Any, head: Playhead, height: int
) -> None:
    training, epochs = want(run.recording), run.plan.settings.epochs
    if training.error is not None:
        raise InputError(training.error)
    recording, final = recording_of(training), want(picture).result
    frames = [f for f in recording.frames if head.epoch is None or f.epoch <= head.epoch]
    frame, history = frames[-1] if frames else None, recording.checkpoint.history
    is_result = training.done and head.epoch is None
    tsne: Array | None
    if is_result and final is not None:
        tsne, tsne_epoch = final, recording.outcome.frame.epoch
    else:
        tsne, tsne_epoch = newest_preview(scheduler(), run.recording, frames)
    share, diagnosis, score = 0.0, None, None
    results = with_results(evidence, lambda job: want(job).result)
    if is_result:
        outcome = recording.outcome
        frame, share, score = outcome.frame, 1.0, outcome.test_accuracy
        status = outcome.summary
        if results:
            controls, before, after, tries = results[2:]
            if None not in (controls, *tries.values()):  # a mechanism may follow later
                diagnosis = diagnose(run.plan, recording, controls, before, after, tries)
    elif frame is not None:
        history = history[column(history, "epoch") <= frame.epoch]
        status, share = f"Epoch {frame.epoch} of {epochs}", frame.epoch / epochs
        if tsne is None or tsne_epoch != frame.epoch:
            ask_for_preview(scheduler(), viewer(), run.recording, frames, head.epoch is None)
            redraw_soon(ticks=2)
    else:
        status = queue_note() or "Starting…"
    about, colour = " · ".join(particulars(run.plan)), model_colour(run.plan.model.name)
    status_bar(run_heading(run.plan), about, status, share, colour)
    moment = frame and frame.epoch, len(history), tsne is None, tsne is final, tsne_epoch
    chart(
        name,
        lambda: run_panel(
            run.graph, run.plan, frame, history, tsne, tsne_epoch, height, diagnosis, score
        ),
        same=(run.recording.key, moment, height, score, diagnosis and diagnosis.headline),
    )


def _playhead(runs: tuple[str, ...]) -> Playhead:
    if "playhead" not in st.session_state or st.session_state.playhead.runs != runs:
        st.session_state.playhead = Playhead(runs)
    head: Playhead = st.session_state.playhead
    return head


def _transport(head: Playhead, at_end: bool) -> None:
    if head.playing and not at_end:
        first = "Pause", ":material/pause:", head.pause
    else:
        first = "Play", ":material/play_arrow:", head.replay if at_end else head.play
    step = "Step", ":material/skip_next:", head.restart_paused if at_end else head.step
    for index, (label, icon, action) in enumerate(
        [first, step, ("Replay", ":material/replay:", head.replay)]
    ):
        st.button(label, icon=icon, on_click=action, key=f"transport-{index}", size="small")
