"""`gnnlab.plot`: the pages' views as Plotly figures."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from gnnlab.errors import InputError
from gnnlab.experiments.diagnosis import Diagnosis
from gnnlab.figures.alone import for_plotly
from gnnlab.figures.diagnosis import points_figure
from gnnlab.figures.sweep_table import table_figure
from gnnlab.figures.tiling import tiled
from gnnlab.graphs.loading import load_graph
from gnnlab.jobs.here import done_here
from gnnlab.run import Run
from gnnlab.settings import GRAPH_SETTINGS, SETTINGS, unknown
from gnnlab.views.lab import shown_runs
from gnnlab.views.link import UPLOAD, Link
from gnnlab.views.table import VIEWS

# A page's name stands for its main view.
_MAIN_VIEWS = {"spectrum": "blending", "receptive-field": "fields", "long-range": "squashing"}


def plot(what: Any, view: str | None = None, **options: Any) -> go.Figure:
    """One of the app's figures, with its scrubber if it has one.

    `what` is a run or a list of runs, a graph, a diagnosis, or a sweep's table. `view` is "lab",
    "layers", "diagnosis" or a measure such as "smv" for runs; "graph", "spectrum" or
    "receptive-field" for a graph; and a column such as "smv" for a table. The `options` are those
    of the page's address, such as `k=8` or `node="33"`; a table takes `along`.
    """
    options = {name: value for name, value in options.items() if value is not None}
    if isinstance(what, pd.DataFrame):
        _refuse(options.keys() - {"along"}, "a table takes only along")
        return go.Figure(for_plotly(table_figure(what, view or "test_accuracy", **options)))
    if isinstance(what, Diagnosis):
        _refuse({view or "diagnosis", *options} - {"diagnosis"}, "a diagnosis has one figure")
        return go.Figure(for_plotly(points_figure(what)))
    listed = list(what) if isinstance(what, list | tuple) else [what]
    runs = listed if all(isinstance(one, Run) for one in listed) else []
    name = view or ("lab" if runs else "graph")
    usable = [*_MAIN_VIEWS, *(n for n, one in VIEWS.items() if one.page != "sweep")]
    if name not in usable:
        raise InputError(unknown("view", name, usable))
    chosen = VIEWS[_MAIN_VIEWS.get(name, name)]
    if chosen.page == "lab" and not runs:
        raise InputError(f"The view {name!r} shows runs: pass what gnnlab.train returns.")
    if runs:
        fixed = SETTINGS if chosen.page == "lab" else GRAPH_SETTINGS
        _refuse(options.keys() & set(fixed), "a finished run keeps its own. Give it to train")
    of_graph = {name: options.pop(name) for name in GRAPH_SETTINGS if name in options}
    link = Link(
        chosen.page,
        upload=runs[0].graph if runs else load_graph(what, **of_graph),
        finished=tuple((run.graph, run.plan) for run in runs),
        sides=tuple(range(len(runs))),
    ).but(graph=UPLOAD, **{n: str(value) for n, value in options.items()})
    known = {key: result for run in runs for key, result in run.results.items()}
    figures = [
        chosen.drawn(panel, done_here(chosen.inputs(chosen.narrowed(panel)), known))
        for panel in chosen.panels(link)
    ]
    if len(figures) > 1:
        return go.Figure(for_plotly(tiled(figures, [run.title for run in shown_runs(link)])))
    return go.Figure(
        for_plotly(figures[0], link.value(chosen.scrubber) if chosen.scrubber else None)
    )


def _refuse(strays: set[str], reason: str) -> None:
    if strays:
        raise InputError(f"{min(strays)!r} does not apply here: {reason}.")
