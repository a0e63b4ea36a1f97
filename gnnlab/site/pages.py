"""Which views and controls each page of the site has."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from gnnlab.course import clinic
from gnnlab.course.lesson_files import LessonStep
from gnnlab.course.lessons import lessons
from gnnlab.errors import InputError
from gnnlab.experiments.studies import RESCUED_TITLE, STUDIES
from gnnlab.figures.nodes import class_key
from gnnlab.figures.run_panel import HEIGHT
from gnnlab.graphs.catalogue import CATALOGUE
from gnnlab.models.registry import HEADLINE, models
from gnnlab.settings import SETTINGS
from gnnlab.site.boards import Board, Control, Panel
from gnnlab.site.grid import LAB_SLIDERS, RESCUED, Grid, lab_link, own_models
from gnnlab.site.recordings import Clip, of_cure, of_view
from gnnlab.views.link import FAR_GRAPHS, NOTHING, Link
from gnnlab.views.options import Options
from gnnlab.views.spectrum import CONSEQUENCES, with_signal
from gnnlab.views.table import VIEWS

MOST_COMBINATIONS = 21  # in a lesson's step; past it, one control moves at a time
USUAL = "usual"  # the graph that a study was made for
TABS = {
    "index.html": "Lab",
    "spectrum/index.html": "Spectrum",
    "receptive-field/index.html": "Receptive field",
    "long-range/index.html": "Long range",
    "sweep/index.html": "Sweep",
    "course/index.html": "Course",
}


@dataclass(frozen=True)
class Page:
    path: str
    title: str
    board: Board
    template: str = "page.html"
    values: dict[str, Any] = field(default_factory=dict)


def _panel(name: str, link: Link, side: int | None = None, **look: Any) -> Panel:
    view = VIEWS[name]

    def shown(**values: Any) -> Clip | None:
        at = with_signal(link.chosen(**values))
        if side is not None and side >= len(at.runs()):
            return None
        if name == "sweep" and any(at.value(n) != link.value(n) for n in values.keys() & SETTINGS):
            at = at.but(seeds=1)  # only the shipped setting comes with all its seeds
        return of_view(name, at if side is None else replace(at, sides=(side,)))

    scrubber = "epoch" if name == "lab" else view.scrubber
    own = name if side is None else f"{name}-{side + 1}"
    at = link.options.given().get(scrubber)
    return Panel(own, view.reads, shown, scrubber=scrubber, height=view.height, at=at, **look)


def _graph_picker(names: Sequence[str]) -> Control:
    titles = {USUAL: "The usual one"} | {name: CATALOGUE[name].title for name in names}
    return Control("graph", "Graph", titles, USUAL)


def _lab(grid: Grid) -> Page:
    def shown(model: str = "", versus: str = "", **values: Any) -> Clip | None:
        if (name := model or versus) == NOTHING:
            return None
        return of_view("lab", lab_link(name, **values))

    link = Link()
    names = {name: models()[name].title for name in (*HEADLINE, *own_models())}
    names = {"gcn": names.pop("gcn"), RESCUED: RESCUED_TITLE} | names
    controls = [
        Control("model", "Model", names, link.settings.model),
        Control("versus", "Compare with", {NOTHING: "Nothing"} | names, link.versus),
        *(grid.control(name, link) for name in LAB_SLIDERS),
    ]
    panels = [
        Panel(f"lab-{side}", (name, *LAB_SLIDERS), shown, "", "half", "epoch", HEIGHT + 150)
        for side, name in enumerate(("model", "versus"), 1)
    ]
    title = "Why does a deep graph network fail? Move Depth, and compare."
    return Page(
        "index.html", title, Board(controls, panels), values={"classes": class_key(link.graph())}
    )


def _spectrum(grid: Grid) -> Page:
    link = Link("spectrum")
    names = "graph", "signal", "self_loops", "depth", "alpha"
    panels = [_panel("blending", link), _panel("filters", link, title=VIEWS["filters"].title)]
    panels += [_panel(name, link, title=VIEWS[name].title, width="half") for name in CONSEQUENCES]
    board = Board([grid.control(name, link) for name in names], panels)
    return Page("spectrum/index.html", "Each step multiplies a pattern by its eigenvalue", board)


def _fields(grid: Grid) -> Page:
    link = Link("receptive-field")
    panels = [_panel("fields", link), _panel("jacobian", link, title=VIEWS["jacobian"].title)]
    board = Board([grid.control(name, link) for name in ("graph", "walk")], panels)
    return Page("receptive-field/index.html", "Each layer lets a node hear one hop farther", board)


def _long_range(grid: Grid) -> Page:
    def shown(name: str, part: str, graph: str, rewire: float) -> Clip | None:
        link = Link("long-range").but(
            part=part, graph=FAR_GRAPHS[part] if graph == USUAL else graph
        )
        if part == "reach" and name in ("sweep", "graph"):
            return of_view(name, link.but(view=part), shipped_only=name == "sweep")
        return of_view(part, link.but(rewire=rewire)) if part == name else None

    link, graphs = Link("long-range"), ("chains", "bottleneck", *grid.stops["graph"][1:3])
    controls = [grid.control("part", link), _graph_picker(graphs), grid.control("rewire", link)]
    uses = "part", "graph", "rewire"
    panels = [
        Panel(name, uses, partial(shown, name), scrubber=VIEWS[name].scrubber, height=450)
        for name in ("sweep", "squashing", "trade", "graph")
    ]
    board = Board(controls, panels)
    return Page("long-range/index.html", "Why go deep at all, and what depth cannot fix", board)


def _sweeps(grid: Grid) -> Page:
    def shown(first: bool, view: str, graph: str, measure: str) -> Clip | None:
        if view == "published":
            return of_view(view, Link("sweep").but(view=view)) if first else None
        usual, *others = STUDIES[view].graphs
        link = Link("sweep").but(view=view, graph=graph if others and graph != USUAL else usual)
        if first:
            link = link.but(measure=measure) if STUDIES[view].has_measures else link
            return of_view("sweep", link, shipped_only=True)
        return of_view("thumbnails", link, shipped_only=True) if view == "depth" else None

    link, uses = Link("sweep"), ("view", "graph", "measure")
    controls = [
        Control("view", "View", {name: study.title for name, study in STUDIES.items()}, "depth"),
        _graph_picker(STUDIES["depth"].graphs),
        grid.control("measure", link),
    ]
    panels = [
        Panel("sweep", uses, partial(shown, True), height=420),
        Panel("thumbnails", uses, partial(shown, False)),
    ]
    return Page(
        "sweep/index.html", "One run is an anecdote: the whole curve", Board(controls, panels)
    )


EXPLAINING = (_lab, _spectrum, _fields, _long_range, _sweeps)


def pages(grid: Grid) -> list[Page]:
    return [*(page(grid) for page in EXPLAINING), *_course(grid)]


def _course(grid: Grid) -> Iterator[Page]:
    course, steps = clinic.numbered(lessons(), seed=0)
    if broken := next((lesson for lesson in course.values() if lesson.error), None):
        raise InputError(broken.error)
    files = [f"{lesson}-{step}.html" for lesson, step in steps]
    yield Page("course/index.html", "The course", Board([], []), "course.html", {"course": course})
    for index, ((lesson, number), step) in enumerate(steps.items()):
        values = {
            "step": step,
            "lesson": course[lesson],
            "classes": _classes(step, course[lesson].is_clinic),
        }
        values |= {"back": [None, *files][index], "next": [*files, None][index + 1]}
        board = _step_board(grid, step, course[lesson].is_clinic)
        title = f"{lesson}.{number} {step.title}"
        yield Page(f"course/{files[index]}", title, board, "step.html", values)


def _classes(step: LessonStep, is_clinic: bool) -> Sequence[tuple[str, str, str]]:
    by_class = (is_clinic or step.figure in ("lab", "layers")) and "graph" not in step.controls
    return class_key(step.link.graph()) if by_class else ()


def _step_board(grid: Grid, step: LessonStep, is_clinic: bool) -> Board:
    link = clinic.treatment(step, Link()) if is_clinic else step.link
    view = VIEWS["lab" if is_clinic else step.figure]
    controls = [
        grid.control(name, link, grid.trains_lessons or name in Options.declared)
        for name in step.controls
    ]
    sides = range(len(link.runs())) if "versus" not in step.controls else range(2)
    panels = [_panel(view.name, link, side, width="half") for side in sides]
    if not view.each_run:
        panels = [_panel(view.name, link)]
    if is_clinic:
        patient = replace(step.link.but(verdict=False), sides=(0,))
        panels.append(Panel("patient", (), lambda: of_view(step.figure, patient), height=380))
        panels.append(Panel("cure", step.controls, lambda **values: of_cure(link.chosen(**values))))
    count = math.prod(len(control.labels) for control in controls)
    return Board(controls, panels, count > MOST_COMBINATIONS)
