"""A study on screen: shipped results at once, and the rest filling in live."""

from dataclasses import dataclass

import pandas as pd
import streamlit as st

from gnnlab.errors import InputError
from gnnlab.figures.sweeps import curves_figure, degree_figure, heat_figure, thumbnails_figure
from gnnlab.jobs.export import csv_bytes
from gnnlab.jobs.precomputed import COMMAND, fill_in, shipped_thumbnails
from gnnlab.jobs.runs import Training, final_picture
from gnnlab.jobs.studies import DEPTHS, Study
from gnnlab.jobs.sweep import Point, Sweep
from gnnlab.links.link import NOTHING
from gnnlab.settings import Settings
from gnnlab.training.plan import resolve
from gnnlab.ui import state
from gnnlab.ui.chart import chart
from gnnlab.ui.engine import scheduler, viewer
from gnnlab.ui.live import need, redraw_soon
from gnnlab.ui.text import verbatim

MOST_RUNS = 400
MOST_GRAPH_BYTES = 150_000_000


@dataclass
class StudyRun:
    identity: str
    study: Study
    places: list[tuple[str, object]]  # each point's series and x
    sweep: Sweep
    cancelled: bool = False

    def rows(self) -> pd.DataFrame:
        """The runs that have a result, indexed by their place among the points."""
        done = {
            index: point.row() | {"series": series, "x": x}
            for index, (point, (series, x)) in enumerate(
                zip(self.sweep.points, self.places, strict=True)
            )
            if point.job is not None and point.job.result is not None
        }
        return (
            pd.DataFrame.from_dict(done, orient="index")
            if done
            else pd.DataFrame(columns=["series", "x"])
        )


def study_run(study: Study, base: Settings, name: str = "sweep") -> StudyRun:
    """This tab's run of the study, which lasts for as long as its settings do."""
    identity = repr((study, base.given(), state.graph(base).digest))
    key = f"study-{name}"
    if key not in st.session_state or st.session_state[key].identity != identity:
        count = study.seeds * len(study.values) * len(study.series)
        if count > MOST_RUNS:
            raise InputError(
                f"This sweep has {count:,} runs; the page takes {MOST_RUNS}. Use gnnlab sweep."
            )
        runs, points, graphs = list(study.runs(base)), [], {}
        for *_, settings in runs:
            graph = state.graph(settings)
            graphs[graph.digest] = graph.size_in_bytes
            if len(graphs) > 1 and sum(graphs.values()) > MOST_GRAPH_BYTES:
                raise InputError("These graphs are too large to sweep here. Use gnnlab sweep.")
            points.append(fill_in(Point.on(graph, settings)))
        st.session_state[key] = StudyRun(identity, study, [run[:2] for run in runs], Sweep(points))
    found: StudyRun = st.session_state[key]
    return found


def sweep_view(run: StudyRun, measure: str, kind: str = "curves", name: str = "sweep") -> None:
    """Call it inside `live`."""
    sweep, study = run.sweep, run.study
    if not run.cancelled:
        sweep.start(scheduler(), viewer())
    done = sweep.done
    if not (done or run.cancelled):
        redraw_soon(ticks=3)
    _status(run, name, done)

    def draw() -> dict[str, object]:
        if kind == "heat":
            return heat_figure(run.rows(), study.values, list(study.series), measure)
        if kind == "degree":
            return degree_figure(run.rows())
        return curves_figure(run.rows(), study.x, study.values, measure)

    def clicked(index: object) -> None:
        if isinstance(index, int) and 0 <= index < len(sweep.points):
            open_in_lab(sweep.points[index].asked)

    chart(name, draw, same=(run.identity, measure, kind) if done else None, on_click=clicked)
    errors = [
        error
        for point in sweep.points
        if (error := point.refusal or (point.job and point.job.error))
    ]
    if errors:
        st.warning(
            verbatim(f"{len(errors)} of {len(sweep.points)} runs have no result. {errors[0]}")
        )


def open_in_lab(settings: Settings) -> None:
    state.update(settings=settings, versus=NOTHING)
    state.go_to("lab")


def thumbnails(base: Settings) -> None:
    """Call it inside `live`."""
    graph = state.graph(base)
    plans = {depth: resolve(graph, base.but(model="gcn", depth=depth, seed=0)) for depth in DEPTHS}
    found = shipped_thumbnails(graph, plans)
    if found is None:
        jobs = {depth: final_picture(Training(graph, plan)) for depth, plan in plans.items()}
        pictures, smvs = {}, {}
        for depth, job in jobs.items():
            pictures[depth] = need(
                job, f"Training a GCN of depth {depth} for its picture…", height=190
            )
            assert job.after is not None
            smvs[depth] = need(job.after, "").outcome.frame.smv
        found = pictures, smvs
    chart("thumbnails", thumbnails_figure, graph, *found, same=(graph.digest, repr(plans)))


def _status(run: StudyRun, name: str, done: bool) -> None:
    sweep = run.sweep
    total, shipped = len(sweep.points), sum(point.precomputed for point in sweep.points)

    def toggle() -> None:
        run.cancelled = not run.cancelled
        sweep.stop_the_clock()
        st.rerun()  # a full rerun drops the jobs that it does not ask for again

    with st.container(horizontal=True, vertical_alignment="center"):
        if not done:
            left = sweep.seconds_left()
            note = (
                "cancelled"
                if run.cancelled
                else "estimating the time left"
                if left is None
                else f"about {_rough(left)} left"
            )
            st.progress(sweep.finished / total, f"{sweep.finished} of {total} runs · {note}")
            st.button(
                "Resume" if run.cancelled else "Cancel",
                on_click=toggle,
                key=f"{name}-cancel",
                size="small",
            )
        else:
            origin = f"Precomputed by `{COMMAND}`" if shipped == total else "Trained here"
            origin += f", with {shipped} precomputed" * (0 < shipped < total)
            graphs = {verbatim(p.job.graph.name) for p in sweep.points if p.job is not None}
            st.caption(
                f"{origin} · {run.study.seeds} seeds on {', '.join(sorted(graphs))}",
                width="stretch",
            )
        st.download_button(
            "CSV",
            lambda: csv_bytes(sweep.table()),
            "gnnlab-sweep.csv",
            "text/csv",
            key=f"{name}-csv",
            on_click="ignore",
            icon=":material/download:",
            size="small",
        )


def _rough(seconds: float) -> str:
    return f"{seconds / 60:.0f} min" if seconds > 90 else f"{5 * round(seconds / 5) or 5} s"
