"""A study on screen: shipped results at once, and the rest filling in live."""

from collections.abc import Sequence
from typing import Any

from gnnlab.errors import counted
from gnnlab.experiments.precomputed import COMMAND
from gnnlab.experiments.sweep import Point, seconds_left, so_far, table
from gnnlab.inspection.export import csv_bytes
from gnnlab.jobs.job import Snapshot, jobs_in
from gnnlab.ui.parts.views import inputs_of, view_chart
from gnnlab.ui.server.engine import scheduler, viewer
from gnnlab.ui.widgets.live import redraw_soon
from gnnlab.ui.widgets.safe import Markdown, markdown, st
from gnnlab.ui.widgets.text import download
from gnnlab.views.link import Link
from gnnlab.views.table import VIEWS

SWEEP = VIEWS["sweep"]


def show_sweep(link: Link) -> bool:
    """Whether it has ended. Call it inside `live`."""
    planned, places, study, shared, *others = inputs_of(SWEEP, link)
    jobs = jobs_in(planned)
    keys = [job.key for job in jobs]
    cancelled_keys, snapshots = st.session_state.get("cancelled", (None, ()))
    if not (cancelled := cancelled_keys == keys):
        snapshots = [scheduler().want(viewer(), job) for job in jobs]
    points = so_far(planned, snapshots)
    ended = all(point.done for point in points)
    if not (ended or cancelled):
        redraw_soon(ticks=3)

    def cancel_or_resume() -> None:
        st.session_state.cancelled = (None, ()) if cancelled else (keys, snapshots)
        st.rerun()  # a full rerun drops the jobs that it does not ask for again

    with st.container(horizontal=True, vertical_alignment="center"):
        if ended:
            facts = f"{counted(study.seeds, 'seed')} on {' · '.join(shared)}"
            st.caption(markdown("{} · {}", Markdown(_origin(planned)), facts), width="stretch")
        else:
            finished = sum(point.done for point in points)
            note = "cancelled" if cancelled else _time_left(snapshots)
            st.progress(finished / len(points), f"{finished} of {len(points)} runs · {note}")
            label = "Resume" if cancelled else "Cancel"
            st.button(label, on_click=cancel_or_resume, key="sweep-cancel", size="small")
        download("CSV", lambda: csv_bytes(table(points)), "gnnlab-sweep.csv", size="small")
    errors = [point.error for point in points if point.error]
    view_chart(
        SWEEP,
        link,
        lambda: SWEEP.drawn(link, (points, places, study, shared, *others)),
        ended and not errors,
    )
    if errors:
        st.warning(f"{len(errors)} of {len(points)} runs have no result. {errors[0]}")
    return ended


def _origin(planned: Sequence[Point]) -> str:
    shipped = sum(isinstance(point.scores, dict) for point in planned)
    if shipped == len(planned):
        return f"Precomputed by `{COMMAND}`"
    return f"Trained here, with {shipped} precomputed" if shipped else "Trained here"


def _time_left(snapshots: Sequence[Snapshot[Any]]) -> str:
    if (left := seconds_left(snapshots, len(scheduler().lanes))) is None:
        return "estimating the time left"
    return (
        f"about {left / 60:.0f} min left"
        if left > 90
        else f"about {5 * round(left / 5) or 5} s left"
    )
